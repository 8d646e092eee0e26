// @module-tag any-probe
// @module-tag long
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { describe, expect } from 'vitest';
import { container } from '../../../test/support/services.js';
import {
  eventually,
  fixture,
  homeWith,
  lines,
  needing,
  numbers,
  opened,
  printed,
  runnerWith,
  SHELLS,
  scratch,
  THEMES,
  told,
} from './helpers.js';
import { remotely, sshServer } from './remote.js';

const server = sshServer();
const sshLine = async () => `ssh ${(await server()).join(' ')}`;

/** ssh's arguments for a login shell of this kind, which the command line does not show to be one. */
async function login(shell, files = {}, first = '') {
  const { cwd } = homeWith({
    '.zshrc': '',
    ...files,
    login: `${first}\nexport HOME=$PWD LANG=C.UTF-8; exec ${shell}`,
  });
  return { home: cwd, args: ['-t', ...(await server()), `cd ${cwd}; . ./login`] };
}

async function expectStatusAndPlace(terminal) {
  expect(terminal.started.stdout).not.toMatch(/shuck|133|eval|┌|λ/);
  expect(await terminal.send('cd /usr\necho "$SIDE!" # it\'s a note\nsh -c "exit 5"')).toMatchObject({
    stdout: 'remote!\n',
    lastExitCode: 5,
    where: expect.stringMatching(/^\S+@\S+:\/usr$/),
  });
  expect((await terminal.close()).exitCode).toBeTypeOf('number');
}

describe('behind ssh', () => {
  needing('sshd', 'zsh', 'fish').each(SHELLS)(
    '%s that the command names has its status and its place',
    async (shell) => {
      const { cwd } = homeWith({ '.zshrc': '' });
      await expectStatusAndPlace(
        await opened('ssh', ['-t', ...(await server()), `env HOME=${cwd} ${shell}`]),
      );
    },
  );

  needing('sshd', 'zsh', 'fish').each(['bash', 'zsh', 'fish'])(
    '%s is known by its theme, and keeps only its own history',
    async (shell) => {
      const { home, args } = await login(shell, {
        ...THEMES,
        '.bashrc': `${THEMES['.bashrc']}; PROMPT_COMMAND='history -a'`,
        '.zshrc': `${THEMES['.zshrc']}; HISTFILE=~/.zsh_history; SAVEHIST=99`,
      });
      await expectStatusAndPlace(await opened('ssh', args));
      const file = readdirSync(home, { recursive: true }).find((path) => path.endsWith(`${shell}_history`));
      const history = readFileSync(join(home, file), 'utf8');
      expect([history.includes('cd /usr'), /shuck|probe/.test(history)]).toEqual([true, false]);
    },
  );

  remotely('a bare prompt is no evidence, so statuses are unknown', async () => {
    const terminal = await opened('ssh', (await login('dash')).args);
    const result = await terminal.send('echo "$__shuck_id."; false');
    expect(result).toMatchObject({
      stdout: '.\n',
      note: expect.stringContaining('statuses of its commands are unknown'),
    });
    expect(result).not.toHaveProperty('lastExitCode');
  });

  remotely.each(['switch1# ', 'db> ', 'admin@router> ', 'shop=# '])(
    'a device with the prompt %j gets only its lines',
    async (prompt) => {
      const device = `while read -ep '${prompt}' line; do echo "$line" >>got; done`;
      const { home, args } = await login('bash device', { device });
      expect(await run('ssh', args, { input: 'show version\nshow clock' })).not.toHaveProperty('unsentLines');
      expect(readFileSync(join(home, 'got'), 'utf8')).toBe('show version\nshow clock\n');
    },
  );

  needing('sshd', 'tcsh')(
    'tcsh, which cannot read the first probe, has its status and its place',
    async () => {
      const terminal = await opened(
        'ssh',
        (await login('tcsh', { '.tcshrc': `set prompt="%m:%~> "; alias precmd 'touch ~/own'` })).args,
      );
      expect(await terminal.send('cd /usr; rm ~/own; echo one!; sh -c "exit 5"')).toMatchObject({
        stdout: 'one!\n',
        lastExitCode: 5,
        where: expect.stringMatching(/:\/usr$/),
      });
      expect((await terminal.send('test -e ~/own')).lastExitCode).toBe(0);
    },
  );

  remotely("with remote hooks off nothing of ours is typed, and a shell's own marks count", async () => {
    const marks = String.raw`PS1='\[\e]133;D;$?\a\e]133;A\a\]\u@\h:\w\$ \[\e]133;B\a\]'`;
    const { args } = await login('bash', { '.bashrc': marks });
    const result = await runnerWith({ remoteHooks: false }).run('ssh', args, {
      keepOpen: true,
      input: 'type -t __shuck_prompt',
    });
    expect(result).toMatchObject({ stdout: '', lastExitCode: 1 });
    expect(result).not.toHaveProperty('where');
  });

  needing('sshd', 'zsh').each(['bash', 'zsh'])('%s has its status over a slow link', async (shell) => {
    const isSlow = join(scratch(), 'slow');
    const { args } = await login(shell, THEMES, `touch ${isSlow}`);
    const link = `ProxyCommand=${process.execPath} ${fixture('slow-link.mjs')} %p ${isSlow}`;
    await expectStatusAndPlace(await opened('ssh', ['-o', link, ...args]));
  });

  remotely('what a job prints while the hooks are typed is kept', async () => {
    const job = String.raw`PS1='\u@\h:\w\$ '; uname() { printf '1\nfalse\nfrom a job\n' >/dev/tty; command uname "$@"; }`;
    const { started } = await opened('ssh', (await login('bash', { '.bashrc': job })).args);
    expect(lines(started.stdout)).toEqual(['1', 'false', 'from a job']);
  });

  remotely('a question that comes before the shell gets no hooks', async () => {
    const args = ['-t', ...(await server()), 'read -ep "router# " a; echo "<$a>"; exec bash'];
    expect((await run('ssh', args, { input: 'bob' })).stdout).toContain('<bob>');
  });

  remotely('output that looks like a prompt costs none of what follows it', async () => {
    const input = "printf '/srv # '; sleep .5; seq 300; sleep 3.5";
    expect((await run('ssh', await server(), { input })).stdout).toContain(numbers(300));
  });

  remotely('a bar of signs is no prompt, and a log that ends in one gets no hooks', async () => {
    const bar = await run('ssh', await server(), {
      input: "printf 'Installing #'; sleep 1.3; echo\necho next",
    });
    expect(bar).toMatchObject(printed('Installing #\nnext\n'));
    const log = await run('ssh', await server(), {
      input: 'printf \'me@web:~$ \'; read a; echo "<$a>"\nhello',
    });
    expect(log.stdout).toContain('<hello>');
  });

  remotely('a line that ends in a colon is waited out if a command is next', async () => {
    const input = 'printf "Compiling: "; sleep 3.3; echo ok\necho next';
    expect(await run('ssh', await server(), { input })).toMatchObject(printed('Compiling: ok\nnext\n'));
  });

  remotely("after ssh's own question, the remote command is not taken for another", async () => {
    const args = [...(await server()).slice(2), 'printf "Migrating: "; sleep 1; echo done'];
    expect(lines((await run('ssh', args, { input: 'yes' })).stdout).at(-1)).toBe('Migrating: done');
  });

  remotely.each(['more', 'less -FRX'])('the pager %s is a wait, and gets no command', async (pager) => {
    const result = await run('ssh', await server(), { input: `seq 200 | ${pager}\necho next` });
    expect(result).toMatchObject({
      timedOut: false,
      unsentLines: 1,
      waiting: { prompt: expect.stringMatching(/More|:/) },
    });
  });
});

describe('ssh in a shell', () => {
  const inShell = async (input, more) =>
    opened('bash', ['--norc'], { cwd: scratch(), input: `${await sshLine()}${input}`, ...more });

  remotely('is entered and left on purpose, through a second hop and an exec', async () => {
    const { started } = await inShell(
      `\n${await sshLine()}\nexec bash\necho in-$SIDE\nexit\nlogout\necho out-$SIDE`,
    );
    expect(lines(started.stdout).filter((line) => /^(in|out)-/.test(line))).toEqual(['in-remote', 'out-']);
  });

  remotely('holds nothing back if it runs a command that fails', async () => {
    expect((await inShell(' "sleep 1; false"\necho on')).started.stdout).toBe('on\n');
  });

  remotely(
    'gives its command data, and a line that reads as a command only in a call of its own',
    async () => {
      expect((await inShell(' head -1\nplain\n')).started.stdout).toBe('plain\n');
      const terminal = await inShell(' head -1\necho on\n', { timeoutMs: 3000 });
      expect(terminal.started).toMatchObject({
        unsentLines: 1,
        note: told('keptForShell'),
      });
      expect((await terminal.send('echo on\n')).stdout).toBe('echo on\n');
    },
  );

  remotely.each([
    ['fails', ' -o ProxyCommand=false', 'before its first prompt'],
    ['is left only because a command has failed', '\ncd /nonexistent || exit', 'with status 1'],
    ['drops during a line', '\nkill -9 $PPID; sleep 9', 'with status 255'],
  ])('does not leave the next line to this machine if it %s', async (_name, input, words) => {
    const ran = join(scratch(), 'ran');
    const { started } = await inShell(`${input}\ntouch ${ran}`);
    expect(started).toMatchObject({
      unsentLines: 1,
      note: expect.stringMatching(`^ssh has ended.*${words}`),
    });
    expect([existsSync(ran), started.where]).toEqual([false, undefined]);
  });

  remotely('nor if it times out between calls', async () => {
    const { run: start, on, list } = runnerWith();
    await start('bash', ['--norc'], { name: 'sh', input: `${await sshLine()}\nTMOUT=1` });
    await eventually(async () => (await list())[0].where === undefined);
    expect(await on({ sessionId: 'sh', input: 'echo no' })).toMatchObject({ unsentLines: 1 });
    expect((await on({ sessionId: 'sh', input: 'echo words' })).stdout).toBe('words\n');
  });

  needing('sshd', 'vim')('leaves a usable shell if it is cut off inside vim', async () => {
    const terminal = await inShell('\nexport LINK=$PPID; vim -u NONE');
    const cut = await terminal.keys([':call system("kill -9 $LINK; sleep 9")', 'Enter', 'wait:1', 'dd']);
    expect(cut).toMatchObject({ waiting: { kind: 'prompt' }, unsentKeys: 1, lastExitCode: 255 });
    expect((await terminal.send('seq 2')).stdout).toBe('1\n2\n');
  });
});

needing(
  'podman',
  'runc',
  'busybox',
)("a container's shell has its status and its place", async () => {
  const podman = `podman ${container().join(' ')}`;
  const terminal = await opened('bash', ['--norc']);
  const inside = await terminal.send(`${podman} exec -it box sh\ncd /bin\nfalse`);
  expect(inside).toMatchObject({ lastExitCode: 1, where: expect.stringMatching(/@inside:\/bin$/) });
  const ended = await terminal.send(`exit\n${podman} exec box sh\necho no`);
  expect(ended).toMatchObject({
    lastExitCode: 0,
    unsentLines: 1,
    note: expect.stringContaining('podman has ended before'),
  });
});
