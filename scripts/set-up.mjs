// Installs and builds, with only Node and npm to begin with. It prints nothing on standard output.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const manifestIn = (folder) => JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
const { packageManager } = manifestIn('.');
// It is set in place, since Windows spells its name in several ways.
process.env.PATH = join(root, 'node_modules/.bin') + delimiter + process.env.PATH;

function run(command, args) {
  // CI=true lets pnpm replace a node_modules that npm made, as npm does for an install from a git URL.
  const env = { ...process.env, CI: 'true', TURBO_TELEMETRY_DISABLED: '1' };
  // On Windows these are batch files, which only a shell starts.
  return spawnSync([command, ...args].join(' '), { cwd: root, env, encoding: 'utf8', shell: true });
}

function step(command, args) {
  const { status, stdout, stderr, error } = run(command, args);
  if (status === 0) return;
  process.stderr.write(`${command} ${args.join(' ')} failed:\n${error?.message ?? stdout + stderr}\n`);
  process.exit(1);
}

/** npx takes seconds to find a pnpm, so the one that an earlier install left is tried first. */
function install() {
  const args = ['install', '--frozen-lockfile', '--ignore-scripts'];
  const hasOwn =
    ['.modules.yaml', 'pnpm/package.json'].every((file) => existsSync(join(root, 'node_modules', file))) &&
    packageManager === `pnpm@${manifestIn('node_modules/pnpm').version}`;
  if (!hasOwn || run('pnpm', args).status !== 0) step('npx', ['--yes', packageManager, ...args]);
}

// This is also the `prepare` script. An install that ran scripts would call it again, and none is needed.
const isInsidePnpmInstall =
  process.env.npm_lifecycle_event === 'prepare' && /^pnpm/.test(process.env.npm_config_user_agent);
if (!isInsidePnpmInstall) install();
step('turbo', ['run', 'build', '--output-logs=errors-only']);
