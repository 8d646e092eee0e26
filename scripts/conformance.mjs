// Runs the scenarios of the MCP conformance suite that hold for any server. The suite needs Node 24.
import { spawnSync } from 'node:child_process';
import { serveHttp } from '../bench/http-server.mjs';

const SUITE = ['--package=node@24', '--package=@modelcontextprotocol/conformance@0.2.0-alpha.12'];
const SCENARIOS = [
  'server-initialize',
  'ping',
  'tools-list',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
  'http-header-validation',
];

const server = await serveHttp();
const failed = SCENARIOS.filter((scenario) => {
  const args = [
    '--yes',
    ...SUITE,
    'conformance',
    'server',
    '--url',
    `${server.url}/mcp`,
    '--scenario',
    scenario,
  ];
  const { status, stdout, stderr } = spawnSync('npx', args, { encoding: 'utf8', timeout: 300_000 });
  console.log(status === 0 ? `${scenario}: ${/Passed: .*/.exec(stdout)}` : stdout + stderr);
  return status !== 0;
});
await server.close();
console.log(`conformance: ${SCENARIOS.length - failed.length} passed, ${failed.length} failed`);
process.exitCode = failed.length > 0 ? 1 : 0;
