import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { BIN, execute, shuck } from '../../../test/support/binary.js';
import { daemon } from '../../../test/support/services.js';
import { allEnd, isAlive, pidsIn, scratch } from '../../../test/support/system.js';
import { replay } from '../../core/test/replay.js';
import manifest from '../package.json' with { type: 'json' };

const ASK = ['bash', '-c', 'read -p "Name: " n; echo "<$n>"'];
const inShell = (script, options) =>
  execute('bash', ['-c', `shuck() { node "$BIN" "$@"; }; ${script}`], { env: { BIN }, ...options });

test.each([
  [['echo', '--help', '007', '--', '-x'], '--help 007 -- -x\n'],
  [['--timeout=5', '--', 'echo', '--json'], '--json\n'],
  [['--input', '--json', 'cat'], '--json'],
  [['--input="quoted"', 'cat'], '"quoted"'],
  [['--input', 'a', '--INPUT', '007', 'cat'], 'a\n007'],
  [['--cwd', '/usr', 'pwd'], '/usr\n'],
  [['--answer', 'name=a=b', ...ASK], 'Name: a=b\n<a=b>\n'],
  [['--keys', 'a, Space, text:b, c', '--keys', 'enter', ...ASK], 'Name: a b, c\n<a b, c>\n'],
  [['--transcript', '--input', 'x', 'bash', '-c', 'read -p "db> " a'], 'db> x\n'],
  [['--version'], `${manifest.version}\n`],
  [['--help'], expect.stringMatching(/^Examples:\n/)],
])('shuck %j', async (args, stdout) => {
  expect(await shuck(args)).toEqual({ stdout, stderr: '', status: 0 });
});

test.each([
  [3, ['bash', '-c', 'exit 3'], /^$/],
  [137, ['bash', '-c', 'kill -9 $$'], /SIGKILL/],
  [123, ASK, /"Name:".*--answer/],
  [123, ['--until', 'match:NEVER', 'echo', 'hi'], /match/],
  [123, ['--wait-for', 'NEVER', 'echo', 'hi'], /NEVER/],
  [3, ['--wait-for', 'NEVER', 'bash', '-c', 'exit 3'], /NEVER/],
  [124, ['--timeout', '1', 'sleep', '60'], /--timeout/],
  [125, ['--nope', 'true'], /nope/],
  [125, ['--timeout', 'soon', 'true'], /--timeout must be/],
  [125, ['--port', '1', 'true'], /--port does not go with/],
  [125, ['--answer', 'y', 'true'], /PART=REPLY/],
  [125, [], /Name a program/],
  [126, ['/etc/passwd'], /not an executable/],
  [126, ['--allow-commands', 'ls', 'true'], /not allowed/],
  [127, ['./nothing-here'], /nothing-here/],
])('the status is %i for %j', async (status, args, message) => {
  expect(await shuck(args)).toMatchObject({ status, stderr: expect.stringMatching(message) });
});

test("--json prints the tool's result", async () => {
  const { stdout, status } = await shuck(['--json', ...ASK]);
  expect([JSON.parse(stdout), status]).toMatchObject([
    { exit_code: null, timed_out: false, waiting: { prompt: 'Name:' } },
    123,
  ]);
});

test('a file saved on Windows drives a REPL as a clean one does, and a filter gets its exact bytes', async () => {
  const input = '\ufeffconst x = 6\r\nx * 7\r\n';
  const result = await shuck(['node'], { input, env: { NODE_REPL_HISTORY: '' } });
  expect(result).toEqual({
    stdout: 'undefined\n42\n',
    stderr: expect.stringContaining('Welcome'),
    status: 0,
  });
  expect(Number((await shuck(['wc', '-c'], { input })).stdout)).toBe(Buffer.byteLength(input));
});

test('a long greeting is streamed as output', async () => {
  const { stdout, stderr } = await shuck(['--input', 'x', 'bash', '-c', 'seq 5000; read -p "db> " a']);
  expect([stdout.split('\n').length, stderr]).toEqual([5001, '']);
});

test('a pipe that stays open holds up neither a program that never reads nor a question', async () => {
  expect(await shuck(['echo', 'hi'], { input: null })).toMatchObject({ stdout: 'hi\n', status: 0 });
  expect(await shuck(ASK, { input: null })).toMatchObject({ status: 123 });
});

test('a filter waits for a slow pipe', async () => {
  expect(await inShell('(echo b; sleep 2; echo a) | shuck sort')).toMatchObject({
    stdout: 'a\nb\n',
    status: 0,
  });
});

test('endless input is refused', async () => {
  expect(await inShell('yes | shuck wc')).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('8 MiB'),
    status: 125,
  });
});

test('output is never cut, even for a slow reader', async () => {
  expect(Number((await inShell('shuck seq 3000000 | (sleep 1; wc -l)')).stdout)).toBe(3_000_000);
});

test('a closed output pipe ends the program', async () => {
  const cwd = scratch();
  const result = await inShell(
    `shuck bash -c 'echo $$ >pids; exec yes' | head -n 1; echo "\${PIPESTATUS[0]}"`,
    { cwd },
  );
  expect(result).toMatchObject({ stdout: 'y\n141\n', stderr: '' });
  expect((await pidsIn(cwd)).filter(isAlive)).toEqual([]);
});

test('Ctrl-C ends the tree', async () => {
  const cwd = scratch();
  const child = daemon(process.execPath, [BIN, 'bash', '-c', 'trap "" HUP; sleep 60 & echo $! >pids; wait'], {
    cwd,
  });
  const pids = await pidsIn(cwd);
  child.kill('SIGINT');
  expect([await child.exited, pids.filter(isAlive)]).toEqual([[130, null], []]);
});

test('a signal ends shuck although nobody reads its output', async () => {
  const cwd = scratch();
  const child = daemon(process.execPath, [BIN, 'bash', '-c', 'echo $$ >pids; exec yes'], {
    cwd,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const pids = await pidsIn(cwd);
  // Time for the pipe to fill.
  await sleep(1000);
  child.kill('SIGTERM');
  expect([await child.exited, pids.filter(isAlive)]).toEqual([[143, null], []]);
});

test('a process that exits with a terminal open leaves no question answered', async () => {
  const cwd = scratch();
  const core = join(BIN, '../../../../packages/core/dist/index.js');
  const script = `const listeners = () => process.eventNames().flatMap((name) => process.listeners(name)).length;
    await null;
    const before = listeners();
    const { start } = await import(process.argv[1]);
    const installed = listeners() - before;
    await start('bash', ['-c', 'echo $$ >pids; trap "" HUP; read -p "Wipe? " a; touch wiped']);
    process.exit(installed);`;
  expect(await execute(process.execPath, ['--input-type=module', '-e', script, core], { cwd })).toEqual({
    stdout: '',
    stderr: '',
    status: 0,
  });
  await allEnd(await pidsIn(cwd));
  expect((await execute('ls', [], { cwd })).stdout).toBe('pids\n');
});

test.each([
  ['a filter', 'echo first;', 'cat'],
  ['a program that never reads', '', 'sh -c "echo first; until [ -s seen ]; do sleep .05; done"'],
])('%s streams while the input pipe stays open', async (_what, feed, program) => {
  const script = `(${feed} until [ -s seen ]; do sleep .05; done) | shuck --timeout 20 ${program} >seen; echo $?; cat seen`;
  expect((await inShell(script, { cwd: scratch() })).stdout).toBe('0\nfirst\n');
});

test('--explain names the rule, the evidence and the move', async () => {
  const { stderr } = await shuck(['--explain', '--input', 'x', ...ASK]);
  expect(stderr).toMatch(/question "Name:" {2}rule: question-on-line {2}evidence: bash reading.* move: line/);
});

test('a trace holds no password, and replays', async () => {
  const file = join(scratch(), 'trace.json');
  const script = 'read -p "User: " u; read -sp "Password: " p; echo "$u has $p"';
  await shuck(['--trace', file, 'bash', '-c', script], { input: 'ada\nhunter2\nnever-asked-for\n' });
  const text = readFileSync(file, 'utf8');
  expect(text).not.toMatch(/hunter2|never-asked-for/);
  expect(await replay(JSON.parse(text))).toMatchObject({
    results: [{ stdout: 'User: ada\nPassword: ada has [hidden]\n', unsentLines: 1 }],
    mistakes: [],
  });
});

test('an empty --input among others is an empty line', async () => {
  expect((await shuck(['--input', 'a', '--input', '', '--input', 'b\n', '--input', '', 'cat'])).stdout).toBe(
    'a\n\nb\n\n',
  );
});

test.each([
  ['import os; os.execvp("true", ["true"])', 123],
  ['exit()', 0],
])('a REPL that leaves after %j with a command to go gives %d', async (line, status) => {
  expect(await shuck(['python3'], { input: `${line}\nprint(1)\n` })).toMatchObject({ status });
});
