// Installs and builds, with only Node and npm to begin with. It prints nothing on standard output.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const { packageManager } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const PATH = join(root, 'node_modules/.bin') + delimiter + process.env.PATH;

function step(command, args) {
  // CI=true lets pnpm replace a node_modules that npm made, as npm does for an install from a git URL.
  const env = { ...process.env, PATH, CI: 'true', TURBO_TELEMETRY_DISABLED: '1' };
  const { status, stdout, stderr, error } = spawnSync(command, args, { cwd: root, env, encoding: 'utf8' });
  if (status === 0) return;
  process.stderr.write(`${command} ${args.join(' ')} failed:\n${error?.message ?? stdout + stderr}\n`);
  process.exit(1);
}

// This is also the `prepare` script. An install that ran scripts would call it again, and none is needed.
const isInsidePnpmInstall =
  process.env.npm_lifecycle_event === 'prepare' && /^pnpm/.test(process.env.npm_config_user_agent);
if (!isInsidePnpmInstall)
  step('npx', ['--yes', packageManager, 'install', '--frozen-lockfile', '--ignore-scripts']);
step('turbo', ['run', 'build', '--output-logs=errors-only']);
