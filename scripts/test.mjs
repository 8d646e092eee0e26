// `npm test` and `npm run test:windows`. Most tests drive POSIX programs, so Windows has tests of its own.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

const [mode, ...rest] = process.argv.slice(2);
const windowsTests = readdirSync('test/windows').filter((name) => name.endsWith('.test.mjs'));
const nodeArguments = [
  '--test',
  '--test-concurrency=1',
  '--test-reporter=spec',
  ...rest,
  ...windowsTests.map((name) => `test/windows/${name}`),
];

function commandLine() {
  if (process.platform === 'win32') return [process.execPath, ...nodeArguments];
  return mode === 'windows'
    ? ['bash', 'scripts/node-in-wine.sh', ...nodeArguments]
    : ['vitest', 'run', '--mode', mode, ...rest];
}

const [command, ...args] = commandLine();
process.exit(spawnSync(command, args, { stdio: 'inherit' }).status ?? 1);
