import assert from 'node:assert/strict';

const bash = (script, more) => ({ command: 'bash', args: ['-c', script], ...more });
const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');

async function prints(call, fields, stdout) {
  const { duration_ms, preamble, ...result } = await call(fields);
  assert.deepEqual(result, { stdout, exit_code: 0, timed_out: false });
}

/** Each case with its weight. `n` differs from call to call, so that one call's output cannot pass for another's. */
export const CASES = {
  echo: [20, ({ call }, n) => prints(call, { command: 'echo', args: [`${n}`] }, `${n}\n`)],
  long: [
    15,
    ({ call }, n) =>
      prints(call, { command: 'seq', args: [`${3000 + (n % 2000)}`] }, numbers(3000 + (n % 2000))),
  ],
  filter: [
    10,
    ({ call }, n) =>
      prints(call, { command: 'cat', input: `why ${n}?\n${numbers(40)}` }, `why ${n}?\n${numbers(40)}`),
  ],
  longInput: [
    4,
    ({ call }, n) => {
      const input = `${'y'.repeat(1500)}\n`.repeat(8 + (n % 10));
      return prints(call, { command: 'wc', args: ['-c'], input }, `${input.length}\n`);
    },
  ],
  redraw: [
    5,
    ({ call }, n) =>
      prints(call, { command: 'printf', args: [`a\\n0\\n\\033[A\\033[K${n}\\n`] }, `a\n${n}\n`),
  ],
  busy: [8, ({ call }) => prints(call, bash('printf "Continue? "; sleep .2; echo done'), 'Continue? done\n')],
  question: [
    8,
    ({ call }, n) =>
      prints(call, bash('read -p "N: " n; echo "<$n>"', { input: `${n}` }), `N: ${n}\n<${n}>\n`),
  ],
  password: [
    4,
    async ({ call }, n) => {
      const { stdout, note } = await call(bash('read -sp "Key: " k; echo "<$k>"', { input: `secret${n}` }));
      assert.deepEqual([stdout, /hidden/.test(note)], ['Key: <[hidden]>\n', true]);
    },
  ],
  shell: [
    8,
    ({ call }, n) =>
      prints(
        call,
        { command: 'bash', args: ['--norc'], env: { HISTFILE: '' }, input: `x=${n}\necho $x` },
        `${n}\n`,
      ),
  ],
  python: [
    3,
    ({ call }, n) =>
      prints(call, { command: '/usr/bin/python3', args: ['-IS'], input: `${n}+1` }, `${n + 1}\n`),
  ],
  node: [
    1,
    ({ call }, n) =>
      prints(
        call,
        {
          command: 'node',
          env: { NODE_REPL_HISTORY: '' },
          input: `await new Promise(r => setTimeout(r, 200, ${n}))`,
        },
        `${n}\n`,
      ),
  ],
  unanswered: [
    5,
    async ({ call }) =>
      assert.deepEqual((await call(bash('read -p "Wipe? " a'))).waiting, {
        kind: 'question',
        prompt: 'Wipe?',
      }),
  ],
  terminal: [
    4,
    async ({ call }, n) => {
      const { session_id } = await call({ command: 'sh', keep_open: true });
      assert.equal((await call({ command: 'sh', session_id, input: `echo ${n}` })).stdout, `${n}\n`);
      await prints(call, { command: 'sh', session_id, keep_open: false }, '');
    },
  ],
  cut: [
    2,
    async ({ call }) => {
      const { stdout, omitted_bytes } = await call({
        command: 'seq',
        args: ['30000'],
        max_output_bytes: 500,
      });
      assert.ok(stdout.startsWith('1\n') && stdout.endsWith('\n30000\n') && omitted_bytes > 168_000);
    },
  ],
  timeout: [
    2,
    async ({ call }) => assert.ok((await call(bash('sleep 600 & wait', { timeout_secs: 1 }))).timed_out),
  ],
  screenFlood: [
    1,
    async ({ call }, n) => {
      const args = [
        ['\x1b[2J\x1b[Hframe', '\x1b[?1049h\x1b[44m\x1b[2J\x1b[?1049l', '\x1b[H\x1b[99Lx'][n % 3],
      ];
      assert.ok((await call({ command: 'yes', args, rows: 200, cols: 500, timeout_secs: 1 })).timed_out);
    },
  ],
  malformed: [
    4,
    async ({ post }, n) => {
      const deep = `${'['.repeat(5000)}${']'.repeat(5000)}`;
      const bodies = [
        `{"jsonrpc":"2.0","id":${deep},"method":"ping"}`,
        `{"jsonrpc":"2.0","id":${n},"method":"tools/call","params":{"name":"shuck_run","arguments":{"args":${deep}}}}`,
        `{"jsonrpc":"2.0","id":${n},"method":"tools/ca`,
        `{"jsonrpc":"2.0","id":${n},"method":7}`,
        'null',
      ];
      const { status, body } = await post(bodies[n % bodies.length]);
      assert.deepEqual([status, typeof JSON.parse(await body).error.message], [400, 'string']);
    },
  ],
  cancelled: [3, ({ abandon }, n) => abandon(bash('seq 20000; sleep 600'), 'cancel', n % 300)],
  dropped: [2, ({ abandon }, n) => abandon(bash('setsid sleep 600 & sleep 600'), 'drop', n % 300)],
};
