// @module-tag long
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { bash, hostOf, httpServer, userHome } from '../../../test/support/binary.js';
import { webPage } from '../../../test/support/page.js';
import { freePort, scratch } from '../../../test/support/system.js';
import { agent, isInSight, onEachDevice, SHELL, until } from './helpers.js';

const rowsOf = (page) =>
  page
    .locator('#terminals a')
    .evaluateAll((rows) =>
      rows.map(({ children: [name, state] }) => `${name.textContent}: ${state.textContent}`),
    );

function pause(pid) {
  process.kill(pid, 'SIGSTOP');
  let isPaused = true;
  const wake = () => {
    if (isPaused) process.kill(pid, 'SIGCONT');
    isPaused = false;
  };
  onTestFinished(wake);
  return wake;
}

onEachDevice(({ browse, open, test }) => {
  test('with the server silent or gone no row claims a state, and the right token is not called wrong', async () => {
    const PORT = String(await freePort());
    const { server, run } = await agent([], { PORT });
    await run({ ...SHELL, name: 'sh' });
    const [{ page, shows }, late] = [await open(server, '#list'), await browse(server.url)];
    await late.signIn('wrong');
    await late.shows('That is not the token');
    await until(() => rowsOf(page)).toEqual(['sh: Ready']);
    server.child.kill('SIGSTOP');
    onTestFinished(() => server.child.kill('SIGKILL'));
    await shows('The server cannot be reached');
    expect(await rowsOf(page)).toEqual(['sh: Unknown']);
    server.child.kill('SIGKILL');
    await late.signIn();
    await late.shows('The server cannot be reached');
    await httpServer([], { PORT });
    await late.shows('No terminal is open');
    await until(() => rowsOf(page)).toEqual(['sh: Lost']);
  });

  test('with the host stopped the page says so, and a good link works once it is back', async () => {
    const user = userHome();
    await user.shuck(['--name', 'sh', 'bash', '--norc']);
    const pid = await hostOf(user.shuck, 'sh');
    const { user_url } = JSON.parse(
      (await user.shuck(['--json', '--session', 'sh', '--ask-user', 'Look'])).stdout,
    );
    const { link } = await webPage(user);
    const early = await browse(link);
    await early.go('#list');
    await until(() => rowsOf(early.page)).toEqual(['sh: Needs you']);
    const wake = pause(pid);
    const [late, linked] = await Promise.all([browse(link), browse(user_url)]);
    await until(() => rowsOf(early.page)).toEqual(['sh: Unknown']);
    await early.shows('has not answered');
    await late.shows('It is not known which terminals are open');
    await late.shows('Out of date');
    await linked.shows('The link cannot be checked now');
    wake();
    await linked.shows('The agent asks for you');
    await until(() => rowsOf(early.page)).toEqual(['sh: Needs you']);
  });

  test('a link keeps to its terminal, and adds to a token without replacing it', async () => {
    const { server, run, linkTo } = await agent();
    await run({ ...SHELL, name: 'Other' });
    const { session_id } = await run(bash('read -p "Unnamed? "', { keep_open: true }));
    const link = await linkTo(session_id, 'Only this');
    const guest = await browse(link.slice(0, -5));
    await guest.shows('This link is cut off');
    await guest.go(`${link}).`);
    await guest.shows('Only this');
    await guest.go('#terminal=Other');
    await guest.shows('This link opens only the terminal bash');
    await guest.shows('Only this');
    const owner = await open(server, '#terminal=oTHER');
    await owner.page.getByRole('heading', { name: 'Other' }).waitFor();
    await owner.go(link);
    await owner.shows('The agent asks for you');
    await owner.page.reload();
    await until(() => rowsOf(owner.page)).toEqual([
      `bash ${session_id.slice(0, 4)}: Needs you`,
      'Other: Ready',
    ]);
  });

  test('terminals that have ended stay in the list, and one that was closed has no status', async () => {
    const { server, run } = await agent();
    await run(bash('read -p "Go? "; exit 4', { name: 'job' }));
    await run(bash('trap "" HUP TERM; read -p "Stay? "', { name: 'stubborn' }));
    const { page, shows } = await open(server, '#terminal=stubborn');
    await shows('The agent has control');
    await run({ session_id: 'job', input: 'y' });
    await run({ session_id: 'stubborn', keep_open: false });
    await shows('This terminal has been closed.');
    await run({ ...SHELL, name: 'sh' });
    await run({ session_id: 'sh', keep_open: false });
    await until(() => rowsOf(page)).toEqual(['sh: Closed', 'stubborn: Closed', 'job: Exited 4']);
  });

  test('a server that has got a token says so, and a URL in a question stays whole', async () => {
    const first = await httpServer([], { SHUCK_TOKEN: '' });
    const { shows, signIn, go } = await browse(first.url);
    await shows('This server has no token');
    first.child.kill();
    await first.child.exited;
    const { run } = await agent([], { PORT: new URL(first.url).port });
    await shows('Enter the token');
    await run(bash('read -p "Push to https://git.example/team/shop/main.git? "', { name: 'push' }));
    await signIn();
    await go('#list');
    await shows('Push to https://git.example/team/shop/main.git?');
  });

  test('recordings past the newest 200 are counted, and can be listed', async () => {
    const folder = scratch();
    for (let at = 100; at < 305; at++) writeFileSync(join(folder, `20260101T000000Z-job${at}-a.cast`), '');
    const { shows, press } = await open((await agent(['--record', folder])).server, '#list');
    await shows('This leaves out 5 older recordings.');
    await press('Show older');
    await shows('job100');
  });

  test('a request for a person ends when its prompt gives up, and the agent is told', async () => {
    const cwd = scratch();
    const { server, run, linkTo } = await agent();
    const input = `bash -c '(until [ -e go ]; do sleep .05; done; kill $$) & read -p "Code: "'`;
    await run({ ...SHELL, name: 'sh', cwd, input });
    await linkTo('sh');
    const { page } = await open(server, '#list');
    await until(() => rowsOf(page)).toEqual(['sh: Needs you']);
    const waiting = run({ session_id: 'sh' });
    writeFileSync(join(cwd, 'go'), '');
    await until(() => rowsOf(page)).toEqual(['sh: Ready']);
    expect([await page.title(), await waiting]).toMatchObject([
      'shuck',
      { waiting: { kind: 'prompt' }, note: expect.stringContaining('before any person typed') },
    ]);
  });

  test("a recording is replayed with who typed what, and a missing one shows no other's clock", async () => {
    const { server, run } = await agent(['--record', scratch()]);
    await run(bash('read -p "Name? " n; echo "hello $n"', { input: 'ada' }));
    const { page, shows, lacks, hit, go } = await open(server);
    await hit(page.getByRole('link', { name: /bash/ }));
    await shows('hello ada');
    await shows(/agent +ada⏎/);
    await go('#recording=none.cast');
    await shows('There is no recording "none.cast"');
    await lacks('0:00');
  });

  test('a long list moves only while it is not in use, and has a filter, arrow keys and one stop for Tab', async () => {
    const { server, run, linkTo } = await agent();
    const names = Array.from({ length: 29 }, (_, at) => `cat-${at}`);
    await Promise.all(names.map((name) => run({ command: 'cat', name })));
    const question = 'Remove /srv/a/very/long/path/that/goes/on/and/on/and/on/old.db?';
    await run({
      command: '/usr/bin/../bin/../bin/../bin/../bin/bash',
      args: ['-c', `read -p '${question} '`],
      name: 'rm',
    });
    const { page, shows } = await open(server, '#list');
    await until(() => isInSight(page, 'Remove …/old.db?', '#lists')).toBe(true);
    const places = () =>
      page
        .locator('#terminals a')
        .evaluateAll((rows) => rows.map(({ hash, offsetTop }) => [hash, offsetTop]));
    const before = await places();
    await page.locator('#lists').evaluate((lists) => {
      globalThis.moving = setInterval(() => lists.dispatchEvent(new PointerEvent('pointermove')), 20);
      lists.dispatchEvent(new PointerEvent('pointermove'));
    });
    await linkTo('cat-20');
    await run({ session_id: 'rm', input: 'n' });
    await shows('1 needs you');
    await shows('Exited 0');
    expect(await places()).toEqual(before);
    await page.evaluate(() => clearInterval(globalThis.moving));
    await run({ command: 'cat', name: 'new' });
    await until(async () => (await rowsOf(page)).filter((_, at) => at === 0 || at > 28)).toEqual([
      'cat-20: Needs you',
      'new: Ready',
      'rm: Exited 0',
    ]);
    await page.getByLabel('Filter the list').fill('cat-2');
    await until(async () => (await rowsOf(page))[0]).toBe('cat-2: Ready');
    expect(await page.locator('#lists a[tabindex="0"]').count()).toBe(1);
    await page.getByLabel('Filter the list').fill(' CAT-1');
    await until(async () => (await rowsOf(page)).length).toBe(11);
    const third = (await rowsOf(page))[2].split(':')[0];
    for (const key of ['ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowUp', 'Enter'])
      await page.keyboard.press(key);
    await page.getByRole('heading', { name: third, exact: true }).waitFor();
  });
});
