// @module-tag any-probe
// @module-tag long
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { UNPRIVILEGED } from '../../../test/support/services.js';
import {
  allEnd,
  eventually,
  fixture,
  homeWith,
  lines,
  needing,
  runnerWith,
  SHELLS,
  scratch,
  THEMES,
  told,
  untilFile,
} from './helpers.js';
import { remotely, sshServer } from './remote.js';

const server = sshServer();
const isRoot = UNPRIVILEGED.uid !== undefined;
const MIB = 1024 * 1024;

function randomFrom(seed) {
  let state = seed;
  const below = (most) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 8) % most;
  };
  return { below, bytes: (length) => Buffer.from(Array.from({ length }, () => below(256))) };
}

/** A named terminal, the folder at which its shell stands, and one on the near side. */
async function at(command, args = [], options = {}, limits = {}) {
  const runner = runnerWith(limits);
  const [near, far] = [scratch(), options.cwd ?? scratch()];
  await runner.run(command, args, { name: 'sh', cwd: far, ...options });
  const on = (more) => runner.on({ sessionId: 'sh', ...more });
  const made = (name, content, mode = 0o644) => {
    fs.writeFileSync(join(near, name), content, { mode });
    return join(near, name);
  };
  return { near, far, on, made, runner, read: (name) => fs.readFileSync(join(far, name), 'latin1') };
}

const atBash = (options) => at('bash', ['--norc'], options);
const modeOf = (path) => fs.statSync(path).mode & 0o7777;
const hasCopy = (folder) =>
  fs
    .readdirSync(folder)
    .some((name) => name.startsWith('.shuck-') && fs.statSync(join(folder, name)).size > 0);

const NAME_PARTS = [...'\'"`$\\!*?[]{}()<>|&;#%~- \t\n\x1b\x07\r=:,é日🙂a', '$(touch x)', '--help', '%s'];

needing('zsh', 'fish').each([...SHELLS, 'tcsh', 'ksh'])(
  'random bytes under random names go to %s and back, and the shell stays as it was',
  async (shell) => {
    const { below, bytes } = randomFrom(shell.length * 7919 + shell.charCodeAt(0));
    const [command, ...args] = shell.split(' ');
    const home = homeWith(THEMES);
    const { near, far, on, made } = await at(command, args, { ...home, input: 'sh -c "exit 7"' });
    const before = fs.readdirSync(far);
    for (const length of [0, 1, 4095 + below(3), below(9000), 20_000 + below(100_000)]) {
      const name = Array.from({ length: 1 + below(40) }, () => NAME_PARTS[below(NAME_PARTS.length)]).join('');
      const [content, mode] = [bytes(length), 0o600 | below(0o200)];
      const source = made('source', content);
      fs.chmodSync(source, mode);
      expect(await on({ put: source, to: name })).toMatchObject({
        stdout: '',
        note: told('copied', length, name),
      });
      expect((await on({ get: name, to: near })).stdout).toBe('');
      for (const path of [join(far, name), join(near, name)]) {
        expect([fs.readFileSync(path).equals(content), modeOf(path)]).toEqual([true, mode]);
        fs.rmSync(path);
      }
    }
    expect(fs.readdirSync(far).filter((name) => !before.includes(name) && !/hist/.test(name))).toEqual([]);
    expect((await on({ input: `echo ${/fish|csh/.test(shell) ? '$status' : '$?'}` })).stdout).toBe('7\n');
    expect(
      lines((await on({ view: 'all' })).stdout)
        .slice(-2)
        .join(),
    ).toMatch(/^(?:.{0,80},)?7$/);
  },
);

test.each(['put', 'get'])('%s keeps a mode, an owner and links of both kinds', async (type) => {
  const { near, far, on } = await atBash();
  const [source, folder] = type === 'put' ? [near, far] : [far, near];
  const path = (name) => join(folder, name);
  const copy = (to) => on({ [type]: join(source, 'new'), to: path(to) });
  fs.writeFileSync(join(source, 'new'), 'new', { mode: 0o4755 });
  for (const name of ['real', 'twin']) fs.writeFileSync(path(name), 'old and longer');
  if (isRoot) fs.chownSync(path('real'), 12, 34);
  fs.chmodSync(path('real'), 0o2750);
  fs.linkSync(path('twin'), path('hard'));
  fs.symlinkSync('real', path('link'));
  fs.symlinkSync('to come', path('dangling'));
  const { uid, gid } = fs.statSync(path('real'));
  for (const to of ['link', 'hard', 'dangling', '.']) await copy(to);
  for (const name of ['real', 'twin', 'to come', 'new'])
    expect(fs.readFileSync(path(name), 'utf8')).toBe('new');
  expect([fs.statSync(path('real')), modeOf(path('real')), modeOf(path('new'))]).toMatchObject([
    { uid, gid },
    0o2750,
    0o755,
  ]);
  expect(fs.readdirSync(folder)).toHaveLength(7);
  execFileSync('mkfifo', [path('pipe')]);
  fs.symlinkSync('circle', path('circle'));
  for (const to of ['pipe', 'circle', 'missing/', 'missing/file'])
    await expect(copy(to)).rejects.toMatchObject({
      code: 'COPY_FAILED',
      message: expect.stringMatching(/is as it was/),
    });
  for (const from of ['pipe', '.', 'missing'])
    await expect(on({ [type]: path(from), to: join(source, 'new') })).rejects.toThrow(
      /no regular file|no such file/,
    );
  expect(fs.readdirSync(folder)).toHaveLength(9);
});

needing('python3').each(['put', 'get'])(
  '%s keeps extended attributes, with GNU cp and without',
  async (type) => {
    const { near, far, on } = await atBash();
    const [source, target] = (type === 'put' ? [near, far] : [far, near]).map((folder) =>
      join(folder, 'file'),
    );
    const python = (call) =>
      String(execFileSync('python3', ['-c', `import os, sys; print(os.${call})`, target]));
    fs.writeFileSync(target, 'old');
    python('setxattr(sys.argv[1], "user.colour", b"red")');
    onTestFinished(() => vi.unstubAllEnvs());
    for (const PATH of [process.env.PATH, scratch()]) {
      fs.writeFileSync(source, PATH);
      vi.stubEnv('PATH', PATH);
      await on({ [type]: source, to: target });
      vi.unstubAllEnvs();
      expect([fs.readFileSync(target, 'utf8'), python('getxattr(sys.argv[1], "user.colour")')]).toEqual([
        PATH,
        "b'red'\n",
      ]);
    }
  },
);

test.runIf(isRoot && process.platform === 'linux')(
  'a user who cannot rename writes in place, and may not write a protected file',
  async () => {
    const far = scratch();
    fs.chmodSync(far, 0o755);
    fs.mkdirSync(join(far, 'open'));
    fs.chmodSync(join(far, 'open'), 0o777);
    const modes = { shared: 0o666, 'open/shared': 0o666, 'open/protected': 0o644 };
    for (const [name, mode] of Object.entries(modes)) {
      fs.writeFileSync(join(far, name), 'old');
      fs.chmodSync(join(far, name), mode);
    }
    const nobody = ['--reuid=65534', '--regid=65534', '--clear-groups', 'dash'];
    const { on, made, read } = await at('setpriv', nobody, { cwd: far });
    const put = made('new', 'new');
    for (const to of ['shared', 'open/shared']) await on({ put, to });
    for (const to of ['open/protected', 'other'])
      await expect(on({ put, to })).rejects.toThrow(/permission denied/);
    expect(
      Object.keys(modes)
        .map((name) => [read(name), fs.statSync(join(far, name)).uid])
        .join(),
    ).toBe('new,0,new,0,old,0');
    expect(fs.readdirSync(far, { recursive: true })).toHaveLength(4);
  },
);

test("another job's output is kept, and the file's content is in no text or recording", async () => {
  const recordDir = scratch();
  const { on, made, far, near } = await at('bash', ['--norc'], {}, { recordDir });
  const source = made('file', 'private words '.repeat(600_000));
  await on({ input: 'set +m; (until ls -A | grep -q shuck; do :; done; echo a job speaks) & disown' });
  const { stdout } = await on({ put: source });
  await on({ get: 'file', to: join(near, 'back') });
  const all = (await on({ view: 'all' })).stdout;
  await on({ keepOpen: false });
  const recorded = fs.readFileSync(join(recordDir, fs.readdirSync(recordDir)[0]), 'utf8');
  expect([stdout.trim(), fs.statSync(join(far, 'file')).size]).toEqual(['a job speaks', 8_400_000]);
  expect([all.length < 100, recorded.length < 4000]).toEqual([true, true]);
});

describe('a copy that is stopped leaves the target as it was, and the shell usable', () => {
  async function underWay(type, opening = atBash) {
    const place = await opening();
    const [source, folder] = type === 'put' ? [place.near, place.far] : [place.far, place.near];
    fs.writeFileSync(join(source, 'big'), '');
    fs.truncateSync(join(source, 'big'), 250 * MIB);
    fs.writeFileSync(join(folder, 'target'), 'old');
    const start = (more) =>
      place.on({ [type]: join(source, 'big'), to: join(folder, 'target'), ...more }).catch((error) => error);
    const expectUntouched = async () => {
      const { stdout } = await place.on({ input: 'echo "$SIDE" usable' });
      await eventually(() => fs.readdirSync(folder).join() === 'target');
      expect([fs.readFileSync(join(folder, 'target'), 'utf8'), stdout]).toEqual([
        'old',
        expect.stringMatching(/usable\n$/),
      ]);
      expect((await place.on({ view: 'all' })).stdout).not.toContain('AAAAAAAA');
      return stdout;
    };
    return { ...place, start, expectUntouched, hasBegun: () => eventually(() => hasCopy(folder)) };
  }

  test.each(['put', 'get'])('%s, by Ctrl+C', async (type) => {
    const { start, on, hasBegun, expectUntouched } = await underWay(type);
    const copying = start();
    await hasBegun();
    await on({ keys: ['Ctrl+C'] });
    expect((await copying).message).toMatch(/interrupted.*is as it was/);
    await expectUntouched();
  });

  test('put, by a Ctrl+C that ends the command which turns the echo on', async () => {
    const bin = scratch();
    const stty = execFileSync('sh', ['-c', 'command -v stty'], { encoding: 'utf8' }).trim();
    const stalling = `[ "$1" = echo ] && mkdir ${bin}/stalled && sleep 60; exec ${stty} "$@"`;
    fs.writeFileSync(join(bin, 'stty'), `#!/bin/sh\n${stalling}`, { mode: 0o755 });
    const env = { PATH: `${bin}:${process.env.PATH}` };
    const { start, on, expectUntouched } = await underWay('put', () => atBash({ env }));
    const copying = start();
    await eventually(() => fs.existsSync(join(bin, 'stalled')));
    await on({ keys: ['Ctrl+C'] });
    expect((await copying).message).toMatch(/interrupted.*is as it was/);
    await expectUntouched();
  });

  test.each(['put', 'get'])('%s, by an abort or the timeout', async (type) => {
    const { start, hasBegun, expectUntouched } = await underWay(type);
    const aborting = new AbortController();
    const copying = start({ signal: aborting.signal });
    await hasBegun();
    aborting.abort('enough');
    expect(await copying).toBe('enough');
    await expectUntouched();
    expect(await start({ timeoutMs: 1000 })).toMatchObject({
      timedOut: true,
      note: expect.stringMatching(/target is as it was/),
    });
    await expectUntouched();
  });

  remotely.each(['put', 'get'])('%s, by the end of the link', async (type) => {
    const pidFile = join(scratch(), 'pid');
    const line = `sh -c 'echo $$ >${pidFile}; exec ssh ${(await server()).join(' ')}'`;
    const { start, hasBegun, expectUntouched } = await underWay(type, () => atBash({ input: line }));
    const copying = start();
    await hasBegun();
    process.kill(Number(fs.readFileSync(pidFile, 'utf8')));
    expect((await copying).message).toMatch(
      /connection has ended.*is as it was.*goes to the shell on this machine/s,
    );
    await expectUntouched();
  });

  needing('busybox').each(['bash', 'busybox sh'])('by a limit on its size, in %s', async (shell) => {
    const [command, ...args] = shell.split(' ');
    const { start, expectUntouched } = await underWay('put', () =>
      at(command, args, { input: 'ulimit -f 100' }),
    );
    expect((await start()).message).toMatch(/file too large.*is as it was/);
    await expectUntouched();
  });

  needing('bwrap').each(['bash', 'busybox sh'])('by a full disk, in %s', async (shell) => {
    const disk = scratch();
    const confined = [
      '--dev-bind',
      '/',
      '/',
      '--size',
      '65536',
      '--tmpfs',
      disk,
      '--chdir',
      disk,
      ...shell.split(' '),
    ];
    const { on, made } = await at('bwrap', confined, { input: 'echo old >target' });
    await expect(on({ put: made('big', Buffer.alloc(MIB)), to: 'target' })).rejects.toThrow(
      /no space left.*as it was/,
    );
    expect((await on({ input: 'ls -A; cat target' })).stdout).toBe('target\nold\n');
  });
});

needing('socat', 'python3').each([
  [32, 'dash'],
  [32, 'bash --norc'],
  [2000, 'busybox sh'],
])('a console whose buffer has %i bytes gets hooks and a file whole, in %s', async (size, shell) => {
  const console = `EXEC:python3 ${fixture('small-buffer.py')} ${size} ${shell}`;
  const { on, made, read, near } = await at('socat', ['-,raw,echo=0', console]);
  const content = randomFrom(size).bytes(6000);
  expect((await on({ input: '(exit 3)' })).lastExitCode).toBe(3);
  await on({ put: made('firmware', content), timeoutMs: 100_000 });
  await on({ get: 'firmware', to: join(near, 'back'), timeoutMs: 100_000 });
  expect([read('firmware'), fs.readFileSync(join(near, 'back'), 'latin1')]).toEqual(
    Array(2).fill(content.toString('latin1')),
  );
  expect((await on({ input: 'echo usable' })).stdout).toBe('usable\n');
});

remotely('a shell with no hooks keeps its status', async () => {
  const { on, made, far, read } = await at(
    'ssh',
    await server(),
    { input: '(exit 4)' },
    { remoteHooks: false },
  );
  await on({ put: made('file', 'text'), to: far });
  expect([read('file'), (await on({ input: 'echo $?' })).stdout]).toEqual(['text', '4\n']);
});

test('a copy is not made at the shell below one that has ended since the last call', async () => {
  const { on, made, far } = await atBash({ input: 'sh\necho $$ >pid' });
  const pid = Number(fs.readFileSync(join(far, 'pid'), 'utf8'));
  process.kill(pid, 'SIGKILL');
  await allEnd([pid]);
  await expect(on({ put: made('file', 'text') })).rejects.toThrow(/nothing was copied\. sh has ended/);
  expect(fs.readdirSync(far)).toEqual(['pid']);
});

test('a helper whose replies never come is made to leave, and the shell can be used', async () => {
  const bin = scratch();
  const muted = `#!/bin/sh\nexec /bin/sh -c "$(printf %s "$2" | sed s/]777/]778/)" sh "$4"`;
  fs.writeFileSync(join(bin, 'sh'), muted, { mode: 0o755 });
  const { on, made } = await atBash({ env: { PATH: `${bin}:${process.env.PATH}` } });
  await expect(on({ put: made('file', 'text') })).rejects.toThrow('sh has not answered');
  expect((await on({ input: 'echo usable' })).stdout).toMatch(/usable\n$/);
});

test('a helper that starts after the timeout leaves nothing on the line', async () => {
  const bin = scratch();
  fs.writeFileSync(join(bin, 'sh'), `#!/bin/sh\n${untilFile('go')}; exec /bin/sh "$@"`, { mode: 0o755 });
  const { on, made, far } = await atBash({ env: { PATH: `${bin}:${process.env.PATH}` } });
  expect((await on({ put: made('file', 'text'), timeoutMs: 2000 })).timedOut).toBe(true);
  fs.writeFileSync(join(far, 'go'), '');
  expect((await on({ input: 'echo usable; ls' })).stdout).toMatch(/usable\ngo\n$/);
});

test('a file that grows, and one that does not know its size, come as they were at one moment', async () => {
  const { on, near, read } = await atBash({
    input: 'seq 99999 >log; (while :; do echo more; done >>log) & disown',
  });
  await on({ get: 'log', to: near });
  await on({ input: 'kill $!' });
  const copied = fs.readFileSync(join(near, 'log'), 'latin1');
  expect([copied.length >= 588_888, read('log').startsWith(copied)]).toEqual([true, true]);
  if (process.platform !== 'linux') return;
  await expect(on({ get: '/proc/self/mem', to: join(near, 'log') })).rejects.toThrow(
    /could not be read.*as it was/,
  );
  await on({ get: '/proc/meminfo', to: near });
  expect(fs.readFileSync(join(near, 'meminfo'), 'utf8')).toMatch(/^MemTotal.*Committed_AS/s);
});

test('a copy is refused where it cannot be made, and unread output stays', async () => {
  const { on, made, runner, near, far } = await atBash({
    input: `${untilFile('go')}; echo unread; python3 -q`,
    until: 'now',
  });
  const put = made('file', 'text');
  fs.writeFileSync(join(far, 'go'), '');
  await expect(on({ put })).rejects.toThrow(/shell's prompt, but it waits at ">>>"/);
  expect((await on({ input: 'exit()' })).stdout).toContain('unread');
  fs.truncateSync(put, 257 * MIB);
  await expect(on({ put })).rejects.toThrow(/256 MiB/);
  await expect(on({ get: put, to: join(near, 'back') })).rejects.toThrow(/256 MiB/);
  await expect(on({ put, input: 'ls' })).rejects.toThrow(/does not go with input/);
  await expect(on({ put, get: put })).rejects.toThrow(/does not go with get/);
  await expect(on({ to: put })).rejects.toThrow(/goes with put or get/);
  await expect(runner.run('bash', [], { put })).rejects.toThrow(/one open terminal/);
  const limited = await at('bash', [], {}, { allowCommands: ['bash'] });
  await expect(limited.on({ put })).rejects.toMatchObject({ code: 'NOT_ALLOWED' });
});
