import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { folder, REGISTRY_ENV } from '../folder.mjs';
import { inTurns, node } from '../measure.mjs';
import { row } from '../table.mjs';

const LEAST_COMMAND = `require('koffi').load('libc.so.6');
  require('node-pty').spawn('echo', ['hi']).onExit(() => process.exit())`;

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

/** Gives the way to show a history of so many entries, in files of the usual size. */
function historyOf(shuck, count) {
  const SHUCK_HOME = join(folder, `history-${count}`);
  const entry = (id) =>
    [
      { id: `${id}`, time: '2026-01-01T12:00:00Z', line: `make target${id}`, caller: 'stdio', cwd: '/srv' },
      { id: `${id}`, exit_code: 0, duration_ms: 12 },
    ].map((fields) => `${JSON.stringify({ format: 1, ...fields })}\n`);
  mkdirSync(join(SHUCK_HOME, 'history'), { recursive: true });
  for (let id = 0; id < count; id++)
    appendFileSync(
      join(SHUCK_HOME, `history/2026-01-01.000${Math.floor(id / 40_000)}.jsonl`),
      entry(id).join(''),
    );
  const options = { env: { ...process.env, SHUCK_HOME }, stdio: 'ignore' };
  return () => execFileSync(process.execPath, [shuck, '--history'], options);
}

export async function command() {
  const shuck = installPacked();
  const measure = async (work, args, ratio, how = '') => {
    const [ours, floor] = await inTurns(
      60,
      () => node(shuck, ...args),
      () => node('-e', '0'),
    );
    row(`the command \`shuck ${work}\`${how}`, ours, { beside: '`node -e 0`', floor, ratio });
  };
  await measure('echo hi', ['echo', 'hi'], 2.2);
  process.env.NODE_OPTIONS = '--max-old-space-size=4096';
  await measure('echo hi', ['echo', 'hi'], 2.2, ', with `NODE_OPTIONS`');
  delete process.env.NODE_OPTIONS;
  const [least, floor] = await inTurns(
    60,
    () => node('-e', LEAST_COMMAND),
    () => node('-e', '0'),
  );
  row('a script that only loads koffi and runs `echo hi` in node-pty', least, {
    beside: '`node -e 0`',
    floor,
  });
  await node(shuck, '--name', 'py', 'python3');
  await measure("--session py --input '6*7'", ['--session', 'py', '--input', '6*7'], 1.5);
  await node(shuck, '--close', 'py');
  const [long, short] = await inTurns(9, historyOf(shuck, 200_000), historyOf(shuck, 2000));
  row('`--history` with 200,000 entries', long, { beside: 'with 2,000', floor: short, ratio: 3 });
}
