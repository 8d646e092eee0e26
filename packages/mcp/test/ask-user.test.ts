import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  bash,
  connect,
  httpServer,
  sharedHttpServer,
  TOKEN,
  userHome,
} from '../../../test/support/binary.js';
import { visit } from '../../../test/support/page.js';
import { needing } from '../../../test/support/programs.js';
import { eventually, scratch } from '../../../test/support/system.js';

const LOGIN = bash('read -sp "Password: " p; echo; echo "${#p} $p"', { keep_open: true });
const sharedServer = sharedHttpServer();
const placeFor = async (kind) => (kind.includes('stdio') ? userHome() : await sharedServer());

/** An address with no key in it is opened with the token. */
async function typePassword(link) {
  const [, terminal] = /#terminal=(.*)/.exec(link) ?? [];
  const page = await visit(terminal ? link.replace(/#.*/, `#key=${TOKEN}`) : link);
  await page.watch(terminal ?? (await page.next('list')).terminals[0].sessionId);
  page.send({ type: 'act', action: { type: 'password', text: 'hunter22' } });
}

test.each(['current stdio', 'older stdio', 'current /mcp', 'older /sse'])(
  'the %s client shows the link itself, and the call waits for the person',
  async (kind) => {
    const asked = [];
    const onElicit = ({ params }) => {
      asked.push(params);
      typePassword(params.url);
      return { action: 'accept' };
    };
    const { run } = await connect(kind, { ...(await placeFor(kind)), onElicit });
    const { session_id } = await run(LOGIN);
    expect(await run({ session_id, ask_user: 'Please log in' })).toMatchObject({
      stdout: '\n8 [hidden]\n',
      exit_code: 0,
    });
    expect(asked).toMatchObject([{ mode: 'url', message: 'Please log in' }]);
    // Where there is a sign-in, the elicited address opens nothing by itself.
    expect(asked[0].url.includes('key=')).toBe(kind.includes('stdio'));
  },
);

const failing = () => {
  throw new Error('This client has no way to show it');
};

test('an older client that fails at its dialog gets the link in the same call', async () => {
  const { run } = await connect('older stdio', { ...userHome(), onElicit: failing });
  const { session_id } = await run(LOGIN);
  expect((await run({ session_id, ask_user: 'Please', timeout_secs: 600 })).user_url).toContain('#key=');
});

test.each([{ ask_user: 'Please' }, {}])(
  'a current client that has failed at its dialog gets the link with %j next',
  async (next) => {
    const { run } = await connect('current stdio', { ...userHome(), onElicit: failing });
    const { session_id } = await run(LOGIN);
    await expect(run({ session_id, ask_user: 'Please' })).rejects.toThrow();
    expect((await run({ session_id, ...next, timeout_secs: 600 })).user_url).toContain('#key=');
  },
);

test('a user who declines is not waited for', async () => {
  const { run } = await connect('current stdio', { ...userHome(), onElicit: () => ({ action: 'decline' }) });
  const { session_id } = await run(LOGIN);
  expect(await run({ session_id, ask_user: 'Please', timeout_secs: 600 })).toMatchObject({
    waiting: { kind: 'user' },
    user_url: expect.any(String),
  });
});

test.each(['current stdio', 'older /mcp'])(
  'the %s client that cannot gets a plain link, which opens its own terminal alone',
  async (kind) => {
    const { run } = await connect(kind, await placeFor(kind));
    await run({ command: 'cat', name: 'other' });
    const { session_id } = await run(LOGIN);
    const { user_url, note } = await run({ session_id, ask_user: 'Please log in' });
    expect(note).toContain(user_url);
    expect((await run({ session_id, timeout_secs: 1 })).waiting).toEqual({
      kind: 'user',
      prompt: 'Password:',
    });
    const page = await visit(user_url);
    expect((await page.next('list')).terminals).toMatchObject([
      { sessionId: session_id, reason: 'Please log in' },
    ]);
    for (const message of [
      { type: 'watch', id: 'other' },
      { type: 'act', action: { type: 'keys', text: 'x\r' } },
      { type: 'close', id: 'other' },
    ])
      page.send(message);
    await eventually(() => page.messages.filter(({ type }) => type === 'problem').length === 2);
    expect(await run({ session_id: 'other' })).toMatchObject({ stdout: '', session_id: 'other' });
    await typePassword(user_url);
    expect((await run({ session_id })).stdout).toBe('\n8 [hidden]\n');
    expect((await (await visit(user_url)).next('refused')).type).toBe('refused');
  },
);

test('a link whose page has stalled cannot type in a later terminal of the same name', async () => {
  const { run } = await connect('current /mcp', await sharedServer());
  await run({ command: 'sh', name: 'a' });
  const page = await visit((await run({ session_id: 'a', ask_user: 'Look' })).user_url);
  await page.watch('a');
  await run({ session_id: 'a', input: 'seq 50000', keep_open: false });
  await run({ command: 'sh', name: 'a' });
  page.send({ type: 'act', action: { type: 'keys', text: 'echo stranger\r' } });
  await page.next('problem');
  expect((await run({ session_id: 'a' })).stdout).toBe('');
});

test('a paste at a password prompt gives its first line, and the rest is refused', async () => {
  const { run } = await connect('current /mcp', await sharedServer());
  const { session_id } = await run(LOGIN);
  const page = await visit((await run({ session_id, ask_user: 'Log in' })).user_url);
  await page.watch(session_id);
  page.send({ type: 'act', action: { type: 'keys', text: 'hunter22\r'.repeat(20_000) } });
  expect((await page.next('problem')).message).toMatch(/one line/);
  expect((await run({ session_id })).stdout).toBe('\n8 [hidden]\n');
});

needing('whiptail')("a person's password in a full-screen box is a secret too", async () => {
  const casts = scratch();
  const { run } = await connect('current /mcp', await httpServer(['--record', casts]));
  await run(
    bash('p=$(whiptail --passwordbox "Your password" 8 40 3>&1 1>&2 2>&3); echo "${#p} $p"', { name: 'a' }),
  );
  const page = await visit((await run({ session_id: 'a', ask_user: 'Log in' })).user_url);
  await page.watch('a');
  for (const text of 'zyxxyz42\r') page.send({ type: 'act', action: { type: 'keys', text } });
  await page.next('gone');
  expect((await run({ session_id: 'a' })).stdout).toMatch(/8 \[hidden\]\n$/);
  expect(readFileSync(join(casts, readdirSync(casts)[0]), 'utf8')).not.toMatch(/zyx|"i","[zyx]/);
});

/** A terminal in which a person has typed these keys, and has handed back. */
async function leftByPerson(command, args, ...texts) {
  const { run } = await connect('current /mcp', await sharedServer());
  const { session_id } = await run({ command, args, keep_open: true });
  const page = await visit((await run({ session_id, ask_user: 'Look' })).user_url);
  await page.watch(session_id);
  for (const text of texts) page.send({ type: 'act', action: { type: 'keys', text } });
  page.send({ type: 'act', action: { type: 'hand-back' } });
  await run({ session_id });
  return (more) => run({ session_id, ...more });
}

test.each([
  ['half a line', ['echo ', 'half'], 'Ctrl+U'],
  ['an unfinished statement', ['echo rest \\', '\r'], 'Ctrl+C'],
])("the agent's line does not join %s that a person has left", async (_, texts, key) => {
  const on = await leftByPerson('bash', ['--norc'], ...texts);
  for (let tries = 0; tries < 2; tries++)
    expect(await on({ input: 'echo mine' })).toMatchObject({
      unsent_lines: 1,
      note: expect.stringContaining(key),
    });
  await on({ keys: [key] });
  expect((await on({ input: 'echo mine' })).stdout).toBe('mine\n');
});

needing('sqlite3')('a call that closes the terminal may commit what a person has begun', async () => {
  const on = await leftByPerson('sqlite3', [], 'begin;', '\r');
  const { exit_code, note } = await on({ input: 'commit;', keep_open: false });
  expect([exit_code, note]).toEqual([0, undefined]);
});

needing('sqlite3')("a person's open transaction holds the agent's line once", async () => {
  const on = await leftByPerson('sqlite3', [], 'begin;', '\r');
  expect(await on({ input: 'select 7;' })).toMatchObject({
    unsent_lines: 1,
    note: expect.stringContaining('left a transaction open'),
  });
  expect((await on({ input: 'select 7;' })).stdout).toBe('7\n');
});
