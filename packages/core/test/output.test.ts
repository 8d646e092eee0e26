import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { run } from '@shuck/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Pty } from '../src/os/pty.js';
import { bash, eventually, lines, needing, numbers, printed, scratch } from './helpers.js';

test('a plain result has four fields', async () => {
  expect(await run('echo', ['$HOME', '*'])).toEqual({
    ...printed('$HOME *\n'),
    durationMs: expect.any(Number),
  });
});

test('the program has a terminal of the asked size, and a UTF-8 locale', async () => {
  expect(await bash('stty size; echo $TERM')).toMatchObject(printed('50 200\nxterm-256color\n'));
  expect(await bash('stty size; x=é; echo ${#x}', { rows: 10, cols: 40 })).toMatchObject(
    printed('10 40\n1\n'),
  );
});

test('characters and sequences may arrive in pieces', async () => {
  const script = String.raw`for b in '\033' '[3' '1m' '\346' '\227' '\245' '\033]0;' 't\a' '\n'; do printf "$b"; sleep .01; done`;
  expect(await bash(script)).toMatchObject(printed('日\n'));
});

test('the end of the output is never lost, however many run at once', async () => {
  const results = await Promise.all(Array.from({ length: 100 }, () => run('seq', ['5000'])));
  expect(results.filter(({ stdout }) => stdout !== numbers(5000))).toEqual([]);
});

test.each([
  ['the cursor', '\\033[6n', 'R', '[1;1'],
  ['the kind of terminal', '\\033[c', 'c', '[?1;2'],
  ['the background colour', '\\033]11;?\\007', '\x07', ']11;rgb:0000/0000/0000'],
])('a query for %s is answered', async (_name, query, end, reply) => {
  const result = await bash(
    `stty -echo -icanon; printf '${query}'; IFS= read -r -d '${end}' r; echo "\${r:1}"`,
  );
  expect(result).toMatchObject(printed(`${reply}\n`));
});

test('a query that is only printed does not get into the next answer', async () => {
  const result = await bash('printf "\\033[6n"; read -p "Name: " n; echo "<$n>"', { input: 'ada' });
  expect(result).toMatchObject(printed('Name: ada\n<ada>\n'));
});

test('output is streamed while the program runs, and adds up to stdout', async () => {
  const cwd = scratch();
  let streamed = '';
  const onOutput = (text) => {
    streamed += text;
  };
  const running = bash('echo first; until [ -e go ]; do sleep .05; done; printf "1%%\\r100%%\\n"', {
    cwd,
    onOutput,
  });
  await eventually(() => streamed === 'first\n');
  await bash('touch go', { cwd });
  expect([(await running).stdout, streamed]).toEqual(['first\n100%\n', 'first\n100%\n']);
});

test('a slow consumer holds the program back and misses nothing', async () => {
  let streamed = '';
  const onOutput = async (text) => {
    streamed += text;
    await sleep(30);
  };
  await run('seq', ['100000'], { onOutput });
  expect(streamed).toBe(numbers(100_000));
});

test('a callback that throws fails its call', async () => {
  const onOutput = () => {
    throw new Error('full');
  };
  await expect(run('yes', [], { onOutput })).rejects.toThrow('full');
});

needing('git', 'less')('no pager opens, unless env asks for one', async () => {
  const cwd = scratch();
  await bash('git init -q && git config core.pager less && seq 200 >file && git add file', { cwd });
  expect(lines((await run('git', ['diff', '--cached'], { cwd })).stdout).at(-1)).toBe('+200');
  expect((await run('git', ['diff', '--cached'], { cwd, env: { PAGER: 'less' } })).waiting?.kind).toMatch(
    /screen|question/,
  );
});

test("a consumer's failure on the last piece fails the call", async () => {
  const onOutput = () => sleep(100).then(() => Promise.reject(new Error('full')));
  await expect(run('printf', ['last'], { onOutput })).rejects.toThrow('full');
});

test.runIf(process.platform === 'linux')(
  'the last holder of a terminal leaves, and all that it printed is read',
  async () => {
    const cwd = scratch();
    const script =
      'trap "" HUP; (until [ -e go ]; do sleep .01; done; seq 2500; exec <&- >&- 2>&-; touch done) &';
    let text = '';
    // Its own timer would read the rest, if it came before the hang-up was noticed.
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    const launch = { file: 'sh', args: ['-c', script], cwd, env: { PATH: process.env.PATH } };
    const pty = new Pty(
      launch,
      { rows: 24, cols: 80 },
      {
        onText: (more) => {
          text += more;
        },
        onExit() {},
      },
    );
    onTestFinished(() => {
      vi.useRealTimers();
      pty.close();
    });
    while (!pty.hasExited) await sleep(5);
    execFileSync('sh', ['-c', 'touch go; until [ -e done ]; do sleep .01; done'], { cwd, timeout: 20_000 });
    while (!pty.reader.destroyed) await sleep(5);
    expect(text.replaceAll('\r', '')).toBe(numbers(2500));
  },
);
