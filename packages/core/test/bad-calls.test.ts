// @module-tag any-probe
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { run, ShuckError } from '@shuck/core';
import { expect, test } from 'vitest';
import { scratch } from './helpers.js';

test.each([
  [['ls -l'], 'NOT_FOUND', '{"command": "ls", "args": ["-l"]}'],
  [['./no-such-file'], 'NOT_FOUND', './no-such-file'],
  [['/etc/passwd'], 'NOT_EXECUTABLE', 'chmod +x'],
  [['/usr'], 'NOT_EXECUTABLE', '/usr'],
  [[''], 'INVALID_OPTION', 'command'],
  [[undefined], 'INVALID_OPTION', 'command'],
  [['ls', '-l'], 'INVALID_OPTION', 'args'],
  [['ls', ['a\0b']], 'INVALID_OPTION', 'args'],
  [['ls', [], null], 'INVALID_OPTION', 'options'],
  [['ls', [], { cwd: '/no/such/folder' }], 'INVALID_OPTION', '/no/such/folder'],
  [['ls', [], { cwd: '/etc/passwd' }], 'INVALID_OPTION', 'cwd'],
  [['ls', [], { env: { 'A=B': 'c' } }], 'INVALID_OPTION', 'env'],
  [['ls', [], { env: { A: 1 } }], 'INVALID_OPTION', 'env'],
  [['ls', [], { input: 5 }], 'INVALID_OPTION', 'input'],
  [['ls', [], { timeoutMs: 0 }], 'INVALID_OPTION', 'timeoutMs'],
  [['ls', [], { timeout: 5 }], 'INVALID_OPTION', 'timeoutMs'],
  [['ls', [], { rows: 100_000 }], 'INVALID_OPTION', 'rows'],
  [['ls', [], { keys: ['Ctrl+Banana'] }], 'INVALID_OPTION', 'text:Ctrl+Banana'],
  [['ls', [], { answers: { '': 'y' } }], 'INVALID_OPTION', 'answers'],
  [['ls', [], { answers: { name: 'a\nb' } }], 'INVALID_OPTION', 'answers'],
  [['ls', [], { sessionId: 'gone' }], 'NO_SESSION', 'keepOpen'],
])('run(...%j) throws %s and names %s', async (call, code, named) => {
  const error = await run(...call).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ShuckError);
  expect(error).toMatchObject({ code, message: expect.stringContaining(named) });
});

// node-pty's helper on macOS exits without saying why.
test.runIf(process.platform === 'linux')(
  'a program that the system will not start is an error, not output',
  async () => {
    const script = join(scratch(), 'script');
    writeFileSync(script, '#!/bin/sh\r\necho hi\r\n', { mode: 0o755 });
    await expect(run(script)).rejects.toMatchObject({
      code: 'NOT_EXECUTABLE',
      message: expect.stringContaining('CRLF'),
    });
    await expect(run('echo', ['x'.repeat(3_000_000)])).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  },
);

test('a name longer than any file name is not found', async () => {
  await expect(run('x'.repeat(200_000))).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('an input stream of anything but text or bytes is refused', async () => {
  await expect(run('cat', [], { input: Readable.from([{}]) })).rejects.toMatchObject({
    code: 'INVALID_OPTION',
  });
});
