import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, start } from '@shuck/core';
import { expect, test } from 'vitest';
import {
  allEnd,
  bash,
  isAlive,
  lines,
  needing,
  opened,
  pidsIn,
  printed,
  scratch,
  stopped,
} from './helpers.js';

const withPython = needing('python3');
const shell = (options) =>
  opened('bash', ['--norc'], {
    env: { PS1: 'sh$ ', HISTFILE: '', BASH_SILENCE_DEPRECATION_WARNING: '1' },
    ...options,
  });

withPython('a REPL keeps its state, and each call returns what is new', async () => {
  const python = await start('python3', ['-ic', 'print("hello")']);
  expect(python.started).toMatchObject({ stdout: 'hello\n', ...stopped('prompt', '>>>') });
  expect((await python.send('x = 6')).stdout).toBe('');
  expect((await python.send('x * 7')).stdout).toBe('42\n');
  expect((await python.keys(['x + 1', 'Enter'])).stdout).toBe('7\n');
  expect(await python.close()).toMatchObject(printed(''));
  expect(await python.close()).toMatchObject(printed(''));
  await expect(python.send('1')).rejects.toMatchObject({ code: 'NO_SESSION' });
});

withPython('a block may span calls', async () => {
  const python = await opened('python3', ['-q']);
  expect(await python.send('for i in range(2):')).toMatchObject(stopped('continuation', '...'));
  expect((await python.send('  print(i)')).stdout).toBe('0\n1\n');
});

test('a question is answered in the next call', async () => {
  const terminal = await opened('bash', ['-c', 'read -p "Sure? " a; echo got $a']);
  expect(terminal.started).toMatchObject({ stdout: 'Sure? ', ...stopped('question', 'Sure?') });
  expect(await terminal.send('y')).toMatchObject(printed('y\ngot y\n'));
});

test('a filter gets no end-of-file until it is closed', async () => {
  const sort = await opened('sort');
  await sort.send('b\n');
  expect(await sort.send('a\n')).toMatchObject({ stdout: '', ...stopped('prompt', '') });
  expect(await sort.close()).toMatchObject(printed('a\nb\n'));
});

test('a timeout and a cancelled call leave it open, and Ctrl+C gets through', async () => {
  const terminal = await shell();
  expect(await terminal.send('printf half; sleep 60', { timeoutMs: 1000 })).toMatchObject({
    stdout: 'half',
    timedOut: true,
  });
  await expect(terminal.read({ signal: AbortSignal.timeout(100) })).rejects.toThrow();
  expect((await terminal.keys(['Ctrl+C'])).waiting).toEqual({ kind: 'prompt', prompt: 'sh$' });
  expect((await terminal.send('echo $?')).stdout).toBe('130\n');
});

test('calls on one terminal queue', async () => {
  const terminal = await shell();
  const results = await Promise.all(
    ['sleep .3; echo 1', 'echo 2', 'echo 3'].map((line) => terminal.send(line)),
  );
  expect(results.map(({ stdout }) => stdout)).toEqual(['1\n', '2\n', '3\n']);
});

test('output and the exit status between calls are kept', async () => {
  const cwd = scratch();
  const script = 'echo $$ >pids; echo up; until [ -e go ]; do sleep .05; done; seq 300000; exit 5';
  const terminal = await opened('bash', ['-c', script], { cwd, waitFor: 'up', maxOutputBytes: 100 });
  writeFileSync(join(cwd, 'go'), '');
  await allEnd(await pidsIn(cwd));
  const { stdout, exitCode, omittedBytes, outputFile } = await terminal.read({ maxOutputBytes: 1000 });
  expect([lines(stdout)[0], lines(stdout).at(-1), exitCode]).toEqual(['1', '300000', 5]);
  expect(omittedBytes).toBeGreaterThan(1_900_000);
  expect(await bash('seq 300000 | cmp - "$FILE" && rm "$FILE"', { env: { FILE: outputFile } })).toMatchObject(
    printed(''),
  );
});

test('what a background job prints at the prompt is output, and the prompt still takes input', async () => {
  const node = await opened('node', [], { env: { NODE_REPL_HISTORY: '' } });
  await node.send('void setTimeout(console.log, 500, "late" + "r")');
  expect((await node.read({ waitFor: 'later' })).stdout).toBe('later\n');
  expect((await node.send('1 + 1')).stdout).toBe('2\n');
});

test('waitFor passes over the echo of the input', async () => {
  const terminal = await shell();
  const result = await terminal.send('sleep .5; echo ready; sleep 60', { waitFor: 'ready' });
  expect(result).toMatchObject({ stdout: 'ready\n', timedOut: false, exitCode: null });
});

test('waitFor sends no end-of-file, and does not sit out a question', async () => {
  const result = await bash('(sleep .5; echo up) & cat; echo closed', { waitFor: 'up' });
  expect(lines(result.stdout)[0]).toBe('up');
  expect(await bash('read -p "Sure? " a', { waitFor: 'up' })).toMatchObject(stopped('question', 'Sure?'));
});

test('waitFor without keepOpen ends the program', async () => {
  const cwd = scratch();
  const result = await bash('echo $$ >pids; echo up; sleep 60', { cwd, waitFor: 'up' });
  expect(result).toEqual({ stdout: 'up\n', exitCode: null, timedOut: false, durationMs: expect.any(Number) });
  expect((await pidsIn(cwd)).filter(isAlive)).toEqual([]);
});

test('disposal ends a busy program', async () => {
  const cwd = scratch();
  const terminal = await start('bash', ['-c', 'echo $$ >pids; echo up; sleep 60'], { cwd, waitFor: 'up' });
  await terminal[Symbol.asyncDispose]();
  expect((await pidsIn(cwd)).filter(isAlive)).toEqual([]);
});

test('an open terminal can be resized', async () => {
  const terminal = await shell();
  expect((await terminal.send('stty size', { rows: 20, cols: 90 })).stdout).toBe('20 90\n');
  expect((await terminal.send('stty size')).stdout).toBe('20 90\n');
});

test('the command must match', async () => {
  const { started } = await shell();
  await expect(run('cat', [], { sessionId: started.sessionId })).rejects.toThrow(/runs "bash"/);
});

test('a later call may repeat cwd and env, and cannot change them', async () => {
  const began = { cwd: scratch(), env: { A: '1' } };
  const { sessionId } = (await opened('cat', [], began)).started;
  const again = (options) => run('cat', [], { sessionId, ...options });
  await expect(again({ cwd: '/' })).rejects.toThrow('cwd cannot change');
  await expect(again({ env: { A: '2' } })).rejects.toThrow('env cannot change');
  expect((await again({ ...began, input: 'a\n' })).stdout).toBe('a\n');
});

test('a cancelled call neither repeats what it streamed nor loses what comes later', async () => {
  const cwd = scratch();
  const script = 'read -p "Go? " a; echo one; until [ -e go ]; do sleep .05; done; seq 1000; echo $$ >pids';
  const terminal = await opened('bash', ['-c', script], { cwd });
  const controller = new AbortController();
  const onOutput = (text) => text.includes('one') && controller.abort(new Error('cancelled'));
  const { signal } = controller;
  await expect(terminal.send('y', { maxOutputBytes: 0, onOutput, signal })).rejects.toThrow('cancelled');
  writeFileSync(join(cwd, 'go'), '');
  await allEnd(await pidsIn(cwd));
  const later = lines((await terminal.read()).stdout);
  expect([later[0], later.length]).toEqual(['1', 1000]);
});

test('a large cap holds between calls too', async () => {
  const cwd = scratch();
  const options = { maxOutputBytes: 4_000_000 };
  const script = 'echo $$ >pids; echo up; until [ -e go ]; do sleep .05; done; seq 300000';
  const terminal = await opened('bash', ['-c', script], { cwd, waitFor: 'up', ...options });
  writeFileSync(join(cwd, 'go'), '');
  await allEnd(await pidsIn(cwd));
  expect(lines((await terminal.read(options)).stdout)).toHaveLength(300_000);
});

test("a second caller's Ctrl+C does not wait behind a call that waits for text", async () => {
  const terminal = await shell();
  const cwd = scratch();
  const waiting = terminal.send(`sh -c 'echo $$ >${cwd}/pids; sleep 100'`, {
    waitFor: 'never',
    timeoutMs: 100_000,
  });
  await pidsIn(cwd);
  expect(await terminal.keys(['Ctrl+C'])).toMatchObject(stopped('prompt', 'sh$'));
  expect(await waiting).toMatchObject({ timedOut: false, exitCode: null });
});
