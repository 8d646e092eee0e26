import { expect, test as plainTest } from 'vitest';
import { BIN, bash, connect, TOKEN } from '../../../test/support/binary.js';
import { owner } from '../../../test/support/owner.js';
import { visit } from '../../../test/support/page.js';
import { accessToken } from '../../../test/support/sign-in.js';
import { scratch } from '../../../test/support/system.js';
import { agent, onEachDevice, SHELL, until } from './helpers.js';

onEachDevice(({ browse, open, test }) => {
  test('the owner approves and declines on the page, and finds both in the history', async () => {
    const { env, cwd, files } = owner();
    const { server, run, linkTo } = await agent([], env);
    const line = "touch 'asked-\u202e<b>x'";
    await run({ ...SHELL, name: 'sh', cwd, input: line });
    const { page, shows, press, go } = await open(server, '#terminal=sh');
    await shows("touch 'asked-<U+202E><b>x'");
    await shows(`Place: ${cwd}`);
    const waiting = run({ session_id: 'sh', input: line });
    await press('Approve');
    await waiting;
    await run({ command: 'touch', args: ['asked-too'], cwd });
    await go('#approvals');
    await shows('An agent wants to run this');
    const guest = await browse(await linkTo('sh'));
    await guest.shows('Please look');
    expect(await guest.page.content()).not.toContain('asked-too');
    await press('Decline');
    await shows('Nothing waits for an approval.');
    expect(files()).toEqual(['asked-\u202e<b>x', 'keep']);
    await go('#history');
    await page.getByLabel('Filter the history').fill('ASKED');
    await until(() => page.locator('#history-list li').allInnerTexts()).toEqual([
      expect.stringMatching(/^touch asked-too\nDeclined/),
      expect.stringMatching(/^touch 'asked-<U\+202E><b>x'\nExit 0\n.*approved/),
    ]);
  });

  test('an approval can be taken back, a card goes when its agent moves on, and the history shows the failures', async () => {
    const { env, cwd, files } = owner();
    const { server, run } = await agent([], env);
    await run({ ...SHELL, name: 'sh', cwd, input: 'false\ntouch asked' });
    const { page, shows, press, go } = await open(server, '#approvals');
    await press('Approve');
    await shows('It has not run yet.');
    await press('Take back');
    await shows('An agent wants to');
    await run({ session_id: 'sh', input: 'touch asked', timeout_secs: 1 });
    await run({ session_id: 'sh', input: 'true' });
    await shows('Nothing waits for an approval.');
    await go('#history');
    await press('Failures');
    await until(() => page.locator('#history-list code').allInnerTexts()).toEqual(['false']);
    expect(files()).toEqual(['keep']);
  });

  test('the owner lists the sign-ins, and ends one', async () => {
    const { server } = await agent(['--oauth'], { SHUCK_HOME: scratch() });
    const token = await accessToken(server);
    const { shows, press } = await open(server, '#sign-ins');
    await press('End the sign-in of Chat');
    await shows('No connector is signed in.');
    await expect(connect('current /mcp', { ...server, token })).rejects.toThrow();
  });

  test('a page with no terminal opens on the approval that waits', async () => {
    const { env, cwd } = owner();
    const { server, run } = await agent([], env);
    await run({ command: 'touch', args: ['asked'], cwd });
    await (await open(server, '')).shows('An agent wants to run this');
  });

  test('a notification comes for a terminal that needs the person, and goes when it no longer does', async () => {
    const { server, run, linkTo } = await agent();
    await run(bash('read -p "Code: "', { name: 'login' }));
    const { page, shows } = await open(server, '#list', { permissions: ['notifications'] });
    await shows('Notifying');
    const notifications = () =>
      page.evaluate(async () => {
        const registration = await navigator.serviceWorker.getRegistration();
        // Without the worker's lock, reading would make Chromium forget one that is being shown.
        const shown = await navigator.locks.request(
          'notifications',
          () => registration?.getNotifications() ?? [],
        );
        return shown.map(({ title, body, data }) => [title, body, data.address]);
      });
    await linkTo('login', 'Please enter the code');
    await until(notifications).toEqual([['login needs you', 'Please enter the code', '#terminal=login']]);
    await run({ session_id: 'login', input: '1' });
    await until(notifications).toEqual([]);
  });
});

plainTest(
  'a link, and a page that the agent has started, get neither approvals nor the history',
  async () => {
    const { env, cwd, files } = owner();
    const { server, run, linkTo } = await agent([], env);
    await run({ ...SHELL, name: 'sh' });
    await run({ command: 'touch', args: ['asked'], cwd });
    const { matched } = await run({
      command: process.execPath,
      args: [BIN, '--web'],
      name: 'web',
      until: 'match:http\\S+=\\S{32}',
    });
    const [{ id }] = (await (await visit(`${server.url}/#key=${TOKEN}`)).next('approvals')).oldest;
    for (const link of [await linkTo('sh'), matched]) {
      const page = await visit(link);
      page.send({ type: 'query', number: 1, name: 'answer', given: { id, isApproved: true } });
      page.send({ type: 'query', number: 2, name: 'history', given: { filter: '' } });
      await until(() => page.messages.filter(({ failure }) => /Only the owner/.test(failure)).length).toBe(2);
      expect(JSON.stringify(page.messages)).not.toContain('touch');
    }
    await run({ command: 'touch', args: ['asked'], cwd, timeout_secs: 1 });
    expect(files()).toEqual(['keep']);
  },
);
