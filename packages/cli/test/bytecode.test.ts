import { chmodSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, execute } from '../../../test/support/binary.js';
import { installIn } from '../../../test/support/sandbox.js';
import { scratch } from '../../../test/support/system.js';

function freshInstall() {
  const bin = installIn(scratch());
  const top = join(dirname(bin), 'bytecode');
  rmSync(top, { recursive: true, force: true });
  const run = (flags, ...args) =>
    execute(process.execPath, [...flags, bin, ...args], { env: { NODE_OPTIONS: '' } });
  const kept = () => readdirSync(top).map((name) => join(top, name));
  return {
    top,
    run,
    kept,
    dist: dirname(bin),
    echo: async (...flags) => (await run(flags, 'echo', 'hi')).stdout,
  };
}

test('the first run keeps bytecode that later ones accept, and what V8 refuses is made anew', async () => {
  const { echo, kept, dist } = freshInstall();
  const files = () => kept().map((path) => ({ path, inode: statSync(path).ino, size: statSync(path).size }));
  const first = await execute('sh', ['-c', `umask 070; NODE_OPTIONS= '${dist}/shuck.js' echo hi`]);
  const written = files();
  expect([first.stdout, kept().join()]).toEqual(['hi\n', expect.stringMatching(/engine-/)]);
  expect([dirname(kept()[0]), ...kept()].filter((path) => (statSync(path).mode & 0o066) !== 0o044)).toEqual(
    [],
  );
  expect([await echo(), files()]).toEqual(['hi\n', written]);
  for (const [index, path] of kept().entries())
    writeFileSync(path, index % 2 ? '' : 'no bytecode'.repeat(99));
  expect(await echo()).toBe('hi\n');
  expect(files().filter(({ size }, at) => size < written[at].size * 0.9)).toEqual([]);
});

test('bytecode that is damaged past its start, where V8 does not check it, is made anew', async () => {
  const { echo, kept } = freshInstall();
  await echo();
  const damage = Buffer.alloc(4096, 0xa5);
  for (const path of kept()) {
    const bytes = readFileSync(path);
    damage.copy(bytes, bytes.length >> 1);
    writeFileSync(path, bytes);
  }
  expect(await echo()).toBe('hi\n');
  expect(kept().filter((path) => readFileSync(path).includes(damage.subarray(0, 64)))).toEqual([]);
});

test('the built command can be run by its name', () => expect(statSync(BIN).mode & 0o111).toBe(0o111));

test('runs with flags and without each keep bytecode of their own', async () => {
  const { echo, kept } = freshInstall();
  const inodes = () => kept().map((path) => statSync(path).ino);
  const both = async () => [await echo(), await echo('--max-old-space-size=300')];
  await both();
  const written = inodes();
  expect([await both(), inodes()]).toEqual([['hi\n', 'hi\n'], written]);
  expect(kept().filter((path) => path.includes('engine-'))).toHaveLength(2);
});

test('it runs where none can be kept', async () => {
  const { echo, top } = freshInstall();
  writeFileSync(top, '');
  chmodSync(top, 0o444);
  expect(await echo()).toBe('hi\n');
});

test('a call on a named terminal loads neither the engine nor yargs, and a missing chunk is named as one', async () => {
  const { run, kept, dist } = freshInstall();
  expect((await run([], '--session', 'none', '--input', 'a')).status).toBe(125);
  expect(kept().join()).not.toMatch(/engine-|launch-|yargs-/);
  rmSync(
    join(
      dist,
      readdirSync(dist).find((name) => name.startsWith('engine-')),
    ),
  );
  expect((await run([], 'echo', 'hi')).stderr).toMatch(/A file of shuck's own is missing/);
});
