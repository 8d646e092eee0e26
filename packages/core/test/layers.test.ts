// @module-tag long
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { describe, expect, test, vi } from 'vitest';
import {
  bash,
  eventually,
  homeWith,
  lines,
  needing,
  numbers,
  opened,
  runnerWith,
  SHELLS,
  scratch,
  THEMES,
  told,
} from './helpers.js';

const plainBash = (options) => opened('bash', ['--norc'], { ...homeWith({ '.zshrc': '' }), ...options });
const isLinux = process.platform === 'linux';

describe.each(SHELLS)('%s', (shell) => {
  needing(shell.split(' ')[0])(
    'has its status inside another shell, shows nothing of ours, and writes no history',
    async () => {
      const home = homeWith(THEMES);
      const terminal = await opened('bash', ['--norc'], { ...home, input: shell });
      expect(terminal.started.stdout).toMatch(/^$|^\s*BusyBox.*\n.*\n*$/);
      const result = await terminal.send(
        'export KEY=made-up\necho "hi!there" # it\'s a note\nsh -c "exit 5"',
      );
      expect(result).toMatchObject({ stdout: 'hi!there\n', lastExitCode: 5 });
      expect(result).not.toHaveProperty('where');
      expect(await terminal.send('exit 3\necho $?')).toMatchObject({
        stdout: expect.stringMatching(/^(exit\n)?3\n$/),
      });
      await terminal.close();
      expect(execFileSync('sh', ['-c', 'grep -rl made-up . || :'], home).toString()).toBe('');
    },
  );
});

test.each([
  ['bash', 'exec bash'],
  ['bash', 'bash --rcfile <(echo PS1=x\\$\\ )'],
  ['bash', 'PROMPT_COMMAND="true; $PROMPT_COMMAND"'],
  ['bash', 'unset PROMPT_COMMAND'],
  ['bash', 'PROMPT_COMMAND=(); PS1="app> "'],
  ['bash', 'exec 2>/dev/null'],
  ['zsh', 'precmd_functions=()'],
  ['dash', 'PS1="(venv) $PS1"'],
  ['dash', 'PS1="app> "'],
])('%s keeps its status and its output after %s', async (shell, change) => {
  const terminal = await opened(shell, [], { ...homeWith({ '.zshrc': '' }), input: change });
  expect(terminal.started.stdout).toBe('');
  expect(await terminal.send('printf end; sh -c "exit 4"')).toMatchObject({ stdout: 'end', lastExitCode: 4 });
});

test('a shell whose start-up file cannot be written is given its hooks by typing', async () => {
  vi.stubEnv('TMPDIR', '/dev/null');
  const terminal = await opened('bash', ['--norc']).finally(vi.unstubAllEnvs);
  expect(await terminal.send('false')).toMatchObject({ stdout: '', lastExitCode: 1 });
});

test.each([
  ['its own question', 'read -e -p "app$ " line; echo "<$line>"'],
  ['a script that looks like it', 'sh -c \'printf "me@host:~$ "; read line; echo "<$line>"\''],
])('no hooks are typed at %s', async (_name, line) => {
  const terminal = await plainBash({ input: line });
  expect((await terminal.send('reply')).stdout).toContain('<reply>\n');
});

needing('posh')('a shell that takes no hooks says once that its statuses are unknown', async () => {
  const terminal = await plainBash({ input: 'posh' });
  const [first, second] = [await terminal.send('false'), await terminal.send('false')];
  expect([first.lastExitCode, first.note, second.note]).toEqual([
    undefined,
    expect.stringContaining('unknown'),
    undefined,
  ]);
});

describe('input is held', () => {
  needing('psql', 'python3').each([
    ['psql -h /nonexistent db', 'psql has ended before its first prompt, with status 2'],
    ['psql -h /nonexistent db || true', 'its line ended with status 0'],
    [
      'python3 -q; ssh -F /dev/null -o ProxyCommand=false box\nexit()',
      'ssh has ended before its first prompt',
    ],
    ['O="-o ProxyCommand=false"; ssh $O box', 'with status 255'],
    ['cd /nonexistent && bash', 'bash has ended before its first prompt'],
    ['python3 -q\n__import__("os").abort()', 'python3 has ended, with status 134'],
  ])('after %j, until the caller has been told', async (input, words) => {
    const cwd = scratch();
    const terminal = await plainBash({ cwd, input: `${input}\ntouch ran` });
    expect(terminal.started).toMatchObject({ unsentLines: 1, note: expect.stringContaining(words) });
    expect(await terminal.send('ls ran')).toMatchObject({ stdout: expect.stringContaining('No such file') });
  });

  test('and so are keys, where the line came as keys', async () => {
    const keys = ['ssh -F /dev/null -o ProxyCommand=false box', 'Enter', 'touch ran', 'Enter'];
    expect((await plainBash({ keys })).started).toMatchObject({ unsentKeys: 2, lastExitCode: 255 });
  });

  test('after a layer that has ended between calls, even with status 0', async () => {
    const { run: start, on, list } = runnerWith();
    await start('bash', ['--norc'], {
      name: 'sh',
      input: 'PS1="inner$ " TMOUT=1 bash --norc',
      env: { PS1: 'outer$ ' },
    });
    await eventually(async () => (await list())[0].waiting?.prompt === 'outer$');
    const held = await on({ sessionId: 'sh', input: 'echo no' });
    expect(held).toMatchObject({
      unsentLines: 1,
      note: expect.stringContaining('bash has ended since the last input'),
    });
  });

  needing('python3').each([
    'python3 -q\nexit(3)',
    'python3 -q\n__import__("os").execlp("true", "true")',
    'python3 -c "exit(3)"',
    'bash --norc\nfalse; exit',
  ])('not after %j', async (input) => {
    const { started } = await plainBash({ input: `${input}\necho on` });
    expect([lines(started.stdout).at(-1), started.unsentLines]).toEqual(['on', undefined]);
  });
});

needing('python3').each(['bash', 'dash'])(
  'a full-screen program that dies leaves %s usable, and its last words',
  async (shell) => {
    const terminal = await opened(shell, [], homeWith({}));
    const dying = 'import curses, os; s = curses.initscr(); s.addstr("last words"); s.refresh(); os._exit(3)';
    expect(await terminal.send(`python3 -c '${dying}'`)).toMatchObject({
      stdout: 'last words\n',
      lastExitCode: 3,
    });
    expect((await terminal.send('echo $?; seq 120')).stdout).toBe(`3\n${numbers(120)}`);
    expect((await terminal.send('stty -a')).stdout).not.toMatch(/-icanon|-onlcr|-icrnl|-echo /);
  },
);

needing('python3')('the line that resets the modes joins no text that a dead program has left', async () => {
  const cwd = scratch();
  const dying = String.raw`import os, tty; tty.setraw(0); os.write(1, b"\x1b[?1049hmenu"); os.read(0, 1)`;
  const terminal = await plainBash({ cwd, input: `python3 -c '${dying}'`, keys: ['qtouch left'] });
  expect(readdirSync(cwd)).toEqual([]);
  await terminal.keys(['Ctrl+U', 'Enter']);
  expect((await terminal.send('stty -a')).stdout).not.toMatch(/-icanon|-opost/);
  expect((await terminal.send('printf "\\e[?1049h" last\necho $_')).stdout).toBe('last\n');
});

test("a last line that fails is named where the call's status is that of an outer shell", async () => {
  const result = await run('bash', ['--norc'], { input: 'bash --norc; (exit 4)\nfalse' });
  expect(result).toMatchObject({
    exitCode: 4,
    note: told('linesFailed', [{ line: 'false', exitCode: 1 }], 1),
  });
});

test('a child that the terminal has stopped ends the call, and one that a script has stopped does not', async () => {
  const result = await bash('set -m; bash -c "read -p Go: a" & set +m; exec perl -e wait');
  expect(result).toMatchObject({
    timedOut: false,
    exitCode: null,
    note: expect.stringContaining('stopped by the terminal'),
  });
  const script = 'set -m; sleep 9 & set +m; kill -STOP $!; sleep 1; kill -9 $!; echo done';
  expect(lines((await bash(script)).stdout)).toContain('done');
});

needing('python3')('a list has the present folder', async () => {
  const { run: start, list } = runnerWith();
  await start('bash', ['--norc'], { name: 'sh', input: 'cd /usr' });
  await start('python3', [], { name: 'py', cwd: '/', input: 'import os; os.chdir("/usr")' });
  expect((await list()).map(({ cwd }) => cwd)).toEqual(['/usr', isLinux ? '/usr' : '/']);
});

// Only root has no password to type.
(process.getuid() === 0 ? needing('sudo') : test.skip)(
  "sudo -i and another user's shell say where they are",
  async () => {
    const terminal = await plainBash();
    const login = await terminal.send('sudo -i\ncd /usr; false');
    expect(login).toMatchObject({ lastExitCode: 1, where: expect.stringMatching(/^root@.+:\/usr$/) });
    const other = await terminal.send('su -s /bin/sh nobody\ncd /; false');
    expect(other).toMatchObject({ lastExitCode: 1, where: expect.stringMatching(/^nobody@.+:\/$/) });
    expect(await terminal.send('exit\nexit')).not.toHaveProperty('where');
  },
);

needing('tmux')("in a pane that was attached to, another account's prompt holds the input", async () => {
  const cwd = scratch();
  const shells = 'PS1="me@far:~$ " bash --norc; PS1="me@near:~$ " bash --norc';
  const terminal = await opened('tmux', ['-S', 'socket', '-f', '/dev/null', 'new', shells], {
    cwd,
    env: { SHELL: '/bin/sh' },
  });
  expect(await terminal.send('kill -9 $$\ntouch ran')).toMatchObject({
    unsentLines: 1,
    note: expect.stringContaining('me@far'),
  });
  expect((await terminal.send('exit')).exitCode).toBe(0);
});

describe.each([
  ['tmux', (folder) => ['-S', join(folder, 'socket'), '-f', '/dev/null', 'new', 'bash --norc']],
  ...(isLinux ? [['screen', () => ['-q', '-c', '/dev/null', 'bash', '--norc']]] : []),
])('a shell in %s', (multiplexer, argsIn) => {
  needing(multiplexer)('takes lines, waits for its prompt, and says when lines are missing', async () => {
    const cwd = scratch();
    const terminal = await opened(multiplexer, argsIn(cwd), { cwd, env: { SCREENDIR: cwd } });
    const short = await terminal.send('echo one\nsleep .3; echo two');
    expect([short.stdout, short.note]).toEqual([
      expect.stringMatching(/^one\n.*\ntwo\n/m),
      expect.not.stringContaining('scrolled'),
    ]);
    expect((await terminal.send('seq 200')).note).toEqual(told('paneScrolled'));
    expect(await terminal.send('ssh -F /dev/null -o ProxyCommand=false box\ntouch ran')).toMatchObject({
      unsentLines: 1,
    });
    expect(await terminal.send('echo last$?\nexit')).toMatchObject({
      stdout: expect.stringContaining('last255\n'),
    });
    expect(existsSync(join(cwd, 'ran'))).toBe(false);
  });
});
