import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { folder, REGISTRY_ENV } from '../folder.mjs';
import { inTurns, node } from '../measure.mjs';
import { row } from '../table.mjs';

/** As a user gets it. */
function installPacked() {
  const place = join(folder, 'installed');
  const run = (cwd, file, ...args) => execFileSync(file, args, { cwd, env: REGISTRY_ENV, stdio: 'pipe' });
  mkdirSync(place);
  run(
    fileURLToPath(new URL('../../packages/cli', import.meta.url)),
    'npx',
    'pnpm',
    'pack',
    '--pack-destination',
    place,
  );
  const [packed] = readdirSync(place);
  writeFileSync(join(place, 'package.json'), '{}');
  run(place, 'npm', 'install', '--ignore-scripts', `./${packed}`);
  return join(place, 'node_modules/.bin/shuck');
}

export async function command() {
  const shuck = installPacked();
  const measure = async (work, args, ratio) => {
    const [ours, floor] = await inTurns(
      60,
      () => node(shuck, ...args),
      () => node('-e', '0'),
    );
    row(`the command \`shuck ${work}\``, ours, { beside: '`node -e 0`', floor, ratio });
  };
  await measure('echo hi', ['echo', 'hi'], 2.2);
  await node(shuck, '--name', 'py', 'python3');
  await measure("--session py --input '6*7'", ['--session', 'py', '--input', '6*7'], 1.5);
  await node(shuck, '--close', 'py');
}
