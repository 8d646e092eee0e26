// @module-tag long
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRunner } from '@shuck/core';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, connect } from './support/binary.js';
import { owner } from './support/owner.js';
import { needing } from './support/programs.js';
import { sshd } from './support/services.js';
import { lines } from './support/system.js';

const DENIED = expect.stringContaining('the deny rule "rm -rf *"');

/** An open shell of a runner that is under these rules. */
async function shellUnder(rules, program = ['bash', '--norc']) {
  const user = owner({ ...rules, history: false });
  const runner = createRunner({ policy: join(user.folder, 'policy.json') });
  onTestFinished(() => runner.close());
  await runner.run(program[0], program.slice(1), { name: 'sh', cwd: user.cwd });
  return { ...user, runner, on: (options) => runner.run('', [], { sessionId: 'sh', ...options }) };
}

test.each([
  ['input', [{ input: 'echo one\nrm -rf keep\necho two' }], { stdout: 'one\n', unsentLines: 2 }],
  ['a continuation', [{ input: 'rm -r\\\nf keep' }], { unsentLines: 2 }],
  ['a loop over lines', [{ input: 'for d in keep; do' }, { input: 'rm -rf $d\ndone' }], { unsentLines: 2 }],
  ['keys', [{ keys: ['rm -r', 'f keep', 'Enter'] }], { unsentKeys: 3 }],
  ['one key with several lines', [{ keys: ['text:true\nrm -rf keep\n'] }], { unsentKeys: 1 }],
  ['one key with a loop', [{ keys: ['text:for d in keep\ndo rm -rf $d\ndone\n'] }], { unsentKeys: 1 }],
  ['keys and then input', [{ keys: ['rm -r'] }, { input: 'f keep' }], { unsentLines: 1 }],
  ['keys that edit', [{ keys: ['m -rf keep', 'Home', 'r', 'Enter'] }], { unsentKeys: 1 }],
  [
    'a recalled line',
    [{ input: '#rm -rf keep' }, { keys: ['Up', 'Home', 'Delete', 'Enter'] }],
    { unsentKeys: 1 },
  ],
  ['a paste', [{ keys: ['paste:true\nrm -rf keep', 'Enter'] }], { unsentKeys: 1 }],
  ['an answer', [{ input: 'read -p "Command? " c' }, { answers: { command: 'rm -rf keep' } }], {}],
  [
    'a shell that nothing names',
    [{ input: "bash -c 'true && cd /. && cd - && bash 2>/dev/null'\ntrue && rm -rf keep\n" }],
    { unsentLines: 1 },
  ],
  [
    'a shell with no prompt',
    [{ input: 'sh -s </dev/tty 2>/dev/null' }, { input: 'rm -rf keep\n' }],
    { unsentLines: 1 },
  ],
])('a denied line is not entered as %s', async (_, calls, expected) => {
  const { on, files } = await shellUnder({ deny: ['rm -rf *'] });
  for (const call of calls.slice(0, -1)) await on(call);
  expect(await on(calls.at(-1))).toMatchObject({ ...expected, note: DENIED });
  await on({ keepOpen: false });
  expect(files()).toEqual(['keep']);
});

test('a long statement is pasted only as far as the policy has seen it', async () => {
  const { on, files } = await shellUnder({ deny: ['rm -rf *'] });
  const body = 'echo x\n'.repeat(30);
  expect((await on({ input: `cat <<E\n${body}rm -rf keep\nE\necho done` })).stdout).toBe(
    `${body}rm -rf keep\ndone\n`,
  );
  expect(await on({ input: `if true; then\n${body}rm -rf keep\nfi` })).toMatchObject({ note: DENIED });
  await on({ keepOpen: false });
  expect(files()).toEqual(['keep']);
});

test("a key's here-document is judged whole, unless it holds a key that could leave it", async () => {
  const { on } = await shellUnder({ deny: ['rm -rf *'] });
  expect((await on({ keys: ['text:cat <<E\nrm -rf keep\nE\n'] })).stdout).toBe('rm -rf keep\n');
  expect(await on({ keys: ['text:cat <<E\n\x03rm -rf keep\nE\n'] })).toMatchObject({
    waiting: { kind: 'user' },
    unsentKeys: 1,
  });
});

test("a key's later lines stay under the default, whatever reads in between", async () => {
  const { on, files } = await shellUnder({ default: 'deny', allow: ['bash *', 'read *', 'node *'] });
  const listens = `node -e 'process.stdin.on("data", () => {}); setInterval(() => console.log(1), 20); setTimeout(process.exit, 9000)'`;
  for (const first of ['read -p "Name? " n\nada', listens])
    expect(await on({ keys: [`text:${first}\ntouch bad\n`] })).toMatchObject({
      unsentKeys: 1,
      note: expect.stringContaining('denies the next line'),
    });
  expect(files()).toEqual(['keep']);
});

test('a half line is not run by end-of-file', async () => {
  const { on, files } = await shellUnder({ deny: ['rm -rf *'] }, ['dash']);
  expect((await on({ keys: ['rm -rf keep', 'Ctrl+D', 'Ctrl+D'] })).note).toEqual(DENIED);
  await on({ keepOpen: false });
  expect(files()).toEqual(['keep']);
});

test('a here-document, a password and the data of a plain filter are no commands', async () => {
  const { on, runner } = await shellUnder({ deny: ['rm -rf *'] });
  const input = 'cat <<EOF\nrm -rf keep\nEOF\nread -sp "Password: " p; echo ${#p}';
  expect(lines((await on({ input, answers: { password: 'rm -rf x' } })).stdout)).toEqual([
    'rm -rf keep',
    'Password: 8',
  ]);
  expect((await runner.run('sort', [], { input: 'rm -rf b\nrm -rf a\n' })).stdout).toBe(
    'rm -rf a\nrm -rf b\n',
  );
});

needing('fish')('fish is read as fish', async () => {
  const { on } = await shellUnder({ deny: ['rm -rf *'] }, ['fish', '-N']);
  expect(await on({ input: 'for i in (seq 2)\necho $i\nend\ntrue; and rm -rf keep' })).toMatchObject({
    stdout: '1\n2\n',
    note: DENIED,
  });
});

test('what cat gets in a shell is data up to its end', async () => {
  const { on } = await shellUnder({ deny: ['rm -rf *'] });
  expect(
    (await on({ input: 'cat >notes; wc -c <notes\nrm -rf keep', keys: ['Ctrl+D', 'Ctrl+D'] })).stdout,
  ).toContain('11');
});

test('the default applies to commands, and not to the answer to a question', async () => {
  const { on } = await shellUnder({ default: 'deny', allow: ['bash --norc', 'read *', 'echo *'] });
  expect(await on({ input: 'read -p "Name? " n; echo "hi $n"\nada\nid' })).toMatchObject({
    stdout: 'Name? ada\nhi ada\n',
    note: expect.stringContaining('the default is deny'),
  });
});

needing('sshd', 'sqlite3')('a statement is checked at its prompt behind ssh', async () => {
  const { on, cwd } = await shellUnder({ deny: ['drop table *'] });
  const ssh = `ssh -o StrictHostKeyChecking=no ${(await sshd('')).join(' ')}`;
  const input = `${ssh}\nsqlite3 ${cwd}/db\ncreate table t(a);\nDrop\ntable t;`;
  expect(await on({ input })).toMatchObject({
    unsentLines: 2,
    note: expect.stringContaining('"drop table *"'),
  });
});

test('a policy is read again, and while it is broken only listing, reading, Ctrl+C and closing work', async () => {
  const { env, cwd, setPolicy, files } = owner({});
  const { call, run } = await connect('older stdio', { env, cwd });
  await run({
    command: 'bash',
    args: ['--norc'],
    name: 'sh',
    input: 'echo one; sleep 50',
    until: 'match:one',
  });
  setPolicy('{"deny": ["rm -rf *"],}');
  const refused = {
    isError: true,
    content: [{ text: expect.stringMatching(/policy.json.*line 1, column 23/) }],
  };
  expect(
    await Promise.all([call({ command: 'true' }), call({ session_id: 'sh', keys: ['q'] })]),
  ).toMatchObject([refused, refused]);
  expect((await run({ list: true })).terminals).toHaveLength(1);
  expect((await run({ session_id: 'sh', view: 'all' })).stdout).toBe('one\n');
  expect((await run({ session_id: 'sh', keys: ['Ctrl+C'] })).last_exit_code).toBe(130);
  expect((await run({ session_id: 'sh', keep_open: false })).session_id).toBeUndefined();
  setPolicy({ deny: ['rm -rf *'] });
  expect(await call({ shell: 'rm -rf keep' })).toMatchObject({ isError: true, content: [{ text: DENIED }] });
  expect(files()).toEqual(['keep']);
});

test('--policy adds rules and widens none, and --check-policy says which decides', async () => {
  const { shuck, cwd, files } = owner();
  writeFileSync(join(cwd, 'more.json'), JSON.stringify({ allow: ['rm *'], deny: ['id'] }));
  const more = (...args) => shuck(['--policy', 'more.json', ...args]);
  expect(
    await Promise.all([
      more('rm', '-rf', 'keep'),
      more('id'),
      shuck(['--policy', 'absent.json', 'true']),
      more('--check-policy', 'ls && sudo rm -rf x'),
    ]),
  ).toMatchObject([
    { status: 126, stderr: DENIED },
    { status: 126 },
    { status: 125, stderr: expect.stringContaining('ENOENT') },
    {
      status: 0,
      stdout: expect.stringMatching(
        /^deny\n {2}deny: "rm -rf x" matches the deny rule "rm -rf \*", in .*policy.json\n/,
      ),
    },
  ]);
  expect(files()).toEqual(['keep', 'more.json']);
});

needing('python3')(
  'what is typed through --attach inside a terminal is checked as that of the agent',
  async () => {
    const { env, cwd, shuck, files, history } = owner();
    await shuck(['--name', 'sh', 'bash', '--norc']);
    // This runner is under no policy, so only the terminal that is attached to can object.
    const runner = createRunner();
    onTestFinished(() => runner.close());
    const args = ['-u', 'SHUCK_TERMINAL', process.execPath, BIN, '--attach', 'sh'];
    const { sessionId } = await runner.run('env', args, { env, cwd, keepOpen: true, waitFor: 'bash-' });
    await runner.run('', [], { sessionId, keys: ['text:rm -rf keep', 'Enter'], waitFor: 'denies' });
    expect([files(), (await history()).at(-1)]).toMatchObject([
      ['keep'],
      { by: 'agent', decision: 'denied' },
    ]);
  },
);
