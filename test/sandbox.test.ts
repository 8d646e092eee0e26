import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished } from 'vitest';
import { connect, execute } from './support/binary.js';
import { pathOf } from './support/programs.js';
import { needingSandbox, sharedInstall, USERS } from './support/sandbox.js';
import { eventually, lines } from './support/system.js';

const check = needingSandbox();
const { BIN, place } = sharedInstall();

describe.runIf(process.platform === 'linux').each(Object.entries(USERS))('the sandbox %s', (_who, user) => {
  check('lets a program write only its folder, a private /tmp and what is named', async () => {
    const { at, confined } = place(user);
    const script = `for path in made ${at('other/made')} ${at('home/made')} /etc/made; do touch $path 2>/dev/null; done; ls -A /tmp; touch /tmp/own`;
    expect([await confined(script), await confined(script)]).toMatchObject(
      Array(2).fill({ stdout: '', status: 0 }),
    );
    expect(['work', 'other', 'home'].map((folder) => existsSync(at(`${folder}/made`)))).toEqual([
      true,
      false,
      false,
    ]);
    await confined('touch by-cwd', ['--cwd', at('other'), '--env', 'SHUCK_SANDBOX_WRITE=/']);
    await confined('touch at-home', [], { cwd: at('home') });
    await confined(`touch ${at('other/named')}`, ['--sandbox-write', at('other')]);
    expect([readdirSync(at('other')), existsSync(at('home/at-home'))]).toEqual([['named', 'private'], false]);
  });

  check("hides credentials and shuck's own files", async () => {
    const { at, shuck, confined } = place(user);
    const { output_file } = JSON.parse((await shuck(['--json', '--grep', '.', 'echo', 'in output'])).stdout);
    await shuck(['--name', 'other', 'cat']);
    const flags = [
      '--secrets-dir',
      at('secrets'),
      '--record',
      at('casts'),
      '--sandbox-hide',
      at('other/private'),
    ];
    const files = `~/.ssh/id ~/.netrc ~/notes ${['secrets/db', 'casts/old.cast', 'other/private'].map(at).join(' ')} ${output_file}`;
    expect(
      (await confined(`cat ${files} /etc/shadow 2>/dev/null; find /run ${at('shuck')} -type s`, flags))
        .stdout,
    ).toBe('in home/notes\n');
    expect((await shuck(['--sandbox', '--session', 'other', '--input', 'x'])).status).toBe(126);
    await shuck(['--close', 'other']);
  });

  check('keeps a hidden path inside its own folder from being moved into sight', async () => {
    const { at, confined } = place(user);
    mkdirSync(at('work/ops/keys'), { recursive: true });
    chmodSync(at('work/ops'), 0o777);
    const { stdout } = await confined(
      'mv ops moved 2>/dev/null || echo stays; touch ops/new && echo writes',
      ['--sandbox-hide', 'ops/keys'],
    );
    expect(stdout).toBe('stays\nwrites\n');
  });

  check('leaves it no capability, no other process, and no network unless asked', async () => {
    const { confined } = place(user);
    const server = createServer((socket) => socket.end('reached\n')).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => server.close());
    const script = `grep CapEff /proc/self/status; test -e /proc/${process.pid}/stat && echo seen; (cat </dev/tcp/127.0.0.1/${server.address().port}) 2>/dev/null`;
    expect((await confined(script)).stdout).toMatch(/^CapEff:\s0+\n$/);
    expect((await confined(script, ['--sandbox-net'])).stdout).toMatch(/^CapEff:\s0+\nreached\n$/);
  });

  check('keeps waiting, passwords, Ctrl+C, statuses, signals and marks as they are outside', async () => {
    const { shuck, confined } = place(user);
    const result = async (running) => JSON.parse((await running).stdout);
    expect(await result(confined('read -p "Wipe? " a', ['--json']))).toMatchObject({
      waiting: { kind: 'question' },
    });
    expect(
      (await confined('read -sp "Key: " k </dev/tty; echo ${#k}', [], { input: 'hunter2' })).stdout,
    ).toBe('Key: 7\n');
    expect(await result(confined('exit 137', ['--json']))).not.toHaveProperty('signal');
    expect(await result(confined('kill -9 $$', ['--json']))).toMatchObject({
      exit_code: 137,
      signal: 'SIGKILL',
    });
    expect(await result(confined('exec sleep 60', ['--json', '--keys', 'Ctrl+C']))).toMatchObject({
      signal: 'SIGINT',
    });
    expect(await result(shuck(['--sandbox', '--json', '--input', 'false\necho hi', 'bash']))).toMatchObject({
      stdout: 'hi\n',
      note: expect.stringContaining('"false"'),
    });
  });

  check('ends the whole tree, after its clean-up', async () => {
    const { at, confined } = place(user);
    const script = 'setsid flock held sleep 60 & trap "touch cleaned; exit" TERM; wait';
    expect((await confined(script, ['--timeout', '1'])).status).toBe(124);
    expect([
      (await execute('flock', ['-n', at('work/held'), 'true'])).status,
      existsSync(at('work/cleaned')),
    ]).toEqual([0, true]);
    await confined('(sleep .8; touch job) &');
    await eventually(() => existsSync(at('work/job')));
  });

  check("asks the login shell inside, and gives a caller's variables to nothing outside", async () => {
    const { at, shuck, confined } = place(user);
    writeFileSync(
      at('home/.bash_profile'),
      `touch ${at('other/outside')} 2>/dev/null; greet() { echo hello; }`,
    );
    expect((await shuck(['--sandbox', 'greet'], { env: { SHELL: '/bin/bash' } })).stdout).toBe('hello\n');
    await confined('true', ['--env', 'LD_DEBUG=files', '--env', `LD_DEBUG_OUTPUT=${at('other/loaded')}`]);
    expect(readdirSync(at('other'))).toEqual(['private']);
  });
});

describe.runIf(process.platform === 'linux')('the sandbox', () => {
  check('is described to the model', async () => {
    const { tools } = await connect('older stdio', { flags: ['--sandbox'] });
    expect(lines(tools[0].description).at(-1)).toMatch(/^Sandboxed: .*network/);
  });

  check.each([
    ['is missing', ['--ro-bind', '/dev/null', pathOf('bwrap') ?? ''], /apt-get install bubblewrap/],
    [
      'is refused by the kernel',
      ['--unshare-user', '--disable-userns'],
      /user namespaces.*Ubuntu 24.04.*apparmor_restrict_unprivileged_userns=0/,
    ],
  ])('runs nothing where bubblewrap %s', async (_why, restriction, message) => {
    const { at } = place();
    for (const mode of [['touch', at('work/ran')], ['--mcp-stdio']]) {
      const args = ['--dev-bind', '/', '/', ...restriction, process.execPath, BIN, '--sandbox', ...mode];
      expect(await execute('bwrap', args, { cwd: at('work') })).toMatchObject({
        status: 125,
        stderr: expect.stringMatching(message),
      });
    }
    expect(readdirSync(at('work'))).toEqual([]);
  });
});
