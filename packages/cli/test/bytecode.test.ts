import { chmodSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { execute } from '../../../test/support/binary.js';
import { installIn } from '../../../test/support/sandbox.js';
import { scratch } from '../../../test/support/system.js';

function freshInstall() {
  const bin = installIn(scratch());
  const top = join(dirname(bin), 'bytecode');
  rmSync(top, { recursive: true, force: true });
  const folder = join(top, `${process.version}-${process.arch}`);
  const run = (flags, ...args) =>
    execute(process.execPath, [...flags, bin, ...args], { env: { NODE_OPTIONS: '' } });
  const kept = () => readdirSync(folder).map((name) => join(folder, name));
  return {
    top,
    run,
    kept,
    dist: dirname(bin),
    echo: async (...flags) => (await run(flags, 'echo', 'hi')).stdout,
  };
}

test('the first run keeps its bytecode, and damaged bytecode does no harm', async () => {
  const { echo, kept } = freshInstall();
  expect(await echo()).toBe('hi\n');
  const written = kept().map((path) => [path, statSync(path).ino]);
  expect(kept().join()).toMatch(/engine-/);
  expect([await echo(), kept().map((path) => [path, statSync(path).ino])]).toEqual(['hi\n', written]);
  for (const [index, path] of kept().entries())
    writeFileSync(path, index % 2 ? '' : 'no bytecode'.repeat(99));
  expect(await echo()).toBe('hi\n');
});

test('it runs where none can be kept, and keeps none under flags', async () => {
  const { echo, top } = freshInstall();
  expect([await echo('--max-old-space-size=300'), existsSync(top)]).toEqual(['hi\n', false]);
  writeFileSync(top, '');
  chmodSync(top, 0o444);
  expect(await echo()).toBe('hi\n');
});

test('a call on a named terminal loads no engine, and a missing chunk is named as one', async () => {
  const { run, kept, dist } = freshInstall();
  expect((await run([], '--session', 'none', '--input', 'a')).status).toBe(125);
  expect(kept().join()).not.toMatch(/engine-|launch-/);
  rmSync(
    join(
      dist,
      readdirSync(dist).find((name) => name.startsWith('engine-')),
    ),
  );
  expect((await run([], 'echo', 'hi')).stderr).toMatch(/A file of shuck's own is missing/);
});
