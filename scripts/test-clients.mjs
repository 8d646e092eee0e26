// Installs three real agents, and runs their tests with no network but loopback, so that they can reach only the scripted model.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

function step(command, args, cwd = root) {
  const { status, error } = spawnSync(command, args, { cwd, stdio: 'inherit' });
  if (error) process.stderr.write(`${command} could not be run: ${error.message}\n`);
  if (status !== 0) process.exit(status ?? 1);
}

const clients = `${root}test/clients`;
step('npm', [
  'install',
  '--prefix',
  clients,
  '--ignore-scripts',
  '--no-package-lock',
  '--no-audit',
  '--no-fund',
]);
// Of their install scripts, only this one is needed. It puts the program for this system in its place.
step(process.execPath, ['install.cjs'], `${clients}/node_modules/@anthropic-ai/claude-code`);
const isolated = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
step('bwrap', [
  ...isolated,
  'node_modules/.bin/vitest',
  'run',
  '--mode',
  'clients',
  ...process.argv.slice(2),
]);
