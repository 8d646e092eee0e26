// @module-tag long
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { expect, test } from 'vitest';
import { bash, lines, needing, node, opened, printed, scratch } from './helpers.js';

const VIM = ['-u', 'NONE', '-i', 'NONE', '-N', '-n'];

needing('vim')('vim stops the call, and input is not typed at it', async () => {
  expect(await run('vim', VIM, { input: 'dd' })).toMatchObject({
    waiting: { kind: 'screen' },
    unsentLines: 1,
  });
});

needing('vim')('an Escape does not merge with the key after it', async () => {
  const cwd = scratch();
  // Escape, O and A together are the Up key.
  const result = await run('vim', [...VIM, 'note'], {
    cwd,
    keys: ['i', 'two', 'Esc', 'O', 'A', 'Esc', ':wq', 'Return'],
  });
  expect([result.exitCode, readFileSync(join(cwd, 'note'), 'utf8')]).toEqual([0, 'A\ntwo\n']);
});

needing('less')('less shows its screen, takes arrow keys and follows a new size', async () => {
  const cwd = scratch();
  await bash('seq 100 >numbers', { cwd });
  const less = await opened('less', ['numbers'], { cwd, rows: 4, env: { LESS: '' } });
  expect(lines(less.started.stdout)).toEqual(['1', '2', '3', 'numbers']);
  expect(lines((await less.keys(['Down', 'Down'])).stdout)).toEqual(['3', '4', '5', ':']);
  expect(lines((await less.read({ rows: 6 })).stdout)).toHaveLength(6);
  expect(await less.keys(['q'])).toMatchObject(printed(''));
});

needing('whiptail')('a full-screen menu says what is highlighted', async () => {
  const menu = await opened('whiptail', [
    '--menu',
    'Pick',
    '12',
    '40',
    '3',
    'a',
    'apple',
    'b',
    'pear',
    'c',
    'plum',
  ]);
  expect(menu.started.waiting).toEqual({ kind: 'screen', prompt: 'a apple' });
  expect((await menu.keys(['Down', 'Down'])).waiting.prompt).toBe('c plum');
  expect((await menu.keys(['Enter'])).stdout).toMatch(/c$/);
});

needing('top')('top paints the normal screen, and is a screen all the same', async () => {
  expect(await run('top')).toMatchObject({
    waiting: { kind: 'screen' },
    stdout: expect.stringContaining('PID'),
  });
});

test.each([
  ['listens', 'process.stdin.setRawMode(true).resume();'],
  ['never listens', ''],
])('a program that repaints for ever and %s still returns', async (_name, setUp) => {
  const script = `${setUp} process.stdout.write('\\x1b[?1049h'); let n = 0; setInterval(() => process.stdout.write('\\x1b[Hframe ' + ++n), 5)`;
  expect(await node(script)).toMatchObject({
    waiting: { kind: 'screen' },
    stdout: expect.stringMatching(/^frame \d+\n$/),
  });
});

test('a progress bar on the last row is no screen, even in raw mode', async () => {
  const script = `process.stdin.setRawMode(true).resume();
    process.stdout.write('Unpacking ...\\n\\x1b7\\x1b[50;1HProgress: [ 10%]\\x1b8');
    setTimeout(() => { process.stdout.write('\\x1b[JDone\\n'); process.exit(); }, 2500)`;
  expect(await node(script)).toMatchObject(printed('Unpacking ...\nDone\n'));
});

test.each([
  ['', '1b5b41'],
  ['\\033[?1h', '1b4f41'],
])('after %j the Up key is %s', async (mode, bytes) => {
  const result = await bash(`stty -icanon -echo; printf '${mode}Key? '; head -c 3 | od -An -tx1`, {
    keys: ['Up'],
  });
  expect(result.stdout.replace(/\s/g, '')).toBe(`Key?${bytes}`);
});
