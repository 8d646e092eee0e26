// @module-tag long
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { describe, expect, test } from 'vitest';
import { postgres, redis } from '../../../test/support/services.js';
import {
  bash,
  eventually,
  fixture,
  homeWith,
  needing,
  numbers,
  opened,
  runnerWith,
  scratch,
  told,
  untilFile,
} from './helpers.js';
import { openedBehind, remotely, sshServer } from './remote.js';

const server = sshServer();
const BASH = 'HISTFILE= LANG=C.UTF-8 bash --norc';
const held = (why) => ({
  stdout: '',
  unsentLines: 1,
  timedOut: false,
  note: told('lineNotEntered', why, true),
});

describe('a line that cannot arrive whole is held, and the next one is clean,', () => {
  needing('busybox')('in BusyBox', async () => {
    const terminal = await opened('busybox', ['sh']);
    expect(await terminal.send(`echo ${'x'.repeat(1500)}`)).toMatchObject(held('lost'));
    expect((await terminal.send(`echo ${'y'.repeat(900)}`)).stdout).toBe(`${'y'.repeat(900)}\n`);
  });

  remotely('at a far terminal in line mode', async () => {
    const terminal = await openedBehind(server, 'dash');
    expect(await terminal.send(`echo ${'x'.repeat(4091)}`)).toMatchObject(held('too-long'));
    expect((await terminal.send(`echo ${'y'.repeat(4090)}`)).stdout).toBe(`${'y'.repeat(4090)}\n`);
  });

  remotely('at one with no echo, and as a password', async () => {
    const terminal = await openedBehind(server, 'dash');
    const long = 'x'.repeat(5000);
    expect(await terminal.send(`stty -echo\necho ${long}`)).toMatchObject({ unsentLines: 1, stdout: '' });
    await terminal.send(`printf "Password: "; read a; echo "got \${#a}"`);
    expect(await terminal.send(long)).toMatchObject(held('too-long'));
    expect((await terminal.send('short')).stdout).toContain('got 5\n');
  });

  needing('fish')('for a tab, which fish drops', async () => {
    expect(await run('fish', [], { ...homeWith({}), input: 'echo "a\tb"' })).toMatchObject(held('tab'));
  });

  needing('sshd', 'busybox')('for a tab in BusyBox behind ssh', async () => {
    const terminal = await openedBehind(server, 'busybox sh');
    expect(await terminal.send('echo\tb')).toMatchObject({ unsentLines: 1, note: told('tabCompletes') });
    expect((await terminal.send('echo next')).stdout).toBe('next\n');
  });
});

remotely('tabs reach a far terminal in line mode from any column', async () => {
  const text = Array.from({ length: 9 }, (_, at) => `${'x'.repeat(at)}\ty\t\t^\t\n`).join('');
  const terminal = await openedBehind(server, 'dash');
  expect((await terminal.send(`cat <<'END'\n${text}END`)).stdout).toBe(text);
});

test('a long line may hold a password at any place', async () => {
  const terminal = await opened('bash', ['--norc'], { rows: 10, cols: 40 });
  await terminal.send('read -sp "Password: " a\nZq81-secret');
  for (const length of [88, 92, 96])
    expect((await terminal.send(`: ${'x'.repeat(length)} Zq81-secret; echo ran`)).stdout).toBe('ran\n');
});

describe('a console', () => {
  async function switchWith(habits) {
    const log = join(scratch(), 'log');
    const terminal = await opened('node', [fixture('console.mjs'), JSON.stringify({ ...habits, log })]);
    return { terminal, ran: () => (existsSync(log) ? readFileSync(log, 'utf8') : '') };
  }

  test('with a small buffer gets its lines and replies whole, and is slow only once', async () => {
    const { terminal, ran } = await switchWith({ bufferBytes: 16 });
    const input =
      'setenv bootargs console=ttyS0,115200 rw rootwait\ncopy\nflash:/configurations/before-the-upgrade.cfg\n';
    const { stdout, unsentLines } = await terminal.send(input);
    expect([ran(), unsentLines]).toEqual([input, undefined]);
    expect(stdout).toMatch(/^ran setenv bootargs console=ttyS0,115200 rw rootwait\nran copy\n/);
  });

  test.each(['show version?', 'write erase ? ', 'write ? erase'])('does not run %j', async (line) => {
    const { terminal, ran } = await switchWith({});
    expect(await terminal.send(`${line}\nreload`)).toMatchObject({
      stdout: '  version\n  <cr>\n',
      unsentLines: 2,
      note: told('lineNotEntered', 'answered', true),
    });
    await terminal.send('show clock');
    expect(ran()).toBe('show clock\n');
  });

  test.each([true, false])(
    'with no help gets a line that ends in ? as it is, if its echo is %s',
    async (echoes) => {
      const { terminal, ran } = await switchWith({ helps: false, echoes });
      await terminal.send('*IDN?\nAT+CSQ?');
      expect(ran()).toBe('*IDN?\nAT+CSQ?\n');
    },
  );

  test.each([0, 300])('that takes %d ms to end amid a line leaves nothing of it to the shell', async (ms) => {
    const cwd = scratch();
    const start = `node ${fixture('console.mjs')} '{"bufferBytes": 16, "lasts": 24, "leavesInMs": ${ms}}'`;
    const input = `${start}\n${'x'.repeat(24)} ; touch ran\ntouch after`;
    expect(await run('bash', ['--norc'], { cwd, input })).toMatchObject({
      unsentLines: 2,
      note: told('lineNotEntered', 'reader-left', true),
    });
    expect(readdirSync(cwd)).toEqual([]);
  });

  test('that echoes nothing gets its lines all the same', async () => {
    const { terminal } = await switchWith({ echoes: false });
    expect(await terminal.send('one\ntwo')).toMatchObject({ stdout: 'ran one\nran two\n' });
  });
});

for (const [shell, line] of [
  ['zsh', 'print -z "touch joined"'],
  ['fish', 'commandline -r "touch joined"'],
])
  needing(shell)(`a line does not join what ${shell} has put at its prompt`, async () => {
    const home = homeWith({ '.zshrc': '' });
    const terminal = await opened(shell, [], home);
    expect(await terminal.send(`${line}\necho one`)).toMatchObject({
      unsentLines: 1,
      note: told('textLeft'),
    });
    await terminal.keys(['Ctrl+C']);
    expect((await terminal.send('echo two')).stdout).toBe('two\n');
    expect(readdirSync(home.cwd)).not.toContain('joined');
  });

test('an echo that has come while this process stood still is not missed', async () => {
  const echoesLate = [
    'import os, time, tty',
    'tty.setraw(0); os.write(1, b">>> ")',
    'while keys := os.read(0, 99): time.sleep(.2); os.write(1, keys.replace(b"\\r", b"\\r\\nran\\r\\n>>> "))',
  ];
  const terminal = await opened('python3', ['-c', echoesLate.join('\n')]);
  await terminal.send('1');
  const sent = terminal.send('a longer line');
  const standStill = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500);
  // Timers run next, before any output is read.
  setTimeout(() => setImmediate(standStill), 100);
  expect(await sent).toMatchObject({ stdout: 'ran\n' });
  expect((await sent).note).toBeUndefined();
});

describe('with the echo off, no output is taken for it', () => {
  test.each(['dash', 'bash --norc'])('in %s', async (line) => {
    const [command, ...args] = line.split(' ');
    expect((await run(command, args, { input: 'stty -echo\necho hello' })).stdout).toBe('hello\n');
  });

  remotely('behind ssh, where the note says that the line was not checked', async () => {
    const terminal = await openedBehind(server, 'dash');
    expect(await terminal.send('stty -echo\necho hello')).toMatchObject({
      stdout: 'hello\n',
      note: told('lineUnchecked', 'got no echo'),
    });
    await terminal.send('stty echo');
    expect((await terminal.send('echo again')).stdout).toBe('again\n');
  });
});

describe("a tilde is not ssh's escape", () => {
  const TEXT = '~~~sh\n~.hidden\n~\n~~~\n';

  for (const shell of [BASH, 'dash'])
    remotely(`in a here-document of ${shell}, through two hops`, async () => {
      const terminal = await openedBehind(server, `ssh -t ${(await server()).join(' ')} ${shell}`);
      expect((await terminal.send(`cat <<'END'\n${TEXT}END`)).stdout).toBe(TEXT);
    });

  remotely('nor does its guard reach a reader that counts keys', async () => {
    const terminal = await openedBehind(server, BASH);
    const input = `read -sN4 -p 'Password: ' a; read -s; printf %s "$a" | od -An -tx1\n~abc`;
    expect((await terminal.send(input)).stdout).toContain('7e 61 62 63');
  });

  remotely('in a reply or a password', async () => {
    const terminal = await openedBehind(server, BASH);
    const input = `read -p 'Path? ' a; read -sp 'Password: ' b; echo $a \${#b}\n~.x\n~~secret`;
    expect((await terminal.send(input)).stdout).toMatch(/~\.x 8\n$/);
  });
});

describe('an editor that draws as it is typed at holds nothing back:', () => {
  const LONG = Array.from({ length: 200 }, (_, at) => `w${at}é漢`).join(' ');
  const PLUG_INS = ['syntax-highlighting', 'autosuggestions'].map(
    (name) => `. \${HOMEBREW_PREFIX:-/usr}/share/zsh-${name}/zsh-${name}.zsh`,
  );
  const homes = () =>
    homeWith({ '.zshrc': `${PLUG_INS.join('\n')}\nclear`, '.config/fish/config.fish': 'abbr -a say echo' });

  for (const shell of ['bash', 'zsh', 'fish', 'mksh', 'tcsh'])
    needing(shell)(shell, async () => {
      const terminal = await opened(shell, [], homes());
      const texts = [
        'one two three',
        'one t',
        'ONE',
        LONG.slice(0, shell.endsWith('ksh') || shell === 'tcsh' ? 600 : undefined).trim(),
      ];
      const result = await terminal.send(texts.map((text) => `echo ${text}`).join('\n'));
      expect([result.stdout, result.note]).toEqual([`${texts.join('\n')}\n`, undefined]);
    });

  for (const shell of ['bash', 'zsh', 'fish'])
    needing(shell)(`${shell}, with a line that is longer than the screen`, async () => {
      const result = await run(shell, [], { ...homes(), rows: 12, cols: 60, input: `echo ${LONG}` });
      expect(result).toMatchObject({
        stdout: expect.stringMatching(RegExp(`(^|\n)${LONG}\n$`)),
        exitCode: 0,
      });
    });

  for (const line of ['busybox sh', 'mksh', 'ksh'])
    needing(line.split(' ')[0])(`${line}, with what it cannot draw or leaves out at the margin`, async () => {
      const [command, ...args] = line.split(' ');
      const texts = ['日本 é 😀', 'w '.repeat(150).trim(), `x${' w'.repeat(150)}`];
      const input = texts.map((text) => `echo ${text}`).join('\n');
      const env = { ...homeWith({}).env, LC_ALL: 'C.UTF-8' };
      expect(await run(command, args, { env, input })).toMatchObject({ stdout: `${texts.join('\n')}\n` });
    });

  needing('redis-server')('redis-cli, which counts bytes for cells', async () => {
    const input = `set k ${'漢'.repeat(150)}\nstrlen k\nset k "5 €"`;
    const result = await run('redis-cli', await redis(), { input, env: { REDISCLI_HISTFILE: '/dev/null' } });
    expect(result.stdout).toBe('OK\n(integer) 450\nOK\n');
  });

  needing('ipython3')("ipython, whose indent is no part of a string's empty line", async () => {
    const { stdout } = await run('ipython3', [], {
      ...homeWith({}),
      input: 'print(repr("""\n    a\n\n    b"""))',
    });
    expect(stdout).toContain(String.raw`'\n    a\n\n    b'`);
  });

  needing('irb')('irb, which leaves raw mode while it draws', async () => {
    const input = 'puts "one two three"\n'.repeat(5);
    expect((await run('irb', [], { ...homeWith({}), input })).stdout).toBe(
      'one two three\n=> nil\n'.repeat(5),
    );
  });

  needing('fish')('an abbreviation', async () => {
    expect((await run('fish', [], { ...homes(), input: 'say hello' })).stdout).toBe('hello\n');
  });

  needing('ipython3')('ipython', async () => {
    const input = `len("${LONG.replaceAll('w', '.: ')}")`;
    const { stdout, note } = await run('ipython3', ['--no-banner'], { input });
    expect([stdout.trim(), note]).toEqual([`Out[1]: ${input.length - 7}`, undefined]);
  });
});

needing('ksh')("a job's line is neither lost nor a question where no mark ends the prompt", async () => {
  const cwd = scratch();
  const terminal = await opened('ksh', [], { cwd, input: 'true' });
  const input = `(echo log; touch printed) &\n${untilFile('printed')}`;
  for (let tries = 0; tries < 5; tries++) {
    const { stdout, unsentLines } = await terminal.send(`rm -f printed\n${input}`);
    expect([stdout, unsentLines]).toEqual([expect.stringContaining('log\n'), undefined]);
  }
});

describe('a statement of many lines', () => {
  const rows = Array.from({ length: 500 }, (_, at) => `${at}\t> $HOME ${'漢'.repeat(at % 130)}\n\n`).join('');

  for (const shell of [BASH, 'LANG=C.UTF-8 zsh -f'])
    remotely(`arrives as it is in ${shell}`, async () => {
      const file = join(scratch(), 'file');
      const terminal = await openedBehind(server, shell);
      const result = await terminal.send(`cat >${file} <<'END'\n${rows}END\necho done`, {
        timeoutMs: 100_000,
      });
      expect([result.stdout, readFileSync(file, 'utf8')]).toEqual(['done\n', rows]);
    });

  needing('psql', 'initdb')("does not become the arguments of psql's own command", async () => {
    const input = 'select 1 as a,\n2 as b,\n3 as c \\gset\nselect :a + :b;';
    expect(
      (await run('psql', ['-At', '-U', 'postgres'], { input, env: (await postgres()).env })).stdout,
    ).toBe('3\n');
  });

  needing('socat')('fits the screen that a console assumes', async () => {
    const text = numbers(100).replaceAll('\n', '\twith a tab\n');
    const terminal = await opened('socat', ['-,raw,echo=0', 'exec:bash --norc,pty,stderr,setsid,ctty']);
    await terminal.send('true');
    expect((await terminal.send(`cat <<END\n${text}END`)).stdout).toBe(text);
  });

  test('takes no line with it that follows its end', async () => {
    const input =
      'for n in 1; do\necho $n\nssh -F /dev/null -o ProxyCommand=false box 2>&-\ndone\necho here\necho too';
    expect(await run('bash', ['--norc'], { input })).toMatchObject({ stdout: '1\n', unsentLines: 2 });
  });
});

describe('a command that reads with nothing shown', () => {
  const ask = 'sh -c \'printf "Wipe? "; read a; echo "got $a" >&3\' 3>&1 >/dev/null';

  test("does not get the shell's next line", async () => {
    const terminal = await opened('bash', ['--norc']);
    expect(await terminal.send(`${ask}\necho next`)).toMatchObject({
      stdout: '',
      unsentLines: 1,
      timedOut: false,
    });
    expect((await terminal.send('echo data\n')).stdout).toMatch(/got echo data\n$/);
  });

  test('gets a reply, and a plain filter gets any line', async () => {
    expect((await run('bash', ['--norc'], { input: `${ask}\nn\necho next` })).stdout).toMatch(
      /got n\nnext\n$/,
    );
    expect((await run('bash', ['--norc'], { input: 'sort\necho b\necho a\n' })).stdout).toBe(
      'echo a\necho b\n',
    );
  });
});

describe('a wait', () => {
  test('is met only by what follows the typing, while stopOn sees all', async () => {
    const cwd = scratch();
    const terminal = await opened('bash', ['--norc'], { cwd });
    const afterJob = async (options) => {
      await terminal.send(
        'rm -f go said; (until [ -e go ]; do sleep .02; done; echo BUILD OK; touch said) & disown',
      );
      await bash('touch go; until [ -e said ]; do sleep .02; done', { cwd });
      return terminal.send('sleep .6; echo second; echo BUILD OK; sleep .1', options);
    };
    for (const options of [{ waitFor: 'BUILD OK' }, { until: 'match:BUILD OK' }])
      expect((await afterJob(options)).stdout).toContain('second\nBUILD OK');
    expect(await afterJob({ stopOn: ['BUILD OK'] })).toMatchObject({ unsentLines: 1 });
  });

  test('is not met by old output when the call types an answer', async () => {
    const cwd = scratch();
    const { run, on } = runnerWith();
    const script = `echo began; ${untilFile('go')}; echo DONE old; read -p 'Name? '; sleep .3; echo DONE new; cat`;
    const { sessionId } = await run('bash', ['-c', script], { cwd, keepOpen: true, waitFor: 'began' });
    writeFileSync(join(cwd, 'go'), '');
    await eventually(async () => (await on({ list: true })).terminals[0].waiting?.kind === 'question');
    expect((await on({ sessionId, answers: { name: 'x' }, until: 'match:DONE.*' })).matched).toBe('DONE new');
  });

  test("keeps its pattern's blanks", async () => {
    const result = await bash('echo done:x; sleep .3; echo "done: y"; sleep 30', { until: 'match:done: ' });
    expect(result.stdout).toBe('done:x\ndone: y\n');
  });
});

test('an ordinary answer is no secret', async () => {
  for (const question of ['GPIO pin', 'Max token'])
    expect((await bash(`read -p "${question}: " p; seq 3 5`, { input: '4' })).stdout).toMatch(/3\n4\n5\n$/);
});

needing('hexedit')("a program's sign for a changed file is no row of stars", async () => {
  const { cwd } = homeWith({ file: 'some text' });
  expect((await run('hexedit', ['file'], { cwd, keys: ['text:41'] })).stdout).toContain('-**  file');
});

needing('less')('a resize under a full screen repeats nothing', async () => {
  const terminal = await opened('bash', ['--norc'], { input: 'seq 40\nseq 200 | less' });
  await terminal.send('', { rows: 12 });
  expect((await terminal.send('', { keys: ['q'], rows: 50 })).stdout).toBe('');
});
