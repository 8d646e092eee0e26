// @module-tag long
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { describe, expect, test } from 'vitest';
import { daemon } from '../../../test/support/services.js';
import { freePort } from '../../../test/support/system.js';
import { CONFIGURATION, DEVICES } from './fixtures/devices.mjs';
import {
  bash,
  eventsIn,
  eventually,
  fixture,
  lines,
  needing,
  opened,
  python,
  runnerWith,
  scratch,
  stopped,
  told,
} from './helpers.js';
import { remotely, sshServer } from './remote.js';

const server = sshServer();
const onPty = (program) => `EXEC:${program},pty,setsid,ctty,raw,echo=0`;
const DEVICE = onPty(`node ${fixture('device.mjs')}`);
const SERIAL = ['-,raw,echo=0', DEVICE];

function device(DEVICE = 'Cisco IOS', habits = {}) {
  const cwd = scratch();
  writeFileSync(join(cwd, 'got'), '');
  const place = { cwd, env: { DEVICE, HABITS: JSON.stringify(habits) } };
  return { place, got: () => lines(readFileSync(join(cwd, 'got'), 'utf8')) };
}

async function served({ cwd, env }, address, to = DEVICE) {
  daemon('socat', ['-d', '-d', '-lf', 'log', address, to], { cwd, env: { ...process.env, ...env } });
  const log = join(cwd, 'log');
  await eventually(() => existsSync(log) && /listening|transfer loop/.test(readFileSync(log, 'utf8')));
}

describe.each(Object.entries(DEVICES))('%s', (name, { modes, pager, confirm, pattern }) => {
  needing('socat').each([undefined, pattern])('is driven with the prompt %s', async (prompt) => {
    const { place, got } = device(name);
    const terminal = await opened('socat', SERIAL, { ...place, prompt });
    const commands = [...Object.keys(modes), 'show clock'];
    const { stdout, waiting, note } = await terminal.send(commands.join('\n'));
    expect([stdout.replace(/\n?\[edit\]\n/, ''), waiting.kind, note]).toEqual([
      'ran show clock\n',
      'prompt',
      undefined,
    ]);
    expect(got()).toEqual(commands);
    if (!pager) return;
    expect((await terminal.send('show run')).stdout).toBe(CONFIGURATION);
    const input = `${confirm.command}\nshow clock`;
    await terminal.send(input, { answers: { [confirm.text.slice(0, 9)]: confirm.reply } });
    expect(await terminal.send(input)).toMatchObject({ waiting: { kind: 'question' }, unsentLines: 1 });
    expect(got().slice(-4)).toEqual([
      confirm.command,
      `confirmed by ${confirm.reply}`,
      'show clock',
      confirm.command,
    ]);
  });
});

describe('a declared prompt', () => {
  const LOOP = 'while True: print(input("What now? ") + "!", end=""); input("\\nName> ")';

  test('alone gets lines, and holds until another is given', async () => {
    const terminal = await opened('python3', ['-c', LOOP], { prompt: '(?i)what now\\?' });
    expect(await terminal.send('one\ntwo')).toMatchObject({
      stdout: 'one!\nName> ',
      ...stopped('question', 'Name>'),
      unsentLines: 1,
      note: told('notAtPrompt', '(?i)what now\\?'),
    });
    expect(await terminal.send('Ada', { prompt: 'Name> $' })).toMatchObject(stopped('question', 'What now?'));
    expect((await terminal.send('two', { prompt: '' })).stdout).toContain('two!');
  });

  test('keeps output that stands before a new one', async () => {
    const program = 'input("db1> "); input("value=adb2> ")';
    expect((await python(program, { prompt: 'db\\d> ', input: 'a\nb' })).stdout).toBe('value=a');
  });

  test('gets no hooks, and a shell that has them keeps its statuses', async () => {
    const options = { env: { PS1: 'here: ' }, prompt: 'here:', input: 'false', keepOpen: true };
    const { run } = runnerWith();
    expect((await run('bash', ['--norc'], options)).lastExitCode).toBe(1);
    const nested = await run('sh', ['-c', 'dash; :'], { ...options, input: 'set | grep -c __shuck' });
    expect(nested.stdout).toBe('0\n');
  });

  test('that is no pattern is refused, and one that takes for ever is given up', async () => {
    await expect(run('cat', [], { prompt: '(' })).rejects.toThrow(/prompt must be a regular expression/);
    const { note, unsentLines } = await python(`input("${'a'.repeat(60)}!> ")`, {
      prompt: '(a+)+b',
      input: 'x',
    });
    expect([note, unsentLines]).toEqual([told('promptTooCostly'), 1]);
  });
});

describe('a login', () => {
  const answers = { Username: 'admin', Password: 'made-up' };
  const habits = { login: ['Username: ', 'Password: '], asks: { enable: 'Password: ' } };

  needing('socat', 'telnet')('over telnet gets its answers, again after enable, and no command', async () => {
    const { place, got } = device('Cisco IOS', { ...habits, negotiates: true });
    const port = String(await freePort());
    await served(
      place,
      `TCP-LISTEN:${port},bind=127.0.0.1`,
      `SYSTEM:sleep .5; node ${fixture('device.mjs')}`,
    );
    const result = await run('telnet', ['127.0.0.1', port], { answers, input: 'enable\nshow clock' });
    expect(got()).toEqual([
      'Username: admin',
      'Password: made-up',
      'enable',
      'Password: made-up',
      'show clock',
    ]);
    expect(result).toMatchObject({
      stdout: expect.stringMatching(/ran show clock\n$/),
      ...stopped('prompt', 'R1#'),
    });
  });

  needing('socat').each([
    ['is refused', { ...habits, refusesLogin: true }, answers, 2],
    ['lacks an answer', habits, { Password: 'made-up' }, 0],
  ])('that %s gets no line of input', async (_, habits, answers, replies) => {
    const { place, got } = device('Cisco IOS', habits);
    const { started } = await opened('socat', SERIAL, { ...place, answers, input: 'clock' });
    expect(started).toMatchObject({ waiting: { kind: 'question' }, note: told('waitsForPrompt') });
    expect(got()).toHaveLength(replies);
  });

  needing('socat')('takes a secret in any language, unless it shows what is typed', async () => {
    const recordDir = scratch();
    const { run, on } = runnerWith({ secrets: { PW: 'made-up-word' }, recordDir });
    const { place, got } = device('Cisco IOS', { login: ['密码：', 'Kennung: '] });
    const secrets = { 密码: 'PW', Kennung: 'PW' };
    const result = await run('socat', SERIAL, { ...place, secrets, keepOpen: true });
    expect(result).toMatchObject({
      stdout: expect.not.stringContaining('ade-up'),
      note: told('secretEchoed'),
    });
    await on({ sessionId: result.sessionId, input: 'ada' });
    expect(got()).toEqual(['密码：made-up-word', 'Kennung: ada']);
    await on({ sessionId: result.sessionId, keepOpen: false });
    const recorded = (await eventsIn(recordDir, readdirSync(recordDir)[0])).map(([, text]) => text).join('');
    expect(recorded).toMatch(/Kennung: ▨[^m]*$/);
  });
});

needing('socat').each([
  '\n*Mar  1 00:01:02: %LINK-3-UPDOWN: Interface Gi0/1, changed state to up\n',
  '[   12.345678] usb 1-1: new device\n[   12.400000] and more\n',
])('the log %j does not hide the prompt, and is kept', async (log) => {
  const { place, got } = device('Cisco IOS', { log });
  const { stdout, waiting } = await run('socat', SERIAL, { ...place, input: 'one\ntwo' });
  const kept = log.trimStart();
  expect([stdout, waiting.prompt, got()]).toEqual([
    `ran one\n${kept}ran two\n${kept}`,
    'R1>',
    ['one', 'two'],
  ]);
});

needing('socat', 'picocom')('picocom wakes a console, and is closed at its prompt with no key', async () => {
  const { place, got } = device('Cisco IOS', { sleeps: true });
  await served(place, 'PTY,link=tty,raw,echo=0');
  const result = await run('picocom', ['-q', '--nolock', 'tty'], { ...place, input: '\nshow clock' });
  expect(result).toMatchObject({ stdout: 'ran show clock\n', ...stopped('prompt', 'R1>') });
  expect([got(), result.sessionId]).toEqual([['show clock'], undefined]);
});

needing('socat', 'picocom')('a shell behind picocom has statuses', async () => {
  const { place } = device();
  await served(
    { ...place, env: { HISTFILE: '' } },
    'PTY,link=tty,raw,echo=0',
    'EXEC:bash --norc,pty,stderr,setsid,ctty',
  );
  const terminal = await opened('picocom', ['-q', '--nolock', 'tty'], { ...place, input: '\n' });
  expect(await terminal.send('echo hi; false')).toMatchObject({ stdout: 'hi\n', lastExitCode: 1 });
});

describe('at a device', () => {
  const given = async (input, habits, more) => {
    const { place, got } = device('Cisco IOS', habits);
    return { ...(await opened('socat', SERIAL, { ...place, input, ...more })).started, got: got() };
  };

  needing('socat').each([undefined, 'R1>'])('a pause is no prompt, with the prompt %s', async (prompt) => {
    const { stdout } = await given('a\nb\nc', { pauses: { a: 'Loading: #', b: '<config>' } }, { prompt });
    expect(stdout).toBe('Loading: # done\n<config> done\nran c\n');
  });

  needing('socat')('a failed hop holds the next line', async () => {
    expect(await given('telnet core\nreload')).toMatchObject({ got: ['telnet core'], unsentLines: 1 });
  });

  needing('socat')('a login with no answers gets no command', async () => {
    expect(await given('show clock', { login: ['Username: '] })).toMatchObject({ got: [], unsentLines: 1 });
  });

  needing('socat').each(['ip ssh version 2', 'end', 'wr'])(
    'a surprise question does not get %j',
    async (line) => {
      expect(await given(`crypto\n${line}`, { asks: { crypto: 'How many bits [512]: ' } })).toMatchObject({
        got: ['crypto'],
        unsentLines: 1,
      });
    },
  );

  needing('socat')("the login's password does not become a new one", async () => {
    const habits = { login: ['Password: '], asks: { 'set user': 'New password: ' } };
    expect(await given('set user\ncommit', habits, { answers: { password: 'made-up' } })).toMatchObject({
      got: ['Password: made-up', 'set user'],
      note: told('answerNotForNew'),
    });
  });

  needing('socat')('a log below the pager does not stall it', async () => {
    const { stdout, waiting } = await given('show run', { logAtPager: '\n%SYS-5-CONFIG_I: Configured\n' });
    expect([lines(CONFIGURATION).filter((row) => !stdout.includes(row)), waiting.prompt]).toEqual([
      [],
      'R1>',
    ]);
  });

  needing('socat')('an unfinished banner gets no end-of-file', async () => {
    const { place, got } = device();
    const result = await runnerWith().run('socat', SERIAL, { ...place, input: 'banner ^\nKeep out' });
    expect([result.waiting.kind, typeof result.sessionId, got()]).toEqual([
      'question',
      'string',
      ['banner ^', 'banner Keep out'],
    ]);
  });

  needing('socat')('a banner takes its lines', async () => {
    const { got } = await given('banner ^\nshow respect\nor leave\n^\nend');
    expect(got).toEqual(['banner ^', 'banner show respect', 'banner or leave', 'end']);
  });
});

describe('a socat that leaves its terminal in line mode', () => {
  needing('socat')('has its pages turned, and one key at a confirmation', async () => {
    const { place, got } = device();
    const { command } = DEVICES['Cisco IOS'].confirm;
    const options = { ...place, answers: { confirm: 'y' }, input: `show run\n${command}\nshow clock` };
    expect((await run('socat', ['-', DEVICE], options)).stdout).toContain(CONFIGURATION);
    expect(got()).toEqual(['show run', command, 'confirmed by y', 'show clock']);
  });

  needing('socat')('gives the statuses of a shell on a terminal', async () => {
    const far = 'SYSTEM:echo Welcome; HISTFILE= exec bash --norc,pty,stderr,setsid,ctty';
    const terminal = await opened('socat', ['-', far]);
    expect(await terminal.send('echo hi; false')).toMatchObject({ stdout: 'hi\n', lastExitCode: 1 });
  });
});

needing('socat')('as a filter, socat keeps a last line that looks like a prompt', async () => {
  expect(await run('socat', ['-', 'EXEC:cat'], { input: 'a\n</html>' })).toMatchObject({
    stdout: 'a\n</html>',
    exitCode: 0,
  });
});

describe('U-Boot in qemu', () => {
  const QEMU = '-M virt -nographic -nic none -bios /usr/lib/u-boot/qemu_arm/u-boot.bin'.split(' ');

  needing('qemu-system-arm')('is stopped at its countdown, and takes commands', async () => {
    const options = { answers: { 'Hit any key': 'x' }, input: 'setenv a 6\necho one $a' };
    expect(await run('qemu-system-arm', QEMU, options)).toMatchObject({
      stdout: 'one 6\n',
      ...stopped('prompt', '=>'),
    });
  });

  needing('qemu-system-arm')('is driven from a shell too', async () => {
    const options = { answers: { 'any key': 'x' }, input: `qemu-system-arm ${QEMU.join(' ')}\necho one` };
    expect(await run('bash', ['--norc'], options)).toMatchObject({
      stdout: expect.stringMatching(/\none\n$/),
      ...stopped('prompt', '=>'),
    });
  });

  needing('qemu-system-arm')('gets no command at its countdown, which runs out', async () => {
    const { stdout, preamble } = await run('qemu-system-arm', QEMU, { input: 'echo one', timeoutMs: 60_000 });
    expect([stdout, preamble]).toEqual(['one\n', expect.stringContaining('No ethernet found')]);
  });
});

describe('behind ssh', () => {
  const shell = async () => opened('ssh', ['-t', ...(await server()), 'HISTFILE= bash --norc']);

  remotely('a device that ignores end-of-file is left at its prompt', async () => {
    const { place } = device();
    const line = `cd ${place.cwd}; stty raw -echo; DEVICE=Junos ${process.execPath} ${fixture('device.mjs')}`;
    const result = await run('ssh', ['-t', ...(await server()), line], { input: 'show run' });
    expect(result).toMatchObject({ stdout: CONFIGURATION, ...stopped('prompt', 'ops@mx1>') });
    expect(result.sessionId).toBeUndefined();
  });

  remotely.each([
    ['echo "Job started: 2026-12-31 09:41:00"; sleep 4; echo end', {}],
    ['echo "Please wait while your files are copied:"; sleep 4; echo end', {}],
    [`true ${'--a-b-c '.repeat(40)} x; sleep .5; echo end`, {}],
    [
      'read -p "Press Enter to keep the port, or type another [8080]: " a; [ $a = 9090 ] && echo end',
      { port: '9090' },
    ],
    ['read -p "Type its name [confirm] " a; [ $a = shop ] && echo end', { name: 'shop' }],
  ])('the script %s is no device', async (script, answers) => {
    const result = await run('ssh', ['-t', ...(await server()), script], { answers });
    expect(result).toMatchObject({ stdout: expect.stringMatching(/^end$/m), exitCode: 0 });
  });

  remotely.each(['step1 #', '=>'])('a script that pauses at %j gets no end-of-file', async (text) => {
    const { run } = runnerWith();
    const { waiting, sessionId } = await run('ssh', ['-t', ...(await server()), `printf '${text}'; read a`]);
    expect([waiting.kind, typeof sessionId]).toEqual(['question', 'string']);
  });

  remotely("a declared prompt does not make a shell's pager a device's", async () => {
    const { waiting } = await (await shell()).send('seq 200 | more', { prompt: '[#$]' });
    expect(waiting.prompt).toBe('--More--');
  });

  remotely("a shell's pager is still a wait", async () => {
    expect((await (await shell()).send('seq 200 | more')).waiting).toMatchObject({ prompt: '--More--' });
  });

  remotely('a plain filter gets its lines, and words that ask are a question', async () => {
    const [terminal, file] = [await shell(), join(scratch(), 'file')];
    expect((await terminal.send(`cat > ${file}\nls -l\n~.two`)).waiting).toEqual({
      kind: 'prompt',
      prompt: '',
    });
    await terminal.keys(['Ctrl+D']);
    expect(readFileSync(file, 'utf8')).toBe('ls -l\n~.two\n');
    const { stdout } = await terminal.send('echo Your name\\:; read a; echo "hi $a"', {
      answers: { name: 'Ada' },
    });
    expect(stdout).toMatch(/hi Ada\n$/);
  });
});

describe('an unfamiliar program', () => {
  const repl = (body, prompt = 'db> ') =>
    `import sys\nfor _ in range(9):\n line = input("${prompt}")\n ${body}`;

  test.each([
    ['print("[O]verwrite?  [S]kip?"); input("[O!]verwrite all?  [C]ancel  > ")', 'get a\nopen'],
    ['print("[O]verwrite  [S]kip"); input("> ")', 'get a\nopen'],
    ['line == "b" and input("Save as: ")', 'fetch a\nb\nfetch c'],
  ])('that asks by %s gets no command there', async (body, input) => {
    expect(await python(repl(body), { input })).toMatchObject({
      waiting: { kind: 'question' },
      unsentLines: 1,
    });
  });

  test.each(['=> 2: b', '-> 2\\tb', '----> 2 b'])('lists the line %j in no menu', async (current) => {
    const body = `print("   1: a\\n${current}\\n   3: c")`;
    const { stdout, unsentLines } = await python(`import readline\n${repl(body, '(dbg) ')}`, {
      input: 'next\nnext\nnext',
    });
    expect([stdout.match(/3: c/g).length, stdout.includes('(dbg)'), unsentLines]).toEqual([
      3,
      false,
      undefined,
    ]);
  });

  test('that greets with an instruction has a prompt below it', async () => {
    const program = `print("Enter a sum, or q to quit:")\n${repl('print(eval(line))', '-> ')}`;
    expect((await python(program, { input: '6*7\n1+2' })).stdout).toMatch(/^42\n3\n/);
  });

  test('gets no end-of-file at a second prompt that is only a sign', async () => {
    const program = 'input("db> "); input("db> ")\nwhile True: input("* ")';
    expect((await python(program, { input: 'a\nb\nc\nd' })).waiting?.prompt).toBe('*');
  });

  test.each([
    ['Go on with this selection? (yes/no) ', 'no'],
    ['Choose a name: ', 'shop'],
    ['Your choice: ', 'sho'],
  ])('gets its answer to %j as it is, below a numbered list', async (question, reply) => {
    const script = `printf '1. Notify all\\n2. shop\\n'; read -p "${question}" a; echo "<$a>"`;
    expect((await bash(script, { answers: { [question]: reply } })).stdout).toContain(`<${reply}>`);
  });

  test('is answered by the first line of its question, and by the name of an item', async () => {
    const script = `echo "Select: (p) Postpone,"; read -p "    (s) Show all: " a
      printf '1) live\\n2) staging copy\\n'; read -p "Your choice: " b; read -p "New name: " c; echo "$a $b $c"`;
    const { stdout } = await bash(script, {
      answers: { select: 'p', choice: 'staging', 'new name': 'live' },
    });
    expect(lines(stdout).at(-1)).toBe('p 2 live');
  });
});
