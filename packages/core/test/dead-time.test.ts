import { run } from '@shuck/core';
import { describe, expect, test } from 'vitest';
import { createInternalRunner } from '../src/api/runner.js';
import { hasKernelProbe, needing, python, scratch } from './helpers.js';

/** The result, and whether there were looks that meet `isMeant`, none of which called for a wait of half a second. */
async function withLooks(isMeant, command, args, options) {
  const waits = [];
  const onStep = ({ verdict, seen }) =>
    isMeant(seen) && verdict.situation && waits.push(verdict.readyAt - seen.now);
  const result = await createInternalRunner({}, { debugHooks: { onStep } }).run(command, args, options);
  return { ...result, wasQuick: waits.length > 0 && Math.max(...waits) < 500 };
}

const KEY_READER = (timeout) => `const names = [];
  readline.emitKeypressEvents(process.stdin, { escapeCodeTimeout: ${timeout} });
  process.stdin.setRawMode(true); process.stdout.write('\\x1b[?1049h\\x1b[Hkeys');
  process.stdin.on('keypress', (_, key) => {
    names.push(key.name); process.stdout.write('.');
    if (key.name === 'q') { console.log('\\x1b[?1049l' + names); process.exit(); }
  });`;
const RELAY = ['python3', '-c', 'import pty, sys; pty.spawn(sys.argv[1:])'];

needing('python3').each([
  ["Node's own reader", ['node', '-e', KEY_READER(500)]],
  ['a reader that waits longer', ['node', '-e', KEY_READER(900)]],
  ['a reader behind an unfamiliar relay', [...RELAY, 'node', '-e', KEY_READER(500)]],
])('an Escape does not merge with the next key in %s', async (_name, [command, ...args]) => {
  expect((await run(command, args, { keys: ['a', 'Escape', 'b', 'q'] })).stdout).toBe('a,escape,b,q\n');
});

needing('python3')('a prompt that only rings at end-of-file gets no second one', async () => {
  const script = `import os, select, tty
tty.setcbreak(0)
loop = select.poll(); loop.register(0, select.POLLIN); loop.register(os.pipe()[0], select.POLLIN)
os.write(1, b'>>> ')
while loop.poll():
  if os.read(0, 1) == b'\\x04': open('rings', 'a').write('x'); os.write(1, b'\\a')`;
  const cwd = scratch();
  expect(await python(script, { cwd })).toMatchObject({ waiting: { kind: 'prompt' }, timedOut: false });
  expect((await run('cat', ['rings'], { cwd })).stdout).toBe('x');
});

test('a prompt that rings is given its time after a line that tells it to leave', async () => {
  const script = `process.stdin.setRawMode(true); process.stdout.write('>>> ');
    process.stdin.on('data', (keys) => {
      if (keys == '\\x04') return process.stdout.write('\\x07');
      process.stdout.write(String(keys).replace('\\r', '\\r\\nok\\r\\n>>> '));
      if (keys.includes('\\r')) setTimeout(() => process.exit(3), 1800);
    });`;
  expect(await run('node', ['-e', script], { input: 'q().' })).toMatchObject({ exitCode: 3 });
});

describe.runIf(hasKernelProbe)('where the kernel tells', () => {
  needing('python3')('a program that is sent a signal at each key listens', async () => {
    const script = `import fcntl, os, signal, tty
tty.setcbreak(0)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO])
fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid()); fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
os.write(1, b'\\x1b[?1049h\\x1b[Hpick')
signal.sigwait([signal.SIGIO])
os.write(1, b'\\x1b[?1049lgot ' + os.read(0, 1))`;
    const result = await withLooks(
      ({ evidence }) => evidence.state === 'watching',
      'python3',
      ['-c', script],
      { keys: ['a'] },
    );
    expect([result.stdout, result.wasQuick]).toEqual(['got a', true]);
  });

  needing('python3')('such a program is busy while it waits for a child', async () => {
    const script = `import fcntl, os, tty
tty.setcbreak(0); fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
os.write(1, b'\\x1b[?1049h\\x1b[HCopying 40%'); os.system('sleep 1'); os.write(1, b'\\x1b[?1049ldone')`;
    expect(await python(script)).toMatchObject({ stdout: 'done', exitCode: 0 });
  });

  needing('watch')('a watch that ends by itself is waited for', async () => {
    const shell = 'watch -tg -n 0.5 date +%N; echo after';
    expect(await run('', [], { shell })).toMatchObject({
      stdout: expect.stringMatching(/after\n$/),
      exitCode: 0,
    });
  });

  test('an event loop that has set no timer has taken the Escape', async () => {
    const script = `process.stdin.setRawMode(true); process.stdout.write('\\x1b[?1049h\\x1b[Hkeys');
      let keys = ''; process.stdin.on('data', (key) => {
        keys += key.length; process.stdout.write('.');
        if (key == 'q') { console.log('\\x1b[?1049l' + keys); process.exit(); }
      });`;
    const result = await withLooks(
      ({ turn, evidence }) => turn.sent === 'escape' && evidence.soonestTimerMs !== undefined,
      'node',
      ['-e', script],
      { keys: ['Escape', 'q'] },
    );
    expect([result.stdout, result.wasQuick]).toEqual(['11\n', true]);
  });

  needing('watch')('watch is shown between two runs, and a key for it never hangs', async () => {
    const shown = await withLooks(
      ({ evidence }) => evidence.isBetweenRuns,
      'watch',
      ['-t', 'echo', 'up'],
      {},
    );
    expect([shown.stdout, shown.waiting.kind, shown.wasQuick]).toEqual(['up\n', 'screen', true]);
    const { stdout: version } = await run('watch', ['--version']);
    const takesKeys = /\d[\d.]+/.exec(version)[0].localeCompare('4.0.5', 'en', { numeric: true }) >= 0;
    const result = await run('watch', ['-t', 'echo', 'up'], { keys: ['q'] });
    expect([result.timedOut, result.exitCode, result.unsentKeys, result.note]).toEqual(
      takesKeys
        ? [false, 0, undefined, undefined]
        : [false, null, 1, expect.stringContaining('reads no keys')],
    );
  });
});
