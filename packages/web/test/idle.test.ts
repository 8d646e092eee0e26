import { expect } from 'vitest';
import { userHome } from '../../../test/support/binary.js';
import { hostIn } from '../../../test/support/clock.js';
import { webPage } from '../../../test/support/page.js';
import { onEachDevice, until } from './helpers.js';

const IDLE_MS = 60_000;

onEachDevice(({ browse, test }) => {
  test('the size goes back with control, when the person has been idle', async () => {
    const user = userHome();
    const { clock } = await hostIn(user.folder);
    const type = async (input) =>
      JSON.parse((await user.shuck(['--json', '--session', 'sh', '--input', input])).stdout);
    await user.shuck(['--name', 'sh', 'bash', '--norc']);
    const { page, press, go, shows } = await browse((await webPage(user)).link);
    await go('#terminal=sh');
    await press('Take over');
    await until(() => page.locator('.xterm-rows > div').count()).toBeLessThan(50);
    expect((await type('true')).waiting.kind).toBe('user');
    // The page takes a loss of control right after a press for the person's own doing.
    await page.evaluate((ms) => {
      const now = performance.now.bind(performance);
      performance.now = () => now() + ms;
    }, IDLE_MS);
    clock.skip(IDLE_MS);
    await shows('The agent has control');
    expect((await type('stty size')).stdout).toMatch(/50 200\n$/);
    await until(() => page.evaluate(() => document.activeElement.id)).toBe('terminal-view');
  });
});
