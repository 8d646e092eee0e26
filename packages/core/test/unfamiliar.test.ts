// @module-tag any-probe
import { copyFileSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { describe, expect, test } from 'vitest';
import {
  bash,
  eventually,
  fixture,
  lines,
  needing,
  printed,
  python,
  scratch,
  stopped,
  told,
} from './helpers.js';

const drawn = (kind, options) => run('node', [fixture('hand-drawn.mjs'), kind], options);

describe('with no command before it', () => {
  test.each([
    ['read -p "Overwrite (y/n)? " a', 'yarn test'],
    ['read -p "Discard [Ynesfdaq?] " a', 'hg status'],
    ['read -n1 -p "Key: " a', 'openssl version'],
    ['read -sn1 -p "Update? " a', 'yarn'],
  ])('%s does not get %j', async (script, input) => {
    const cwd = scratch();
    const result = await bash(`${script}; touch went-on`, { cwd, input });
    expect([result.waiting?.kind, result.unsentLines, readdirSync(cwd)]).toEqual(['question', 1, []]);
  });

  test('an answer goes in all the same', async () => {
    const result = await bash('read -p "Go (y/n)? " a', { answers: { go: 'yarn test' } });
    expect(result).toMatchObject(printed('Go (y/n)? yarn test\n'));
  });
});

describe('after a reply that went in only in part', () => {
  const asking = (count) => `read -n${count} -p "One? " a; echo; read -p "Two? " b`;

  test.each([
    [1, { input: 'bob\nmore' }, 'b'],
    [2, { input: 'bob\nmore' }, 'bo'],
    [1, { input: 'bob', keys: ['Enter'] }, 'b'],
    [1, { answers: { one: 'bob', two: 'more' } }, 'b'],
  ])('of %i keys, nothing more of %j is typed', async (count, options, typed) => {
    expect(await bash(asking(count), options)).toMatchObject({
      stdout: `One? ${typed}\nTwo? `,
      ...stopped('question', 'Two?'),
      note: told('typedInPart', typed, 'bob'),
    });
  });

  test('unless it was the answer yes or no', async () => {
    expect((await bash(asking(1), { answers: { one: 'yes', two: 'more' } })).stdout).toBe(
      'One? y\nTwo? more\n',
    );
  });
});

test.each([
  ['block', { name: 'Nina King' }, 'Nina King'],
  ['no-cursor', { name: 'bob' }, 'bob'],
  ['wedge', { size: 'large' }, 'large'],
  ['addressed', { size: 'large' }, 'large'],
  ['radios', { size: 'large' }, 'large'],
  ['row', { size: 'large' }, 'large'],
  ['legend', { size: 'small, large' }, 'large+small'],
])('the widget %s takes its answer', async (kind, answers, got) => {
  expect(lines((await drawn(kind, { answers })).stdout).at(-1)).toBe(`got ${got}`);
});

test('a question that has measured the screen is no full-screen program', async () => {
  const script = 'printf "\\0337\\033[999;999H\\0338"; stty raw; printf "Name "; head -c1';
  expect(await bash(script)).toMatchObject(stopped('question', 'Name'));
});

test.each(['sign', 'margin'])('a statement goes on after a %s', async (kind) => {
  expect(await drawn(kind, { input: 'a\nb;\nc' })).toMatchObject({
    stdout: expect.stringMatching(/^2 lines\n/),
    waiting: { kind: 'continuation' },
  });
});

test.each([
  ['Really quit? [Y/n] ', undefined],
  ['Really quit? [y/N] ', 'question'],
  ['Unsaved!\\nReally quit? [Y/n] ', 'question'],
])('end-of-file that raises %j leaves the program at: %s', async (words, kind) => {
  const script = `try:\n while True: input("db> ")\nexcept EOFError: input("\\n${words}")`;
  expect((await python(script, { input: 'a' })).waiting?.kind).toBe(kind);
});

describe("a program's name counts for less than what it does", () => {
  test.each([
    ['fmt', 'read data; echo "Sure?"; read a', { input: 'data\n', answers: { sure: 'a b' } }],
    ['find', 'read -p "Name: " a', { input: 'a b' }],
  ])('a script called %s asks', async (name, script, options) => {
    const path = join(scratch(), name);
    writeFileSync(path, `#!/bin/bash\n${script}; echo "<$a>"`, { mode: 0o755 });
    expect(lines((await run(path, [], options)).stdout).at(-1)).toBe('<a b>');
  });

  needing('dash')('a shell under any name keeps its jobs', async () => {
    const cwd = scratch();
    copyFileSync('/bin/dash', join(cwd, 'cat'));
    await run('./cat', ['-c', '(sleep .2; touch job) >/dev/null 2>&1 &'], { cwd });
    await eventually(() => existsSync(join(cwd, 'job')));
  });
});

needing('zsh')('an echo with joined emoji is left out', async () => {
  expect(await run('zsh', ['-f'], { input: "echo '✔️ 👩‍💻'" })).toMatchObject(printed('✔️ 👩‍💻\n'));
});
