import { run } from '@shuck/core';
import { expect, test } from 'vitest';
import { bash, lines, needing, opened, printed, python, scratch, stopped } from './helpers.js';

const withPython = needing('python3');
const env = {
  HISTFILE: '/dev/null',
  NODE_REPL_HISTORY: '',
  SQLITE_HISTORY: '/dev/null',
  BASH_SILENCE_DEPRECATION_WARNING: '1',
};
const repl = (command, args, input, more) => run(command, args, { input, env, ...more });

withPython.each([
  ['statements', 'x = 6\nx * 7', '42\n'],
  ['output that equals the input', '42', '42\n'],
  ['a block left open', 'for i in range(2):\n\tprint(i)', '0\n1\n'],
  ['output without a newline', 'print("a", end="")\n1', 'a1\n'],
  ['output that asks', 'print("why?")\n1', 'why?\n1\n'],
  ['a file saved on Windows', '\ufeff1+1\r\n2+2\r\n', '2\n4\n'],
  [
    'a line wider than the terminal',
    `len("${'x'.repeat(5000)}")\nlen("${'日本'.repeat(200)}")`,
    '5000\n400\n',
  ],
  ['a slow statement', 'import time; time.sleep(1); print("late")\n1', 'late\n1\n'],
  ['a question inside it', 'n = input("Name? ")\nada\nn', "Name? ada\n'ada'\n"],
])('python: %s', async (_name, input, stdout) => {
  expect(await repl('python3', ['-q'], input)).toMatchObject(printed(stdout));
});

withPython('the greeting is the preamble, unless no line is typed', async () => {
  const args = ['-ic', 'print("hello")'];
  expect(await repl('python3', args, '1')).toMatchObject({ stdout: '1\n', preamble: 'hello\n' });
  expect(await repl('python3', args)).toMatchObject(printed('hello\n'));
});

withPython('the transcript view keeps greeting, prompts and typed lines', async () => {
  const result = await repl('python3', ['-ic', 'print("hello")'], '1+1', { view: 'transcript' });
  expect(lines(result.stdout).slice(0, 3)).toEqual(['hello', '>>> 1+1', '2']);
  expect(result.preamble).toBeUndefined();
});

withPython('answers are never typed at a command prompt', async () => {
  expect(await repl('python3', ['-q'], '1', { answers: { '>>>': '2' } })).toMatchObject(printed('1\n'));
});

const leaving = (then) =>
  `import sys\ntry:\n  while True: print(input("db> ").upper())\nexcept EOFError:\n  ${then}`;

withPython('what a REPL prints as it leaves is kept, but for a known farewell', async () => {
  expect(await python(leaving('print("\\nBye")'), { input: 'a' })).toMatchObject(printed('A\n'));
  expect(await python(leaving('print("Saved. See you")'), { input: 'a' })).toMatchObject(
    printed('A\nSaved. See you\n'),
  );
  expect(await python(leaving('sys.exit("\\nDisk full")'), { input: 'a' })).toMatchObject({
    stdout: 'A\nDisk full\n',
    exitCode: 1,
  });
  expect(await python(leaving('input("\\nDiscard? ")'), { input: 'a' })).toMatchObject(
    stopped('question', 'Discard?'),
  );
});

withPython('what follows a nested REPL is not part of its farewell', async () => {
  expect(await bash('python3 -q; echo after', { input: '1' })).toMatchObject(printed('1\nafter\n'));
});

withPython('each nested REPL gets its end-of-file', async () => {
  expect(await repl('bash', ['--norc'], 'python3 -q\n6*7')).toMatchObject(printed('42\n'));
});

withPython('a REPL that ignores end-of-file is stopped', async () => {
  expect(await python('import cmd; cmd.Cmd().cmdloop()')).toMatchObject(stopped('prompt', '(Cmd)'));
});

test('node waits for a promise, and takes a tab as a tab', async () => {
  const input = 'await new Promise((r) => setTimeout(r, 1500, 1))\n"a\tb".length';
  expect(await repl('node', [], input)).toMatchObject(printed('1\n3\n'));
});

test('bash: a tab is no completion, a clear loses nothing, and its status is the result', async () => {
  const result = await repl(
    'bash',
    ['--norc'],
    "x='a\tb'; echo ${#x}\nprintf abc\nprintf '\\033[H\\033[2J'\necho d\n(exit 3)",
  );
  expect(result).toMatchObject({ stdout: '3\nabcd\n', exitCode: 3 });
});

test('bash: an open quote is a continuation', async () => {
  expect(await repl('bash', ['--norc'], 'echo "a')).toMatchObject(stopped('continuation', '>'));
});

needing('zsh')('zsh keeps output that ends without a newline', async () => {
  expect(await repl('zsh', ['-f'], 'printf abc\necho "d\ne"')).toMatchObject(printed('abcd\ne\n'));
});

needing('sqlite3')('sqlite3 takes a statement in lines, and an unfinished one is reported', async () => {
  expect(lines((await repl('sqlite3', ['-list'], 'select\n6*7;')).stdout).at(-1)).toBe('42');
  expect(await repl('sqlite3', [], 'select 1')).toMatchObject(stopped('continuation', '...>'));
});

needing('zsh')(
  "zsh: a right-hand prompt, oh-my-zsh's arrow, and a line wider than the terminal",
  async () => {
    const input = "RPROMPT='[%T]'\necho a\nPROMPT='➜  shuck git:(main) ✗ '\nprintf b\necho c";
    expect(await repl('zsh', ['-f'], input)).toMatchObject(printed('a\nbc\n'));
    const wide = `x=${'abcdefghij'.repeat(7)}; echo $#x`;
    expect(await repl('zsh', ['-f'], wide, { cols: 30 })).toMatchObject(printed('70\n'));
  },
);

needing('fish')(
  'fish continues a block without a prompt, and its mark for an unfinished line is left out',
  async () => {
    const input = 'for i in 1 2\necho $i\nend\nprintf x';
    expect(await repl('fish', ['-P'], input)).toMatchObject(printed('1\n2\nx'));
  },
);

needing('ipython3')("ipython's own indent is not added to a typed block", async () => {
  const input = 'for i in range(2):\n    if i:\n        print("one")\n    else:\n        print("none")';
  const result = await repl('ipython3', ['--no-banner'], input, { env: { IPYTHONDIR: scratch() } });
  expect([lines(result.stdout), result.exitCode]).toEqual([['none', 'one'], 0]);
});

withPython('a question that end-of-file provokes is kept with its answer', async () => {
  const result = await python(leaving('print(input("\\nDiscard? "))'), {
    input: 'a',
    answers: { discard: 'y' },
  });
  expect(result).toMatchObject(printed('A\nDiscard? y\ny\n'));
});

test('a bare prompt below a question is that question, even one that the typed line spelt out', async () => {
  const result = await repl('bash', ['--norc'], 'echo "Delete?"; read -p "> " a');
  expect(result).toMatchObject(stopped('question', 'Delete?'));
});

test("a background job's awaited output comes without the prompt before it", async () => {
  const result = await repl('bash', ['--norc'], '(sleep 1; echo DONE) &', { waitFor: 'DONE' });
  expect(lines(result.stdout)).toContain('DONE');
});

for (const [command, args, print, pad] of [
  ['python3', ['-q'], (text) => `print("${text}", end="")`, 'print("hi") # '],
  // With PS0 gone, bash marks no command's start, and so is like Apple's bash 3.2.
  ['bash', ['--norc'], (text) => `printf ${text}; PROMPT_COMMAND[1000]=PS0=`, 'echo hi; : '],
  ['mksh', [], (text) => `printf ${text}`, 'echo hi; : '],
])
  needing(command)(
    `${command}: a line that reaches the margin after output with no newline has no echo`,
    async () => {
      const terminal = await opened(command, args, { env: { ...env, PS1: '$ ' }, cols: 40 });
      const outputs = [];
      for (let length = 30; length <= 82; length++) {
        await terminal.send(print('abc'));
        outputs.push((await terminal.send(pad.padEnd(length, 'uvwxyz_'))).stdout);
      }
      expect(outputs.filter((output) => output !== 'hi\n')).toEqual([]);
    },
  );
