import { join } from 'node:path';
import { expect } from 'vitest';
import { bash } from '../../../test/support/binary.js';
import { owner } from '../../../test/support/owner.js';
import { needing } from '../../../test/support/programs.js';
import { accessToken } from '../../../test/support/sign-in.js';
import { scratch } from '../../../test/support/system.js';
import { agent, onEachDevice, SHELL } from './helpers.js';

const LEAST_TARGET_PX = 44;
/** The schemes differ only in their colours. */
const OPTIONS = { light: {}, dark: { runOnly: ['color-contrast'] } };

onEachDevice(({ device, isPhone, browse, open }) => {
  async function check({ page, shows, faults: faultsOf }, state, text) {
    await shows(text);
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      const { smallest, ...faults } = await faultsOf(OPTIONS[colorScheme]);
      if (process.env.SCREENSHOTS)
        await page.screenshot({
          path: join(process.env.SCREENSHOTS, `${device}-${state}-${colorScheme}.png`),
        });
      expect.soft({ state, ...faults }).toEqual({ state, serious: [], sideways: [] });
      if (isPhone) expect.soft(smallest, state).toBeGreaterThanOrEqual(LEAST_TARGET_PX);
    }
  }

  needing('chromium')('the states before a terminal is shown', async () => {
    const { server } = await agent();
    const tab = await browse(server.url);
    await check(tab, 'login', 'Enter the token');
    await tab.go('#key=cut');
    await check(tab, 'cut-link', 'This link is cut off');
    await tab.go(`#key=${'a'.repeat(32)}`);
    await check(tab, 'dead-link', 'This link no longer works');
    await tab.signIn('wrong');
    await check(tab, 'wrong-token', 'That is not the token');
    await tab.signIn();
    await check(tab, 'empty', 'as soon as an agent opens it with a name');
    await tab.go('#terminal=none');
    await check(tab, 'missing', 'No terminal has that name');
    await tab.go('#recording=none.cast');
    await check(tab, 'no-recording', 'cannot be played');
  });

  needing('chromium')('the states of a shell', async () => {
    const { server, run } = await agent();
    const build = 'for n in $(seq 2000); do echo "compiling module $n"; done';
    await run({ ...SHELL, name: 'build', input: `${build}\nls /no/such/folder\necho all done` });
    const tab = await open(server, '#terminal=build');
    await check(tab, 'screen', 'all done');
    await tab.tab('Commands');
    await check(tab, 'commands', 'Exit 2');
    await tab.tab('Scrollback');
    await tab.page.getByLabel('Search the output').fill('module 199');
    await check(tab, 'search', '11 of 11');
    await tab.press('Take over');
    await check(tab, 'taken-over', 'You have control');
    await tab.press('Close');
    await check(tab, 'close', 'Close build?');
    await tab.press('Close it');
    await tab.shows('This terminal has been closed.');
    await tab.page.reload();
    await check(tab, 'ended', 'No such file');
  });

  needing('chromium')('a wide screen, and one that is paused', async () => {
    const { server, run } = await agent();
    await run({ ...SHELL, name: 'wide', input: `seq -f 'row %.0f ${'of a wide table | '.repeat(10)}' 80` });
    const tab = await open(server, '#terminal=wide');
    await check(tab, 'wide', 'row 80');
    await tab.page.locator('#screen').dblclick();
    await run({ session_id: 'wide', input: 'echo more' });
    await check(tab, 'paused', 'Paused while');
  });

  needing('chromium', 'whiptail')('the states in which a person is needed', async () => {
    const { server, run, linkTo } = await agent();
    const key = '/home/deploy/.ssh/keys/production/europe/id_ed25519';
    await run(bash(`read -sp "Enter passphrase for key '${key}': "`, { name: 'remote' }));
    await run(bash('whiptail --inputbox "Verification code" 8 40', { name: 'box' }));
    await run(bash('echo 3 tests failed; exit 1', { name: 'tests' }));
    await run(bash('read -p "Overwrite config.json? [y/N] "', { name: 'init' }));
    for (const name of ['cache', 'db']) await run({ ...SHELL, name });
    await linkTo('remote', 'Please unlock the key');
    await check(
      await browse(await linkTo('box', 'Please enter the code from your app')),
      'link',
      'Verification code',
    );
    const tab = await open(server, '#list');
    await check(tab, 'list', 'Exited 1');
    await tab.go('#terminal=remote');
    await check(tab, 'password', 'the agent is not shown it');
    server.child.kill('SIGKILL');
    await check(tab, 'away', 'The server cannot be reached');
  });

  needing('chromium')("the owner's states, and a recording", async () => {
    const { env, cwd } = owner();
    const { server, run } = await agent(['--record', scratch(), '--oauth'], env);
    await accessToken(server);
    await run({ ...SHELL, name: 'sh', cwd, input: 'ls\nfalse\nrm -rf keep' });
    await run({ session_id: 'sh', input: 'touch asked' });
    const tab = await open(server, '#terminal=sh');
    await check(tab, 'own-approval', 'An agent wants to');
    await tab.go('#approvals');
    await check(tab, 'approvals', 'An agent wants to');
    await tab.press('Approve');
    await check(tab, 'approved', 'It has not run yet');
    await tab.go('#sign-ins');
    await check(tab, 'sign-ins', 'Signed in');
    await tab.go('#history');
    await check(tab, 'history', 'Denied');
    await tab.go('#list');
    await tab.hit(tab.page.locator('#recordings a'));
    await check(tab, 'recording', 'ls⏎');
  });
});
