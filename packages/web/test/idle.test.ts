// @module-tag long
import { expect } from 'vitest';
import { TOKEN } from '../../../test/support/binary.js';
import { DEVICES, sharedBrowser } from '../../../test/support/page.js';
import { needing } from '../../../test/support/programs.js';
import { agent, SHELL, until } from './helpers.js';

const browse = sharedBrowser();

// Control lasts a minute, so both devices wait it out together.
needing('chromium')(
  'the size goes back with control, when the person has been idle',
  async () => {
    const { server, run } = await agent();
    const pages = [];
    for (const [name, options] of Object.entries(DEVICES)) {
      await run({ ...SHELL, name });
      const { page, press } = await browse(`${server.url}/#terminal=${name}`, options, TOKEN);
      pages.push(page);
      await press('Take over');
      await until(() => page.locator('.xterm-rows > div').count()).toBeLessThan(50);
    }
    for (const session_id of Object.keys(DEVICES)) {
      while ((await run({ session_id, timeout_secs: 40 })).waiting.kind === 'user');
      expect((await run({ session_id, input: 'stty size' })).stdout).toMatch(/50 200\n$/);
    }
    for (const page of pages)
      await until(() => page.evaluate(() => document.activeElement.id)).toBe('terminal-view');
  },
  180_000,
);
