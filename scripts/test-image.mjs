// Builds the Dockerfile with podman, on the base image that is given or on its own, and runs it as Railway would.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const cwd = fileURLToPath(new URL('..', import.meta.url));
const [base] = process.argv.slice(2);
const IMAGE = 'localhost/shuck-test';

for (const [command, ...args] of [
  [
    'podman',
    'build',
    '--network',
    'host',
    ...(base ? ['--build-arg', `BASE=${base}`] : []),
    '--tag',
    IMAGE,
    '.',
  ],
  ['node_modules/.bin/vitest', 'run', '--mode', 'image'],
]) {
  const { status, error } = spawnSync(command, args, {
    cwd,
    stdio: 'inherit',
    env: { ...process.env, IMAGE },
  });
  if (error) process.stderr.write(`${command} could not be run: ${error.message}\n`);
  if (status !== 0) process.exit(status ?? 1);
}
