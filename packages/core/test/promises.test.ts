import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { describe, expect, test } from 'vitest';
import {
  bash,
  eventually,
  fixture,
  lines,
  needing,
  node,
  opened,
  printed,
  python,
  scratch,
  stopped,
  told,
} from './helpers.js';

const shell = (input, more) => run('bash', ['--norc'], { input, ...more });

describe('a line is not spent on a surprise question', () => {
  test.each([
    ['that takes yes or no', 'touch kept; rm -i kept', 'yarn --version', /none of the choices/],
    ['that lists choices', 'read -p "Alles? [j/N] " a; touch "went-on"', 'jq .', /none of the choices/],
    [
      'that takes one key',
      'sh -c \'stty -icanon; printf "Update? "; head -c1\'; touch went-on',
      'yank',
      /single key/,
    ],
    [
      'that the line reads as a command at',
      'read -p "Name: " a; touch went-on',
      'ls -l',
      /reads as a command/,
    ],
    ['that only pauses', 'read -p "Hit return to continue" a; touch went-on', 'make', /only waits for Enter/],
    ['that looks like a prompt', 'read -p "confirm> " a; touch went-on', 'git status', /reads as a command/],
  ])('%s', async (_which, first, next, why) => {
    const cwd = scratch();
    const result = await shell(`${first}\n${next}`, { cwd });
    expect(result).toMatchObject({ waiting: { kind: 'question' }, unsentLines: 1 });
    expect(result.note).toMatch(why);
    expect(readdirSync(cwd)).not.toContain('went-on');
  });

  test('nor on a password that was refused', async () => {
    const cwd = scratch();
    const result = await shell(
      'for i in 1 2 3; do read -sp "Password: " p; echo "$p" >>tries; done\nwrong\nmake\nmake install',
      { cwd },
    );
    expect(result).toMatchObject({ waiting: { kind: 'password' }, unsentLines: 2 });
    expect(readFileSync(join(cwd, 'tries'), 'utf8')).toBe('wrong\n');
  });

  test('but replies go through, and so does any line in a later call', async () => {
    const result = await shell('touch a b; rm -i a b\ny\nno\nread -p "Name: " n\nAda King\nls; echo $n', {
      cwd: scratch(),
    });
    expect(lines(result.stdout).slice(-2)).toEqual(['b', 'Ada King']);
    const terminal = await opened('bash', ['--norc'], { input: 'read -p "Run: " c\nls -l' });
    expect(lines((await terminal.send('ls -l\necho "<$c>"')).stdout).at(-1)).toBe('<ls -l>');
  });
});

describe('end-of-file needs evidence', () => {
  test.each([
    ['read -p "confirm> " a', undefined],
    ['PS3="Choice> "; select x in a b; do :; done', '1'],
    ['read a; echo "Sobrescribir [s/N]"; read b', 'x\n'],
    ['read a; echo "Να αντικατασταθεί [ν/Ο]"; read b', 'x\n'],
    ['read a; echo "هل تريد المتابعة؟"; read b', 'x\n'],
  ])('%s gets none', async (script, input) => {
    const cwd = scratch();
    expect((await bash(`${script}; touch went-on`, { cwd, input })).waiting?.kind).toBe('question');
    expect(readdirSync(cwd)).toEqual([]);
  });

  test.each(['* ', '; ', '? ', 'λ '])(
    'the prompt %j has proved itself once it has come back',
    async (prompt) => {
      const result = await python(
        `import readline\nprint("Hello")\ntry:\n while True: print("<" + input("${prompt}") + ">")\nexcept EOFError: pass`,
        { input: 'a b\nc' },
      );
      expect(result).toMatchObject({ ...printed('<a b>\n<c>\n'), preamble: 'Hello\n' });
    },
  );

  test('one that may be a question asked again is left out of the output, and still gets none', async () => {
    const result = await bash('while read -p "name: " l; do echo "<$l>"; done; echo went on', {
      input: 'a\nb',
    });
    expect(result).toMatchObject({ stdout: '<a>\n<b>\n', ...stopped('prompt', 'name:') });
  });

  test('a REPL that reads on with no prompt is in the middle of a statement', async () => {
    const result = await bash('while read -p "db> " l; do [ "$l" = "(" ] && read l; done', { input: 'a\n(' });
    expect(result).toMatchObject(stopped('continuation', ''));
  });
});

describe('Enter is pressed only on what was asked for', () => {
  test('a prefilled field is cleared', async () => {
    const { stdout } = await bash('read -e -i guest -p "Name: " a; echo "<$a>"', {
      answers: { name: 'bob' },
    });
    expect(lines(stdout).at(-1)).toBe('<bob>');
  });

  test.each([
    ['toggle', { wipe: 'no' }, 'got false'],
    ['ticks', { colours: 'red, green' }, 'got red,green'],
    ['initial', { name: 'bob' }, 'got bob'],
    ['drawn-cursor', { name: 'bob' }, 'got bob'],
  ])('%s', async (kind, answers, got) => {
    expect(lines((await run('node', [fixture('widgets.mjs'), kind], { answers })).stdout).at(-1)).toBe(got);
  });

  test('a field that does not take the reply is left as it is', async () => {
    const script =
      'process.stdin.setRawMode(true); process.stdout.write("? Port: 80"); process.stdin.on("data", (key) => key[0] === 13 ? process.exit() : process.stdout.write("\\x07"))';
    expect(await node(script, { input: 'abc' })).toMatchObject({
      exitCode: null,
      unsentLines: 1,
      note: expect.stringContaining('Enter was not pressed'),
    });
  });

  test('a line that was typed in part is reported', async () => {
    expect((await bash('read -n1 -p "Go? " a', { input: 'yes' })).note).toEqual(
      told('typedInPart', 'y', 'yes'),
    );
  });
});

describe('answers', () => {
  test('match the lines above the cursor, but not a log', async () => {
    const answers = { 'want to continue': 'Yes', name: 'ada' };
    expect(
      (await bash('echo "Do you want to continue?"; read -p "Yes/No? " a; echo "<$a>"', { answers })).stdout,
    ).toMatch(/<Yes>/);
    const logged = await bash('echo "Saved the name"; read -p "Delete all? " a', { answers });
    expect(logged).toMatchObject({
      ...stopped('question', 'Delete all?'),
      note: expect.stringContaining('"name"'),
    });
  });

  needing('whiptail')('that a full screen cannot take are reported', async () => {
    const result = await run('whiptail', ['--inputbox', 'Pick', '10', '30'], {
      answers: { pick: 'b' },
    });
    expect(result.note).toEqual(told('noMenuMatches', ['pick']));
  });
});

describe('nothing is lost', () => {
  needing('python3')('after an embedded REPL', async () => {
    const script = 'import code; code.interact(banner=""); print("saved")';
    expect(await python(script, { input: '6*7' })).toMatchObject(printed('42\nsaved\n'));
  });

  needing('gforth')("on the echo's line", async () => {
    expect((await run('gforth', [], { input: '6 7 * .' })).stdout).toMatch(/^42 +ok/);
  });

  needing('ed')("of ed's last command", async () => {
    const cwd = scratch();
    await run('ed', ['-s'], { cwd, input: 'a\ntext\n.\nw saved' });
    expect(readFileSync(join(cwd, 'saved'), 'utf8')).toBe('text\n');
  });

  needing('sqlite3')('of a transaction that the prompt does not show', async () => {
    const noteAfter = async (input) =>
      (await run('sqlite3', [], { input: `create table t(a);\n${input}` })).note;
    expect(await noteAfter('BEGIN;\nsavepoint a; release a;')).toEqual(told('rolledBack'));
    expect(await noteAfter('begin; insert into t values (1);\ncommit;')).toBeUndefined();
  });

  test("of a last line that a script's read passes over", async () => {
    expect((await bash('while read l; do echo $l; done', { input: 'a\nb' })).note).toEqual(
      told('lastLineUnended'),
    );
  });

  test('under tee', async () => {
    expect(await bash('exec > >(sleep .02; cat); echo a')).toMatchObject(printed('a\n'));
  });

  test("of a script's jobs, which do not have to ignore the hangup", async () => {
    const cwd = scratch();
    const script = '(sleep .8; touch job) & nohup sh -c "sleep .8; touch nohup" >/dev/null 2>&1 & trap';
    expect(await bash(script, { cwd })).toMatchObject(printed(''));
    await eventually(() => ['job', 'nohup'].every((name) => existsSync(join(cwd, name))));
  });

  test('to a password that was in plain sight, and what is hidden is reported', async () => {
    const script = 'read -sp "Password for postgres: " p; echo; echo "/var/$p"';
    expect(await bash(script, { input: 'postgres' })).toEqual(
      expect.not.objectContaining({ note: expect.anything() }),
    );
    expect(await bash(script, { input: 'post' })).toMatchObject({
      stdout: expect.stringContaining('/var/[hidden]'),
      note: told('passwordHidden'),
    });
  });

  test('of bytes that are no UTF-8, without a word', async () => {
    expect((await run('printf', ['caf\\351\\n'])).note).toEqual(told('notUtf8'));
    expect((await run('printf', ['\\351\\r\\033[Kok\\n'])).note).toBeUndefined();
    expect(await run('printf', ['\ufffd'])).not.toHaveProperty('note');
  });

  test("of a cancelled call's lines", async () => {
    const cwd = scratch();
    const terminal = await opened('bash', ['--norc'], { cwd });
    const controller = new AbortController();
    const sending = terminal.send('touch started; sleep 60\necho a\necho b', { signal: controller.signal });
    await eventually(() => existsSync(join(cwd, 'started')));
    controller.abort();
    await expect(sending).rejects.toThrow();
    expect((await terminal.keys(['Ctrl+C'])).note).toEqual(told('callBrokenOff', 2, 0));
  });
});

describe('an open terminal', () => {
  const SERVER =
    'readline.createInterface({ input: process.stdin }).on("line", (line) => console.log("got", line)); console.log("up"); setInterval(() => {}, 1000)';

  test('says when input lacks the newline that a silent reader may wait for', async () => {
    const server = await opened('node', ['-e', SERVER], { waitFor: 'up' });
    expect(await server.send('r')).toMatchObject({
      timedOut: false,
      note: told('dataUnended'),
    });
    expect((await server.send('\n', { waitFor: 'got r' })).stdout).toBe('got r\n');
    // It outlives end-of-file, so closing it would take the whole timeout.
    await server.keys(['Ctrl+C']);
  });

  test('with an idle watcher does not ask, and passes on its shortcuts', async () => {
    const script =
      'process.stdin.setRawMode(true).on("data", (key) => console.log("key " + key)); console.log("Press w to show more"); setInterval(() => {}, 1000)';
    const watcher = await opened('node', ['-e', script]);
    expect(watcher.started.waiting).toEqual({ kind: 'prompt', prompt: '' });
    expect((await watcher.keys(['w'], { waitFor: 'key w' })).stdout).toContain('key w');
  });
});

test('stopOn types nothing more, and passes over the echo', async () => {
  const cwd = scratch();
  const result = await shell('true No such\ncd nowhere\ntouch wrong', { cwd, stopOn: ['denied', 'No such'] });
  expect([result.matched, result.unsentLines, readdirSync(cwd)]).toEqual(['No such', 1, []]);
});

test('the key wait lets a program get on before the next', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'job'), 'sleep 1.3; touch late; sleep 60');
  await run('sh', ['job'], { cwd, keys: ['wait:3', 'Ctrl+C'] });
  expect(readdirSync(cwd)).toContain('late');
});

needing('python3')('Python works as it stands in a file', async () => {
  const input =
    'class A:\n    x = """a\n\nb"""\n\n    def f(s):\n        return s.x\ntry:\n    print(repr(A().f()))\n\nexcept E:\n    pass\nprint(1)';
  expect(await run('python3', [], { input })).toMatchObject(printed("'a\\n\\nb'\n1\n"));
});
