import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { connect, httpServer, TOKEN, userHome } from '../../../test/support/binary.js';
import { sharedBrowser, visit, webPage } from '../../../test/support/page.js';
import { needing } from '../../../test/support/programs.js';
import { sshd } from '../../../test/support/services.js';
import { eventually, scratch } from '../../../test/support/system.js';

const inBrowser = needing('chromium');
const browse = sharedBrowser();

inBrowser('a person watches, takes over, hands back and closes, and a reload loses nothing', async () => {
  const user = userHome();
  const { page, shows, press } = await browse((await webPage(user)).link);
  await shows('No terminal is open');
  expect(page.url()).not.toContain('key');
  await user.shuck(['--name', 'sh', '--input', 'echo earlier-$((6*7))', 'bash', '--norc']);
  await shows('earlier-42');
  await shows('The agent has control');
  await press('Take over');
  await shows('You have control');
  await page.keyboard.type('echo typed-$((1+1))\n');
  await shows('typed-2');
  expect(await user.shuck(['--session', 'sh', '--input', 'true'])).toMatchObject({
    status: 123,
    stdout: expect.stringContaining('typed-2'),
  });
  await page.keyboard.press('Control+]');
  await page.keyboard.press('Enter');
  await shows('The agent has control');
  await page.reload();
  await user.shuck(['--session', 'sh', '--input', 'echo later-$((3))']);
  await shows('later-3');
  await press('Close');
  await press('Close it');
  await shows('This terminal has been closed.');
  expect((await user.shuck(['--list'])).stdout).toBe('No terminal is open.\n');
});

needing('chromium', 'sshd')(
  "an ssh passphrase typed on a phone's page lets the agent go on, and is found nowhere",
  async () => {
    const PASSPHRASE = 'correct horse 42';
    const [casts, TMPDIR] = [scratch(), scratch()];
    const server = await httpServer(['--record', casts, '--log-args'], { TMPDIR });
    const { call } = await connect('older /mcp', server);
    const results = [
      await call({
        command: 'ssh',
        args: ['-o', 'StrictHostKeyChecking=no', ...(await sshd(PASSPHRASE))],
        name: 'remote',
      }),
    ];
    results.push(await call({ session_id: 'remote', ask_user: 'Please unlock the key' }));
    const { page, shows } = await browse(results[1].structuredContent.user_url, {
      viewport: { width: 375, height: 667 },
    });
    await shows('Please unlock the key');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    await page.getByLabel(/Enter passphrase/).fill(PASSPHRASE);
    await page.keyboard.press('Enter');
    results.push(
      await call({ session_id: 'remote' }),
      await call({ session_id: 'remote', input: 'echo in-$((6*7))', grep: 'in-' }),
    );
    expect(results[3].structuredContent.stdout).toBe('1:in-42\n');
    await shows('in-42');
    const files = [casts, TMPDIR]
      .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
      .filter((path) => /\.(cast|txt)$/.test(path));
    expect(files).toHaveLength(2);
    expect(
      JSON.stringify([
        results,
        server.log,
        await page.content(),
        files.map((path) => readFileSync(path, 'utf8')),
      ]),
    ).not.toContain('horse');
  },
);

inBrowser(
  'an HTTP server asks for the token, lists those that need a person first, and keeps all text as text',
  async () => {
    const server = await httpServer();
    const { run } = await connect('current /mcp', server);
    const markup = '<img src=x onerror=alert(1)>';
    await run({ command: 'cat', name: 'a-idle' });
    await run({ command: 'cat', keep_open: true });
    await run({
      command: 'bash',
      args: ['-c', `printf '\\033]0;${markup}\\a'; read -p '${markup}? '`],
      name: 'b-asks',
    });
    await run({ session_id: 'b-asks', ask_user: markup });
    const { page, shows } = await browse(server.url);
    for (const [token, then] of [
      ['wrong', 'That is not the token'],
      [` ${TOKEN} `, 'The agent asks for you'],
    ]) {
      await page.getByLabel('Token').fill(token);
      await page.keyboard.press('Enter');
      await shows(then);
    }
    expect(await page.locator('#terminals .name').allTextContents()).toEqual(['b-asks', 'a-idle']);
    expect([
      await page.locator('img').count(),
      await page.locator('#reason').textContent(),
      await page.title(),
    ]).toEqual([0, markup, '(1) shuck']);
    await run({ session_id: 'b-asks', input: 'y' });
    await shows('The program has ended, with status 0.');
  },
);

test('the socket needs the key, and its own Host and Origin', async () => {
  const user = userHome();
  await user.shuck(['--name', 'a', 'cat']);
  const { link } = await webPage(user);
  const { origin } = new URL(link);
  for (const headers of [
    { origin: 'http://other.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: '' },
    { host: 'other.example', origin: 'http://other.example' },
  ])
    await expect(visit(link, headers)).rejects.toThrow('403');
  const stranger = await visit(`${origin}/#key=guess`);
  stranger.send({ type: 'watch', id: 'a' });
  await eventually(() => stranger.socket.readyState === stranger.socket.CLOSED);
  expect(new Set(stranger.messages.map(({ type }) => type))).toEqual(new Set(['refused']));
  const { headers } = await fetch(origin);
  expect([headers.get('content-security-policy'), headers.get('referrer-policy')]).toEqual([
    expect.stringContaining("default-src 'none'; script-src 'self';"),
    'no-referrer',
  ]);
  expect(
    await new Promise((done) =>
      request(origin, { headers: { host: 'other.example' } }, ({ statusCode }) => done(statusCode)).end(),
    ),
  ).toBe(403);
});

test('a stalled viewer is sent little, holds nothing back, and then gets the screen as it is', async () => {
  const user = userHome();
  await user.shuck(['--name', 'sh', 'bash', '--norc']);
  const page = await visit((await webPage(user)).link);
  await page.watch('sh');
  expect(
    (await user.shuck(['--session', 'sh', '--input', 'seq 3000000; echo the-$((0))-end'])).stdout,
  ).toMatch(/3000000\nthe-0-end\n$/);
  expect(JSON.stringify(page.messages).length).toBeLessThan(2_000_000);
  await eventually(
    () => page.send({ type: 'taken' }) ?? JSON.stringify(page.messages.slice(-9)).includes('the-0-end'),
  );
});

test('silent sockets keep nobody out, and a frame that is no message gets a plain answer', async () => {
  const { link } = await webPage(userHome());
  const { origin } = new URL(link);
  const silent = Array.from({ length: 300 }, () =>
    new WebSocket(`${origin.replace('http', 'ws')}/socket`, { headers: { origin } }).on('error', () => {}),
  );
  await Promise.all(silent.map((socket) => once(socket, 'open')));
  const page = await visit(link);
  await page.next('welcome');
  page.send(null);
  expect((await page.next('problem')).message).toMatch(/^The page sent something/);
  for (const socket of silent) socket.terminate();
});
