// @module-tag long
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, bash, connect, execute, httpServer } from './support/binary.js';
import { isAlive, lines, pidsIn, ROOT, scratch } from './support/system.js';

const LONG = { command: 'seq', args: ['100000'], max_output_bytes: 1000 };

function expectMissingFile({ stdout, output_file, exit_code }) {
  expect([lines(stdout)[0], lines(stdout).at(-1), output_file, exit_code]).toEqual([
    '1',
    '100000',
    undefined,
    0,
  ]);
  expect(stdout).toContain('the output file is missing');
}

test('with no descriptor left a call is refused, and the next one works', async () => {
  const script = `const { run } = await import(process.argv[1]);
    const { openSync, closeSync } = await import('node:fs');
    await run('true');
    const held = [];
    try { for (;;) held.push(openSync('/dev/null')); } catch {}
    const outcomes = new Set();
    for (let free = 0; free < 20; free++) {
      outcomes.add(await run('cat', [], { input: 'hi', timeoutMs: 2000 }).then(({ stdout }) => stdout, ({ code }) => code));
      closeSync(held.pop());
    }
    console.log([...outcomes].join());`;
  const limited = [
    '-c',
    'ulimit -n 100; exec node --input-type=module -e "$0" "$1"',
    script,
    join(ROOT, 'packages/core/dist/index.js'),
  ];
  const { stdout, status } = await execute('bash', limited);
  expect([stdout, status]).toEqual([expect.stringMatching(/^SPAWN_FAILED,.*hi\n$/), 0]);
});

test('with no descriptor left, a question is still seen, and a timeout still kills', async () => {
  const cwd = scratch();
  const script = `const { run } = await import(process.argv[1]);
    const { existsSync, openSync, readFileSync } = await import('node:fs');
    const calls = ['sleep .5; read -p "Wipe? [Y/n] " a; touch wiped', 'sleep 60'].map((rest) =>
      run('bash', ['-c', 'trap "" HUP; echo $$ >>pids; ' + rest], { timeoutMs: 6000 }));
    while (!existsSync('pids') || readFileSync('pids', 'utf8').split('\\n').length < 3)
      await new Promise((resolve) => setTimeout(resolve, 10));
    setInterval(() => { try { for (;;) openSync('/dev/null'); } catch {} }, 1).unref();
    console.log((await Promise.all(calls)).map(({ waiting, timedOut }) => waiting?.kind ?? timedOut).join());`;
  const limited = [
    '-c',
    'ulimit -n 100; exec node --input-type=module -e "$0" "$1"',
    script,
    join(ROOT, 'packages/core/dist/index.js'),
  ];
  expect((await execute('bash', limited, { cwd })).stdout).toBe('question,true\n');
  expect([(await pidsIn(cwd, 2)).filter(isAlive), readdirSync(cwd)]).toEqual([[], ['pids']]);
});

// A private pool of terminals, in a mount namespace that ends with the command.
test.runIf(process.platform === 'linux' && process.getuid() === 0)(
  'with no terminal left a call is refused',
  async () => {
    const script = `mount -t devpts -o newinstance,max=1,ptmxmode=666 devpts /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx &&
    node "$0" echo one && exec 3<>/dev/ptmx && node "$0" echo two`;
    const result = await execute('unshare', ['--mount', 'bash', '-c', script, BIN]);
    expect(result).toEqual({
      stdout: 'one\n',
      stderr: expect.stringContaining('out of terminals'),
      status: 125,
    });
  },
);

test('with a temporary folder that cannot be written, the result still comes', async () => {
  const blocked = join(scratch(), 'file');
  writeFileSync(blocked, '');
  const { run } = await connect('older stdio', { env: { TMPDIR: blocked } });
  expectMissingFile(await run(LONG));
});

test('with a disk that fills, the result still comes and no half file stays', async () => {
  const folder = scratch();
  const call = JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'shuck_run', arguments: LONG },
  });
  const script =
    'ulimit -f 200; (echo "$1"; until [ -e done ]; do sleep .05; done) | node "$0" --mcp-stdio | (head -n 1; touch done)';
  const { stdout } = await execute('bash', ['-c', script, BIN, call], {
    cwd: scratch(),
    env: { TMPDIR: folder },
  });
  expectMissingFile(JSON.parse(stdout).result.structuredContent);
  expect(readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.txt'))).toEqual([]);
});

test('a program that never reads is given nothing, and the input is reported', async () => {
  const { run } = await connect('older stdio');
  expect(await run({ command: 'sleep', args: ['1'], input: 'line\n'.repeat(1_000_000) })).toMatchObject({
    stdout: '',
    exit_code: 0,
    unsent_lines: 1_000_000,
  });
});

test('a program that stops itself times out, and is ended', async () => {
  const cwd = scratch();
  const { run } = await connect('older stdio');
  expect(await run(bash('echo $$ >pids; kill -STOP $$', { cwd, timeout_secs: 2 }))).toMatchObject({
    timed_out: true,
  });
  expect((await pidsIn(cwd)).filter(isAlive)).toEqual([]);
});

test('a program that closes its terminal and lives on is waited for', async () => {
  const { run } = await connect('older stdio');
  expect(await run(bash('echo bye; exec <&- >&- 2>&-; sleep 1; exit 7'))).toMatchObject({
    stdout: 'bye\n',
    exit_code: 7,
  });
});

test.each([
  ['lines', 'yes'],
  ['one line', 'tr "\\0" x </dev/zero'],
  ['queries', 'stty raw -echo; yes "$(printf "\\033[6n")"'],
  ['cleared screens', 'yes "$(printf "\\033[2J\\033[Hframe")"'],
  ['switched screens', 'yes "$(printf "\\033[?1049h\\033[44m\\033[2J\\033[99L\\033[?1049l")"'],
  ['one title', 'printf "\\033]0;"; tr "\\0" x </dev/zero'],
  ['random bytes', 'cat /dev/urandom'],
])('small calls are served beside a flood of %s', async (_name, flood) => {
  const cwd = scratch();
  const server = await httpServer([], { NODE_OPTIONS: '--max-old-space-size=128', TMPDIR: cwd });
  const { run } = await connect('current /mcp', server);
  const flooding = await run(bash(`echo $$ >pids; ${flood}`, { cwd, keep_open: true, timeout_secs: 1 }));
  for (let count = 0; count < 20; count++) {
    expect((await run(bash('read -p "N: " n', { input: `${count}` }))).stdout).toBe(`N: ${count}\n`);
  }
  expect((await pidsIn(cwd)).every(isAlive)).toBe(true);
  const { stdout } = await run({ command: 'bash', session_id: flooding.session_id, keep_open: false });
  expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(30_000);
  expect((await pidsIn(cwd)).filter(isAlive)).toEqual([]);
});
