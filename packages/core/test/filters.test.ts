import { createHash } from 'node:crypto';
import { run } from '@shuck/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bash, node, printed, stopped } from './helpers.js';

const sha256 = (data) => createHash('sha256').update(data).digest('hex');
const digestOf = async (input) =>
  (await bash('sha256sum 2>/dev/null || shasum -a 256', { input })).stdout.slice(0, 64);

test('with no input a filter gets end-of-file', async () => {
  expect(await run('cat')).toMatchObject(printed(''));
  expect(await run('cat', [], { input: '' })).toMatchObject(printed(''));
});

test.each(['a\nb\n', 'really?\n', 'Password: ', 'press enter\n', '>>> ', '<p>'])(
  'cat gives back %j',
  async (input) => {
    expect(await run('cat', [], { input })).toMatchObject(printed(input));
  },
);

test('output that asks, in the words of the input, is no question', async () => {
  expect(await run('sed', ['s/^/1: /'], { input: 'why?\n' })).toMatchObject(printed('1: why?\n'));
});

test('a filter gets exactly the bytes that were sent', async () => {
  const chunk = fc.oneof(
    fc.uint8Array({ maxLength: 60 }),
    fc
      .constantFrom('\n', '\r\n', '\x04', '\x03\x13\x1a', '\ufeff', 'x'.repeat(511), 'y'.repeat(5000))
      .map(Buffer.from),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(chunk, { maxLength: 40, size: 'max' }), async (chunks) => {
      const input = Buffer.concat(chunks);
      expect(await digestOf(input)).toBe(sha256(input));
    }),
    { seed: 1, numRuns: 20, endOnFailure: true },
  );
});

test('none of a long input is echoed while many filters compete for the processor', async () => {
  const feedInTurn = async (_, worker) => {
    const input = `${'y'.repeat(1500)}\x03\x13\x1a\n`.repeat(8 + (worker % 10));
    for (let round = 0; round < 8; round++) expect(await digestOf(input)).toBe(sha256(input));
  };
  await Promise.all(Array.from({ length: 16 }, feedInTurn));
});

test('8 MiB of every byte arrives whole, and one byte more is refused', async () => {
  const input = Buffer.alloc(
    8 * 1024 * 1024,
    Buffer.from(Array.from({ length: 257 }, (_, byte) => byte % 256)),
  );
  expect(await digestOf(input)).toBe(sha256(input));
  await expect(run('cat', [], { input: `${'x'.repeat(input.length)}x` })).rejects.toThrow(
    /input must be 8 MiB/,
  );
});

test('an event loop that shows no prompt is a filter', async () => {
  expect(await node('process.stdin.pipe(process.stdout)', { input: 'a\nb\nc' })).toMatchObject(
    printed('a\nb\nc'),
  );
});

test('a program that printed first, and asks nothing, is a filter if there is input', async () => {
  expect(await bash('echo Sorting.; sort', { input: 'b\na\n' })).toMatchObject(printed('Sorting.\na\nb\n'));
  expect(await bash('echo Sorting.; sort')).toMatchObject(stopped('question', 'Sorting.'));
});

test('a question after a filter gets no end-of-file', async () => {
  expect(await bash('cat; read -p "Save? " a; echo saved', { input: 'a\n' })).toMatchObject(
    stopped('question', 'Save?'),
  );
  expect(await bash('read a; echo "Wipe $a?"; read b; echo wiped', { input: 'x\n' })).toMatchObject(
    stopped('question', 'Wipe x?'),
  );
});

test('a password after a silent read is still a password', async () => {
  const result = await bash('read user; read -sp "Key: " key; echo; echo $user $key', {
    input: 'ada\nhunter2',
  });
  expect(result).toMatchObject(printed('Key: \nada [hidden]\n'));
});

test('lines that a filter left unread are counted', async () => {
  expect(await bash('read a', { input: 'a\nb\nc' })).toMatchObject({ exitCode: 0, unsentLines: 2 });
  expect(await run('head', ['-n', '100'], { input: 'line\n'.repeat(100_000) })).toMatchObject({
    unsentLines: 99_900,
  });
});

test('input may come as a stream', async () => {
  async function* input() {
    yield 'b\n';
    await new Promise((resolve) => setTimeout(resolve, 300));
    yield Buffer.from('a\n');
  }
  expect(await run('sort', [], { input: input() })).toMatchObject(printed('a\nb\n'));
});

test('a plain filter that reads the answer to a question gets no end-of-file', async () => {
  expect(await bash('read a; echo "Paste the key:"; cat', { input: 'one\n' })).toMatchObject(
    stopped('question', 'Paste the key:'),
  );
});

test('a plain filter never asks, whatever stands above its cursor', async () => {
  expect(await run('sed', ['s/old/new/'], { input: 'old:\n' })).toMatchObject(printed('new:\n'));
  expect(await bash('echo Sorted:; sort', { input: 'b\na\n' })).toMatchObject(printed('Sorted:\na\nb\n'));
  expect(await bash('cat | tr a b')).toMatchObject(printed(''));
});
