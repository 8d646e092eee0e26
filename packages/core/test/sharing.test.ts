// @module-tag any-probe
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createInternalRunner } from '../src/api/runner.js';
import { needing, scratch, told, untilFile } from './helpers.js';

/** Two callers of one runner, at a shell that the first has started. */
async function shared() {
  const [runner, cwd] = [createInternalRunner({}), scratch()];
  onTestFinished(() => runner.close());
  const as =
    (name) =>
    (options, command = '', args = []) =>
      runner.serve(
        command,
        args,
        { ...(!command && { sessionId: 'sh' }), ...options },
        { client: { id: name, name } },
      );
  const [one, other] = [as('one'), as('other')];
  await one({ name: 'sh', cwd }, 'bash', ['--norc']);
  return { one, other, cwd, release: () => writeFileSync(join(cwd, 'go'), '') };
}

const LINE = `${untilFile('go')}; echo MINE; (exit 3)`;

test.each([
  [{ until: 'exit' }, 3, 'MINE\nTHEIRS\n'],
  [{ waitFor: 'MINE' }, 3, 'MINE\nTHEIRS\n'],
  [{ sessionId: 'sh,idle' }, 3, 'MINE\nTHEIRS\n'],
  [{ input: 'echo next' }, 0, 'MINE\nTHEIRS\nnext\n'],
])(
  "a command's output and status are kept for its caller, who asks with %j",
  async (options, status, stdout) => {
    const { one, other, release } = await shared();
    await one({ name: 'idle' }, 'bash', ['--norc']);
    await one({ input: LINE, until: 'now' });
    release();
    expect((await other({ input: 'echo THEIRS' })).lastExitCode).toBe(0);
    expect(await one(options)).toMatchObject({
      stdout,
      lastExitCode: status,
      note: told('ownCommandEnded', LINE, 3),
    });
    expect([(await one({})).stdout, (await other({})).stdout]).toEqual(['', '']);
  },
);

test('a note on another terminal has the status of the own command', async () => {
  const { one, other, release } = await shared();
  await one({ input: LINE, until: 'now' });
  release();
  await other({ input: 'true' });
  expect((await one({}, 'true')).note).toEqual(
    told('meanwhile', [{ type: 'command-ended', id: 'sh', status: 3 }]),
  );
});

test("another's line is held once at a question, unless it has been shown that or names it", async () => {
  const { one, other, cwd } = await shared();
  const ask = () => one({ input: 'read -p "Database to drop: " name; touch "dropped-$name"' });
  await ask();
  expect(await other({ input: 'make' })).toMatchObject({
    unsentLines: 1,
    note: told('questionUnseen', false),
  });
  await other({ input: 'a' });
  await ask();
  await other({});
  await other({ input: 'b' });
  await ask();
  await other({ answers: { database: 'c' } });
  await ask();
  expect(await other({ input: 'make' })).toMatchObject({ unsentLines: 1 });
  await one({ input: 'd' });
  expect(['make', ...'abcd'].filter((name) => existsSync(join(cwd, `dropped-${name}`)))).toEqual([...'abcd']);
});

test("another's line is held once at a command that reads with nothing shown", async () => {
  const { one, other } = await shared();
  await one({ input: 'wc -l' });
  expect(await other({ input: 'make\n' })).toMatchObject({
    unsentLines: 1,
    note: told('questionUnseen', false),
  });
  expect((await other({ input: 'data\n', keys: ['Ctrl+D'] })).stdout).toMatch(/\b1\n$/);
});

test("a command's output and status are kept when another closes the terminal", async () => {
  const { one, other, release } = await shared();
  await one({ input: LINE, until: 'now' });
  release();
  await other({ input: 'true', keepOpen: false });
  expect(await one({})).toMatchObject({
    stdout: 'MINE\n',
    exitCode: 3,
    note: told('isGone', 'it was closed by the client "other"'),
  });
  await expect(one({})).rejects.toThrow('it was closed');
});

test('kept output over the cap is cut between characters, and is whole in a file', async () => {
  const { one, other, release } = await shared();
  await one({ input: `${untilFile('go')}; printf '\\342\\202\\254%.0s' {1..1000}`, until: 'now' });
  release();
  await other({ input: 'true', keepOpen: false });
  const { stdout, outputFile } = await one({ maxOutputBytes: 1001 });
  expect(stdout).toMatch(/^€{333}\n?$/);
  expect(readFileSync(outputFile, 'utf8')).toContain('€'.repeat(1000));
});

test('the error for a closed terminal says who closed it', async () => {
  const { one, other } = await shared();
  await other({ keepOpen: false });
  await expect(one({})).rejects.toThrow('it was closed by the client "other"');
});

test("a shell's question is still one when a later command asks it again", async () => {
  const { one } = await shared();
  for (const reply of 'abc') {
    expect((await one({ input: 'read -p "Database to drop: " name' })).waiting.kind).toBe('question');
    await one({ input: reply });
  }
});

test('a password is not typed as a command after another has broken off its question', async () => {
  const { one, other, cwd } = await shared();
  await one({ input: 'read -sp "Password: " word' });
  await other({ keys: ['Ctrl+C'] });
  expect(await one({ input: '>ran' })).toMatchObject({
    unsentLines: 1,
    note: told('questionGone', 'Password:'),
  });
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test.each([
  ['entered', 'true', { input: 'sh' }],
  ['left', 'sh', { input: 'exit' }],
  ['closed', 'sh', { keys: ['Ctrl+D'] }],
])('a line is held once after another has %s a shell', async (_, own, theirs) => {
  const { one, other } = await shared();
  await one({ input: own });
  await other(theirs);
  expect(await one({ input: 'echo a' })).toMatchObject({
    unsentLines: 1,
    note: told('readerChanged', false),
  });
  expect((await one({ input: 'echo b' })).stdout).toBe('b\n');
});

test("a line is not held where another has only answered the question of the caller's own way in", async () => {
  const { one, other } = await shared();
  await one({ input: 'read -p "Name? " name && sh' });
  await other({ answers: { name: 'a' } });
  expect((await one({ input: 'echo in' })).stdout).toMatch(/\bin\n$/);
});

test('an end of a layer that another has been told of still holds the own line', async () => {
  const { one, other, release } = await shared();
  await one({ input: `${untilFile('go')}; ssh -F /dev/null -o ProxyCommand=false box`, until: 'now' });
  release();
  expect((await other({})).note).toContain('ssh has ended');
  expect(await one({ input: 'echo a' })).toMatchObject({
    unsentLines: 1,
    note: expect.stringContaining('ssh has ended'),
  });
});

test("a line does not join another's keys", async () => {
  const { one, other } = await shared();
  await one({ input: 'true' });
  await other({ keys: ['text:rm -f '] });
  expect(await one({ input: 'ls file' })).toMatchObject({ unsentLines: 1, note: told('textLeft', false) });
});

test("an answer for the own question does not go to another's that has taken its place", async () => {
  const { one, other, cwd } = await shared();
  await one({ input: 'touch mine theirs; rm -i mine' });
  await other({ keys: ['Ctrl+C'] });
  await other({ input: 'rm -i theirs' });
  expect((await one({ answers: { remove: 'y' } })).note).toContain('is no longer asked');
  expect(existsSync(join(cwd, 'theirs'))).toBe(true);
});

needing('sqlite3')("a transaction stays its own caller's after another has been held at it", async () => {
  const { one, other } = await shared();
  await one({ input: 'sqlite3\nbegin;' });
  expect((await other({ input: 'select 1;' })).unsentLines).toBe(1);
  expect((await one({ input: 'commit;' })).unsentLines).toBeUndefined();
});
