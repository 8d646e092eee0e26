import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { systemClock } from '../src/clock.js';
import { parseKey } from '../src/engine/keyboard/keys.js';
import { Terminal } from '../src/engine/terminal/terminal.js';
import { Pty } from '../src/os/pty.js';
import { eventually, IDLE_MS, needing, runnerWith, scratch, skippingRunner, told } from './helpers.js';

const UNTIL_GO = 'until [ -e go ]; do sleep .05; done';

/** A question that gives up without a word once there is a file `late`, as one with a timeout does. */
const lapsing = (prompt) =>
  `bash -c '(until [ -e late ]; do sleep .05; done; kill $$) & trap exit TERM; read -p "${prompt} "'`;

function jobRunner() {
  const runner = runnerWith();
  const listed = async () => (await runner.list())[0];
  return { ...runner, listed, on: (options) => runner.run('', [], { sessionId: 'job', ...options }) };
}

/** A terminal on which no call is ever made, and the states that it has announced. */
function unattended(script, cwd = '/') {
  const size = { rows: 10, cols: 40 };
  const launch = { file: 'bash', args: ['-c', script], cwd, env: { PATH: process.env.PATH } };
  const terminal = new Terminal(
    (events) => new Pty(launch, size, events),
    { size, command: launch.file, args: [] },
    systemClock,
  );
  onTestFinished(() => terminal.close());
  const states = [];
  terminal.listen(({ state }) => state && states.push(state.situation?.kind ?? state.type));
  return { terminal, states };
}

test('a terminal announces each change of its state, with nobody asking', async () => {
  const cwd = scratch();
  const { terminal, states } = unattended(`read -p "Sure? " a; ${UNTIL_GO}; read -sp "Password: " p`, cwd);
  await eventually(() => states.length === 1);
  terminal.send({ type: 'key', key: parseKey('text:y\n') }, 'person');
  writeFileSync(join(cwd, 'go'), '');
  await eventually(() => states.length === 3);
  terminal.send({ type: 'key', key: parseKey('Enter') }, 'person');
  await eventually(() => terminal.exit);
  expect(states).toEqual(['question', 'running', 'password', 'running', 'exited']);
});

test('a question that gives up without a word is no longer waiting, and its job does not expire', async () => {
  const cwd = scratch();
  const { run, clock, comesTo, outlastsIdleTime } = skippingRunner();
  const script = `${lapsing('Continue?')}; touch gave-up; ${UNTIL_GO}; read -p "More? "`;
  expect((await run('bash', ['-c', script], { name: 'job', cwd })).waiting.prompt).toBe('Continue?');
  writeFileSync(join(cwd, 'late'), '');
  await eventually(() => existsSync(join(cwd, 'gave-up')));
  await outlastsIdleTime();
  await comesTo('running');
  writeFileSync(join(cwd, 'go'), '');
  await comesTo('waiting');
  clock.skip(IDLE_MS);
  await comesTo();
});

test('a list sees at once that a question has given up', async () => {
  const cwd = scratch();
  const { run, listed } = jobRunner();
  const script = `${lapsing('Continue?')}; touch gave-up; sleep 60`;
  expect((await run('bash', ['-c', script], { name: 'job', cwd })).waiting.prompt).toBe('Continue?');
  writeFileSync(join(cwd, 'late'), '');
  await eventually(() => existsSync(join(cwd, 'gave-up')));
  await eventually(async () => (await listed()).state === 'running');
  expect((await listed()).waiting).toBeUndefined();
});

needing('python3', 'less').each([
  ['a prompt that was seen once', 'read -p "confirm> " a', { kind: 'question', prompt: 'confirm>' }],
  ['a known prompt', 'python3 -q', { kind: 'prompt', prompt: '>>>' }],
  ['a password', 'read -sp "Key: " a', { kind: 'password', prompt: 'Key:' }],
  ['a filter', 'cat', { kind: 'prompt', prompt: '' }],
  ['a pager', 'seq 200 | less', { kind: 'screen', prompt: ':' }],
  [
    'a server that takes shortcuts',
    `node -e 'console.log("press h for help"); process.stdin.resume(); setInterval(() => {}, 1e6)'`,
    { kind: 'prompt', prompt: '' },
  ],
])('a list and a call agree on %s that came between calls', async (_name, script, waiting) => {
  const cwd = scratch();
  const { run, on, listed } = jobRunner();
  await run('bash', ['-c', `printf 'up\\r'; ${UNTIL_GO}; printf '\\033[K'; ${script}`], {
    name: 'job',
    cwd,
    waitFor: 'up',
  });
  writeFileSync(join(cwd, 'go'), '');
  await eventually(async () => (await listed()).state === 'waiting');
  expect([(await listed()).waiting, (await on()).waiting, (await listed()).waiting]).toEqual(
    Array(3).fill(waiting),
  );
});

test('a list does not turn a question into a prompt that would get end-of-file', async () => {
  const cwd = scratch();
  const { run, on, listed } = jobRunner();
  await run('bash', ['-c', `echo up; ${UNTIL_GO}; read -p "confirm> " a; touch went-on`], {
    name: 'job',
    cwd,
    waitFor: 'up',
  });
  writeFileSync(join(cwd, 'go'), '');
  await eventually(async () => (await listed()).state === 'waiting');
  expect(await on({ keepOpen: false })).toMatchObject({ stdout: 'confirm> ', waiting: { kind: 'question' } });
  expect(existsSync(join(cwd, 'went-on'))).toBe(false);
});

test.each([
  ['another question', 'read -p "Delete all? " b', 'y', 'Delete all?'],
  ['a shell', 'exec bash --norc', 'hunter22', expect.stringMatching(/^bash/)],
])('the reply to a question that has given up does not go to %s', async (_name, next, input, prompt) => {
  const { run, on, listed } = jobRunner();
  const cwd = scratch();
  await run('bash', ['-c', `${lapsing('Keep backup?')}; echo; ${next}`], { name: 'job', cwd });
  writeFileSync(join(cwd, 'late'), '');
  await eventually(async () => (await listed()).lastLine !== 'Keep backup?');
  expect(await on({ input })).toMatchObject({
    waiting: { prompt },
    unsentLines: 1,
    note: told('questionGone', 'Keep backup?'),
  });
  expect(await on({ input })).not.toHaveProperty('unsentLines');
});

test('the state stays current while a call stands back', async () => {
  const { run, on, listed } = jobRunner();
  await run('bash', ['-c', 'read -p "One? " a; read -sp "Password: " p'], { name: 'job' });
  const controller = new AbortController();
  const call = on({ input: 'a', keys: ['wait:50'], timeoutMs: 55_000, signal: controller.signal });
  await eventually(async () => (await listed()).waiting?.kind === 'password');
  controller.abort();
  await expect(call).rejects.toThrow();
});

test('a screen that repaints stays in one wait', async () => {
  const { terminal, states } = unattended(
    String.raw`printf '\e[?1049h'; for n in 1 2 3 4 5 6 7 8 9; do sleep .2; printf '\e[Hframe %s' $n; done & read -rsn1`,
  );
  await eventually(() => terminal.lastLine === 'frame 9');
  await terminal.monitor.current();
  expect(states).toEqual(['screen']);
});

test('a job that has slept for long is still seen when it comes to read without a word', async () => {
  const result = await runnerWith().run('bash', ['-c', 'echo up; sleep 2.5; read a'], { name: 'job' });
  expect(result).toMatchObject({ timedOut: false, waiting: expect.any(Object) });
});
