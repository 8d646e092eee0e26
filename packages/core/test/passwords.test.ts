import { readFileSync } from 'node:fs';
import { createRunner } from '@shuck/core';
import { expect, test } from 'vitest';
import { bash, needing, printed, python, stopped } from './helpers.js';

needing('python3')('a password that is asked for late is not typed early', async () => {
  const result = await python('import getpass, time; time.sleep(3); print(len(getpass.getpass()))', {
    input: 'hunter2',
  });
  expect(result).toMatchObject(printed('Password: \n7\n'));
});

test('a missing password is reported', async () => {
  expect(await bash('read -sp "Magic word: " p')).toMatchObject(stopped('password', 'Magic word:'));
});

test('a password is not shown even if the program leaves the echo on', async () => {
  expect(await bash('read -p "Password: " p; echo ${#p}', { input: 'hunter2' })).toMatchObject(
    printed('Password: \n7\n'),
  );
});

test('nor is one that is longer than the terminal can hold, and the echo comes back after it', async () => {
  const script = 'read -p "Token: " p; read -p "Name: " n; echo ${#p}';
  expect(await bash(script, { input: `${'q'.repeat(60_000)}\nada` })).toMatchObject(
    printed('Token: \nName: ada\n60000\n'),
  );
});

test('a password that the program prints is in no result, stream or file', async () => {
  const runner = createRunner();
  let streamed = '';
  const onOutput = (text) => {
    streamed += text;
  };
  const script = 'read -sp "Key: " p; for i in $(seq 500); do echo "is $p"; done; read -p "Use $p? " a';
  const result = await runner.run('bash', ['-c', script], {
    input: 'hunter2',
    maxOutputBytes: 500,
    onOutput,
  });
  const everything = JSON.stringify(result) + streamed + readFileSync(result.outputFile, 'utf8');
  await runner.close();
  expect(everything).not.toContain('hunter2');
  expect(result.waiting.prompt).toBe('Use [hidden]?');
});

test.each([
  ['a line that is handed on in pieces', '', 30_000],
  ['rows that the emulator wraps', String.raw`printf "x\n\033[A";`, 3000],
])('a password is hidden all along %s', async (_where, before, count) => {
  const script = `read -sp "Key: " p; ${before} for i in $(seq ${count}); do printf %s "$p"; done`;
  const { stdout } = await bash(script, { input: 'hunter2', maxOutputBytes: 1_000_000 });
  expect(stdout.split('[hidden]').length - 1).toBe(count);
});

test('any four characters of a password are hidden, where they make no word', async () => {
  const script = 'read -sp "Password: " p; echo; for at in {0..10}; do echo "* ${p:at:4} *"; done';
  const { stdout } = await bash(script, { input: 'Zx9!k2LmT7#vb4' });
  expect(stdout).toBe(`Password: \n${'* [hidden] *\n'.repeat(11)}`);
});

test('output that only starts like the password is kept', async () => {
  expect(await bash('read -sp "Key: " p; printf hunt', { input: 'hunter2' })).toMatchObject(
    printed('Key: hunt'),
  );
});
