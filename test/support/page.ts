import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { BIN } from './binary.js';
import { pathOf } from './programs.js';
import { daemon, oncePerFile } from './services.js';
import { eventually } from './system.js';

/** Runs `shuck --web`, and gives its link. */
export async function webPage({ env }, flags = []) {
  const child = daemon(process.execPath, [BIN, '--web', ...flags], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [link] = await once(createInterface({ input: child.stdout }), 'line');
  return { link, child };
}

/** Speaks to the page's socket as the page at this link would. */
export async function visit(link, headers = {}) {
  const { origin, hash } = new URL(link);
  const socket = new WebSocket(`${origin.replace('http', 'ws')}/socket`, { headers: { origin, ...headers } });
  const messages = [];
  socket.on('message', (data) => messages.push(JSON.parse(data)));
  await once(socket, 'open');
  socket.on('error', () => {});
  onTestFinished(() => socket.terminate());
  const send = (message) => socket.send(JSON.stringify(message));
  async function next(type) {
    await eventually(() => messages.some((message) => message.type === type));
    return messages.find((message) => message.type === type);
  }
  send({ type: 'hello', key: hash.replace('#key=', '') });
  return { socket, messages, send, next, watch: (id) => send({ type: 'watch', id }) ?? next('update') };
}

async function launch(atEnd) {
  // It takes a second to load, and most users of this file need no browser.
  const { chromium } = await import('playwright-core');
  const browser = await chromium.launch({ executablePath: pathOf('chromium') });
  atEnd(() => browser.close());
  return browser;
}

/** For the top of a file. It gives a `browse` whose tabs are in one browser, and share no storage. */
export function sharedBrowser() {
  const browser = oncePerFile(launch);
  return async (link, options) => openTab(await browser(), link, options);
}

/** A tab in a real browser. Any error on its console, as from the content security policy, fails the test. */
export const browse = async (link, options) => openTab(await launch(onTestFinished), link, options);

async function openTab(browser, link, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 700 }, ...options });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on(
    'console',
    (message) =>
      message.type() === 'error' &&
      !/WebSocket connection/.test(message.text()) &&
      errors.push(message.text()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(link);
  const shows = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  return { page, shows, press };
}
