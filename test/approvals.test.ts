// @module-tag long
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { AUTH, BIN, connect, httpServer } from './support/binary.js';
import { owner } from './support/owner.js';
import { needing } from './support/programs.js';
import { redisOnPort } from './support/services.js';
import { lines } from './support/system.js';

const check = needing('python3');
const ASKS = { waiting: { kind: 'user' }, exit_code: null };
const SHELL = { command: 'bash', args: ['--norc'] };

check.each(['current stdio', 'older stdio', 'current /mcp', 'older /sse'])(
  'the %s client asks in its own dialog, and no line runs twice',
  async (kind) => {
    const { env, cwd, files, history } = owner();
    const shown = [];
    const onElicit = ({ params }) => {
      shown.push(params.message);
      if (params.message.includes('asked-later')) return { action: 'cancel' };
      return params.message.includes('asked-no')
        ? { action: 'decline' }
        : { action: 'accept', content: { approve: true } };
    };
    const place = kind.includes('stdio') ? { env } : await httpServer([], env);
    const { run, call } = await connect(kind, { ...place, onElicit });
    const input =
      'echo once | tee -a log\r\ntouch asked-1\r\necho two\r\ntouch asked-2\r\ntouch asked-no\r\necho never';
    expect(await run({ ...SHELL, cwd, input })).toMatchObject({
      stdout: 'once\ntwo\n',
      unsent_lines: 2,
      note: expect.stringContaining('declined'),
    });
    expect(shown[0]).toContain(`  | touch asked-1\n\nPlace: ${cwd}\n`);
    expect((await run({ command: 'touch', args: ['asked-3'], cwd })).exit_code).toBe(0);
    expect((await call({ command: 'touch', args: ['asked-no'], cwd })).isError).toBe(true);
    expect(await run({ command: 'touch', args: ['asked-later'], cwd })).toMatchObject(ASKS);
    expect([files(), readFileSync(join(cwd, 'log'), 'utf8'), shown.length]).toEqual([
      ['asked-1', 'asked-2', 'asked-3', 'keep', 'log'],
      'once\n',
      6,
    ]);
    const decisions = (await history())
      .filter(({ line }) => line.startsWith('touch'))
      .map(({ decision }) => decision);
    expect(decisions).toEqual(['approved', 'approved', 'declined', 'approved', 'declined']);
  },
);

check(
  "a command's terminal stays open for an approval, and the call with the rest waits for that",
  async () => {
    const { json, answer, files } = owner();
    const first = await json(['--input', 'echo once\ntouch asked\necho after', 'bash', '--norc']);
    expect(first).toMatchObject({ ...ASKS, stdout: 'once\n', unsent_lines: 2 });
    const [other, listed] = await Promise.all([json(['true']), json(['--list'])]);
    expect([other.note, listed.terminals[0].waiting]).toEqual([
      undefined,
      { kind: 'user', prompt: 'touch asked' },
    ]);
    const rest = json(['--session', first.session_id, '--input', 'touch asked\necho after']);
    expect(await answer('y')).toMatch(/\| touch asked\r\n.*Approved.*Nothing waits/s);
    expect([(await rest).stdout, files()]).toEqual(['after\n', ['asked', 'keep']]);
  },
);

check('an approval is for one command in one place, once, for ten minutes', async () => {
  const { shuck, answer, files, folder, history } = owner();
  const statusOf = async (...args) => (await shuck(['--timeout', '1', ...args])).status;
  await statusOf('touch', 'asked');
  await answer('y');
  expect(
    await Promise.all([statusOf('touch', 'asked2'), statusOf('--cwd', 'keep', 'touch', 'asked')]),
  ).toEqual([123, 123]);
  expect([await statusOf('touch', 'asked'), await statusOf('touch', 'asked')]).toEqual([0, 123]);
  await answer('nny');
  const old = new Date(Date.now() - 601_000);
  for (const name of readdirSync(join(folder, 'approvals')).filter((one) => one.endsWith('.approved')))
    utimesSync(join(folder, 'approvals', name), old, old);
  expect(await Promise.all([statusOf('touch', 'asked'), statusOf('touch', 'asked2')])).toEqual([123, 126]);
  expect([files(), (await history()).map(({ decision }) => decision)]).toEqual([
    ['asked', 'keep'],
    ['approved', 'declined', 'declined'],
  ]);
});

check('a client that shows only a few rows is asked only if they hold the whole command', async () => {
  const { env, cwd, files } = owner();
  const shown = [];
  const onElicit = ({ params }) => {
    shown.push(params.message.split('\n'));
    return { action: 'accept', content: { approve: true } };
  };
  const { run } = await connect('current stdio', { env, cwd, onElicit, name: 'claude-code' });
  const wide = `asked-${'漢'.repeat(30)}`;
  await run({ command: 'touch', args: [wide] });
  expect(shown[0].slice(-2)).toEqual([`| touch 'asked-${'漢'.repeat(28)}`, "↳ 漢漢'"]);
  expect(shown[0].slice(0, -2).join('')).toBe(`Run this in ${cwd}?`);
  const long = `touch asked ${'a '.repeat(150)}`;
  const stopped = await run({ ...SHELL, input: `echo before\n${long}` });
  expect(stopped).toMatchObject({ ...ASKS, stdout: 'before\n', unsent_lines: 1 });
  expect(stopped.note).toMatch(/shuck --approve.*could not show the whole command/s);
  expect([shown.length, files()]).toEqual([1, [wide, 'keep']]);
});

check("a dialog that Codex may have declined by itself is no answer of the owner's", async () => {
  const { env, cwd, history } = owner();
  const onElicit = () => ({ action: 'decline' });
  const { run } = await connect('older stdio', { env, cwd, onElicit, name: 'codex-mcp-client' });
  expect((await run({ command: 'touch', args: ['asked'] })).note).toContain('shuck --approve');
  expect(await history()).toEqual([]);
});

async function approving({ env, cwd }, isApproved = () => true) {
  const shown = [];
  const onElicit = ({ params }) => {
    shown.push(params.message.match(/(?<=^ {2}\| ).*/gm).join('\n'));
    return { action: 'accept', content: { approve: isApproved(shown.at(-1)) } };
  };
  return { shown, ...(await connect('older stdio', { env, cwd, onElicit })) };
}

needing('sqlite3')(
  'a statement is shown once, with all of its lines, and none of it is typed if it is declined',
  async () => {
    const user = owner({ ask: ['touch asked*', 'delete from *'], history: true });
    const { run, shown } = await approving(user, (text) => !text.startsWith('delete'));
    const statements = ['if true; then\ntouch asked \\\nasked-too\nfi', 'delete from t\nwhere a = 1;'];
    await run({
      ...SHELL,
      input: `${statements[0]}\nsqlite3 db\ncreate table t as select 1 a union select 2;\n${statements[1]}`,
    });
    expect([shown, user.files()]).toEqual([statements, ['asked', 'asked-too', 'db', 'keep']]);
    expect((await run({ command: 'sqlite3', args: ['db', 'select count(*) from t'] })).stdout).toBe('2\n');
    expect((await user.history()).map(({ line }) => line)).toEqual(expect.arrayContaining(statements));
  },
);

const piece = fc.constantFrom(' ', ' ', '\n', '\n');
const SQL_FILLERS = ['', '-- a;\n', '/* ;\n; */', "|| ''", "|| substr(';\n;', 9)", "-- '\n"];
const SHELL_FILLERS = [' ', ' \\\n', " ';\n' ", ' "\n#" ', ' $(\n:\n) '];
const among = (fillers) =>
  fc.array(fc.tuple(piece, fc.constantFrom(...fillers)), { minLength: 1, maxLength: 4 });

/** Each statement has numbers of its own, on several lines, and notes them when it runs. */
const LANGUAGES = {
  sqlite3: {
    launch: { command: 'sqlite3', input: 'create table t(a);' },
    fillers: SQL_FILLERS,
    statementOf: (parts, next) =>
      `insert into t select ${next()}${parts.map(([gap, filler]) => `${gap}${filler}${gap}|| ' ' || ${next()}`).join('')};`,
    reading: 'select * from t;',
  },
  bash: {
    launch: { ...SHELL, input: 'note() { notes+=("$(echo $*)"); }' },
    fillers: SHELL_FILLERS,
    statementOf: (parts, next) => `note ${next()}${parts.map(([, filler]) => filler + next()).join('')}`,
    reading: 'printf "%s\\n" "${notes[@]}"',
  },
};

needing('sqlite3').each(Object.keys(LANGUAGES))(
  'in %s, all that runs after an approval was in its text',
  async (name) => {
    const { launch, fillers, statementOf, reading } = LANGUAGES[name];
    const { run, shown } = await approving(owner({ ask: ['insert into t *', 'note *'] }));
    const { session_id } = await run({ ...launch, keep_open: true });
    let [number, count] = [1000, 0];
    const cuts = fc.array(fc.boolean(), { minLength: 20, maxLength: 20 });
    for (const [parts, isCut] of fc.sample(fc.tuple(among(fillers), cuts), { seed: 32, numRuns: 30 })) {
      const calls = [''];
      for (const [at, line] of statementOf(parts, () => ++number)
        .split('\n')
        .entries()) {
        calls[calls.length - 1] += `${line}\n`;
        if (count % 2 === 1 && isCut[at]) calls.push('');
      }
      const before = shown.length;
      for (const input of calls.filter(Boolean)) await run({ session_id, input });
      if (count++ % 2 === 0) expect(shown.length - before).toBe(1);
    }
    const ran = lines((await run({ session_id, input: reading })).stdout).map((line) => line.match(/\d{4}/g));
    expect(ran.flat()).toHaveLength(number - 1000);
    expect(
      ran.filter((numbers) => !shown.some((text) => numbers.every((one) => text.includes(one)))),
    ).toEqual([]);
  },
);

needing('sqlite3')(
  'a line that goes on with an approved statement is asked about, though no rule names the whole',
  async () => {
    const { run, shown } = await approving(owner({ ask: ['delete from t'] }));
    const { session_id } = await run({
      command: 'sqlite3',
      keep_open: true,
      input: 'create table t(a);\ndelete from t',
    });
    await run({ session_id, input: 'where a = 1;\n/* a note */\ndelete from t;\nselect 1;' });
    expect(shown).toEqual(['delete from t', 'delete from t\nwhere a = 1;', 'delete from t;']);
  },
);

needing('sqlite3', 'socat')('so is one for a client that shows no prompt, behind a relay', async () => {
  const { run, shown } = await approving(owner({ ask: ['select a *'] }));
  const input = 'create table t(a);\nselect a from t where a = 1\nor a > 1;\nselect 7;\n';
  expect((await run({ command: 'socat', args: ['-t', '60', '-', 'EXEC:sqlite3'], input })).stdout).toBe(
    '7\n',
  );
  expect(shown).toEqual(['select a from t where a = 1', 'select a from t where a = 1\nor a > 1;']);
});

needing('sqlite3')(
  'text that a filter passes on to a client is checked, and the reason names each match',
  async () => {
    const { json } = owner({ ask: ['drop *'] });
    const { waiting, note } = await json([
      '--shell',
      'tee log | sqlite3 db',
      '--input',
      'drop table a; drop table b;\n',
    ]);
    expect([waiting.kind, note]).toEqual(['user', expect.stringContaining('also stops "drop table b"')]);
  },
);

check('no line joins the start of a statement that was declined', async () => {
  const user = owner({ ask: ['rm -r*'] });
  const { run } = await approving(user, () => false);
  const { session_id } = await run({ ...SHELL, keep_open: true, input: 'touch notes\nrm \\' });
  await run({ session_id, input: '-r keep' });
  expect([(await run({ session_id, input: 'cat notes' })).unsent_lines, user.files()]).toEqual([
    1,
    ['keep', 'notes'],
  ]);
  await run({ session_id, keys: ['Ctrl+C'] });
  expect((await run({ session_id, input: 'echo on' })).stdout).toBe('on\n');
});

check('a launch is approved with its input, of which the request holds nothing', async () => {
  const { shuck, answer, folder } = owner({ ask: ['cat*'] });
  const statusWith = async (input) => (await shuck(['--timeout', '1', 'cat'], { input })).status;
  await statusWith('made-up\nline\n');
  const [file] = readdirSync(join(folder, 'approvals'));
  expect(readFileSync(join(folder, 'approvals', file), 'utf8')).not.toContain('made-up');
  expect(await answer('y')).toContain('run this, with 2 lines of input');
  expect([await statusWith('other\nline\n'), await statusWith('made-up\nline\n')]).toEqual([123, 0]);
});

check('a request ends when its caller types something else', async () => {
  const { shuck, answer } = owner();
  await shuck(['--name', 'sh', '--input', 'touch asked-1', 'bash', '--norc']);
  await shuck(['--session', 'sh', '--input', 'touch asked-2']);
  await shuck(['--session', 'sh', '--input', 'true']);
  expect(await answer('')).toMatch(/^Nothing waits/);
});

check("a dialog's state can be neither changed nor brought with another call", async () => {
  const { env, cwd, files } = owner();
  const { url } = await httpServer([], env);
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': { elicitation: { form: {} } },
  };
  async function post(fields, more) {
    const params = { name: 'shuck_run', arguments: fields, _meta, ...more };
    const headers = {
      ...AUTH,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': 'tools/call',
      'mcp-name': 'shuck_run',
    };
    const response = await fetch(`${url}/mcp`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    });
    return JSON.parse(/\{.*\}/.exec(await response.text())[0]).result;
  }
  const call = { command: 'touch', args: ['asked'], cwd };
  const { requestState } = await post(call);
  const inputResponses = { approval: { action: 'accept', content: { approve: true } } };
  const changed = requestState.replace(/(?<=^v1\..{20})./, (sign) => (sign === 'A' ? 'B' : 'A'));
  const refused = [
    await post(call, { inputResponses, requestState: changed }),
    await post({ ...call, input: 'y' }, { inputResponses, requestState }),
  ];
  expect([refused.map(({ isError }) => isError), files()]).toEqual([[true, true], ['keep']]);
  await post({ cwd, args: ['asked'], command: 'touch' }, { inputResponses, requestState });
  expect(files()).toEqual(['asked', 'keep']);
});

check('progress only rises, also across a dialog', async () => {
  const { call } = await approving(owner());
  const values = [];
  await call(
    { ...SHELL, input: 'sleep 2.2\ntouch asked; sleep 2.2' },
    { onprogress: ({ progress }) => values.push(progress) },
  );
  expect([values.length > 1, values]).toEqual([true, values.map((_, at) => at + 1)]);
});

check('a line that comes again, as keys or recalled, is asked about again', async () => {
  const { run, shown } = await approving(owner());
  const { stdout } = await run({ ...SHELL, keys: ['touch asked; echo ran', 'Enter', 'Up', 'Enter'] });
  expect([shown, stdout.match(/ran$/gm).length]).toEqual([Array(2).fill('touch asked; echo ran'), 2]);
});

check('a call goes on after a dialog as though there had been none', async () => {
  const { run } = await approving(owner());
  const ask = 'read -p "Continue? " a';
  expect(await run({ ...SHELL, input: 'seq 3\ntouch asked\nseq 4 5', from_line: -3 })).toMatchObject({
    stdout: '3:3\n4:4\n5:5\n',
  });
  expect(
    await run({ ...SHELL, input: 'echo ready\ntouch asked', wait_for: 'ready', name: 'sh' }),
  ).toMatchObject({ timed_out: false });
  expect(
    await run({ ...SHELL, input: `${ask}\ntouch asked\n${ask}`, answers: { continue: 'y' } }),
  ).toMatchObject({ waiting: { kind: 'question' } });
});

check('no line of a text runs twice after a dialog', async () => {
  const user = owner();
  const { run } = await approving(user);
  await run({ ...SHELL, keys: ['text:echo once >>log\r\ntouch asked\r\necho after >>log\r\n'] });
  expect([readFileSync(join(user.cwd, 'log'), 'utf8'), user.files()]).toEqual([
    'once\nafter\n',
    ['asked', 'keep', 'log'],
  ]);
});

check('the agent cannot approve, from a terminal or from a pipe', async () => {
  const { shuck, files } = owner();
  await shuck(['touch', 'asked']);
  const approve = [process.execPath, BIN, '--approve'];
  expect(
    await Promise.all([
      shuck(['--input', 'y', ...approve]),
      shuck(['--input', 'y', 'env', '-u', 'SHUCK_TERMINAL', ...approve]),
      shuck(['--approve'], { input: 'y\n' }),
    ]),
  ).toMatchObject([{ status: 126 }, { status: 126 }, { status: 125 }]);
  expect([(await shuck(['--timeout', '1', 'touch', 'asked'])).status, files()]).toEqual([123, ['keep']]);
});

needing('python3', 'redis-server')('an approval given on one replica counts on another, once', async () => {
  const { url } = await redisOnPort();
  const users = [owner(), owner()];
  const [a, b] = await Promise.all(
    users.map(async ({ env }) =>
      connect('current /mcp', await httpServer([], { ...env, SHUCK_REDIS_URL: url })),
    ),
  );
  const { cwd, files } = users[0];
  const launch = { command: 'touch', args: ['asked-launch'], cwd, timeout_secs: 1 };
  expect(await a.run({ ...SHELL, cwd, name: 'sh', input: 'touch asked-line' })).toMatchObject(ASKS);
  expect(await a.run(launch)).toMatchObject(ASKS);
  await users[1].answer('yy');
  expect((await b.run({ session_id: 'sh', input: 'touch asked-line' })).last_exit_code).toBe(0);
  expect([(await a.run(launch)).exit_code, (await b.run(launch)).exit_code]).toEqual([0, null]);
  expect(files()).toEqual(['asked-launch', 'asked-line', 'keep']);
});
