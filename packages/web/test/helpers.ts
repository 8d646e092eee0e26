import { describe, expect } from 'vitest';
import { connect, httpServer, TOKEN } from '../../../test/support/binary.js';
import { DEVICES, sharedBrowser } from '../../../test/support/page.js';
import { needing } from '../../../test/support/programs.js';

export const SHELL = { command: 'bash', args: ['--norc'] };

export const CLIPBOARD = { permissions: ['clipboard-read', 'clipboard-write'] };

export const until = (read) => expect.poll(read, { timeout: 40_000, interval: 50 });

/** An HTTP server, and an agent's client of it. */
export async function agent(flags = [], env = {}) {
  const server = await httpServer(flags, env);
  const { run } = await connect('current /mcp', server);
  const linkTo = async (session_id, why = 'Please look') =>
    (await run({ session_id, ask_user: why })).user_url;
  const stateOf = async (name) =>
    (await run({ list: true })).terminals.find(({ session_id }) => session_id === name);
  return { server, run, linkTo, stateOf };
}

/** Declares the tests once for each device. */
export function onEachDevice(declare) {
  const browseIn = sharedBrowser();
  describe.each(Object.keys(DEVICES))('on a %s', { timeout: 120_000 }, (device) => {
    const browse = (link, more, token) => browseIn(link, { ...DEVICES[device], ...more }, token);
    /** A tab that has signed in with the token. */
    const open = ({ url }, hash = '', more = {}) => browse(`${url}/${hash}`, more, TOKEN);
    declare({ device, isPhone: device === 'phone', browse, open, test: needing('chromium') });
  });
}

/** Whether all of this text is drawn inside that element, and inside the window. */
export const isInSight = (page, text, within) =>
  page.evaluate(
    ([wanted, selector]) => {
      const frame = document.querySelector(selector);
      const box = frame.getBoundingClientRect();
      const walker = document.createTreeWalker(frame, NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        const at = walker.currentNode.data.indexOf(wanted);
        if (at < 0) continue;
        const range = new Range();
        range.setStart(walker.currentNode, at);
        range.setEnd(walker.currentNode, at + wanted.length);
        const { left, right, top, bottom, width } = range.getBoundingClientRect();
        const isAcross = left >= box.left - 1 && right <= Math.min(box.right, innerWidth) + 1;
        if (width > 0 && isAcross && top >= box.top - 1 && bottom <= Math.min(box.bottom, innerHeight) + 1)
          return true;
      }
      return false;
    },
    [text, within],
  );
