import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { BIN, TOKEN } from './binary.js';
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

/** Chromium would draw its own toolbar, in pages that nobody sees, which costs more than the tests do. */
const LEAN = [
  '--disable-gpu',
  '--disable-software-rasterizer',
  '--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton',
];

async function launch(atEnd) {
  // It takes a second to load, and most users of this file need no browser.
  const { chromium } = await import('playwright-core');
  const browser = await chromium.launch({ executablePath: pathOf('chromium'), args: LEAN });
  atEnd(() => browser.close());
  return browser;
}

/** A laptop's window, and a phone with a touch screen. */
export const DEVICES = {
  desktop: { viewport: { width: 1280, height: 800 } },
  phone: { viewport: { width: 375, height: 667 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true },
};

/** For the top of a file. It gives a `browse` whose tabs share a window if their options are the same, which halves their cost. */
export function sharedBrowser() {
  const browser = oncePerFile(launch);
  const windows = new Map();
  async function openWindow(options) {
    const context = await (await browser()).newContext(options);
    await context.newPage();
    return context;
  }
  return async (link, options = DEVICES.desktop, token = undefined) => {
    const key = JSON.stringify(options);
    if (!windows.has(key)) windows.set(key, openWindow(options));
    const page = await (await windows.get(key)).newPage();
    if (token)
      await page.addInitScript(
        (known) => sessionStorage.length || sessionStorage.setItem('key', known),
        token,
      );
    return openTab(page, link, options);
  };
}

/** A tab in a real browser. Any error on its console, as from the content security policy, fails the test. */
export const browse = async (link, options = DEVICES.desktop) =>
  openTab(await (await launch(onTestFinished)).newPage(options), link, options);

/** Each finger goes from its first point to its second, as on a touch screen. */
async function touch(page, fingers) {
  const STEPS = 8;
  const session = await page.context().newCDPSession(page);
  const pointsAt = (part) =>
    fingers.map(([[x, y], [toX, toY]], id) => ({ id, x: x + (toX - x) * part, y: y + (toY - y) * part }));
  await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: pointsAt(0) });
  for (let step = 1; step <= STEPS; step++)
    await session.send('Input.dispatchTouchEvent', {
      type: 'touchMove',
      touchPoints: pointsAt(step / STEPS),
    });
  await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  await session.detach();
}

/** It runs in the page. */
async function faultsOf(options) {
  const { violations } = await axe.run({ resultTypes: ['violations'], ...options });
  const targets = [...document.querySelectorAll('a, button, input')].filter((one) => one.checkVisibility());
  return {
    serious: violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      ),
    sideways: targets.filter((one) => one.getBoundingClientRect().right > innerWidth).map(({ id }) => id),
    smallest: Math.min(
      ...targets.flatMap(({ offsetWidth, offsetHeight }) => [offsetWidth, offsetHeight]),
      99,
    ),
  };
}

async function openTab(page, link, options) {
  const errors = [];
  page.setDefaultTimeout(40_000);
  page.on('pageerror', (error) => errors.push(error.message));
  page.on(
    'console',
    (message) =>
      message.type() === 'error' &&
      !/WebSocket connection|status of 403/.test(message.text()) &&
      errors.push(message.text()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(link);
  const visible = (text) => page.getByText(text).filter({ visible: true });
  const hit = (locator) => (options.hasTouch ? locator.tap() : locator.click());
  return {
    page,
    hit,
    shows: (text) => visible(text).first().waitFor(),
    lacks: (text) => visible(text).first().waitFor({ state: 'detached' }),
    press: (name) => hit(page.getByRole('button', { name, exact: true })),
    tab: (name) => hit(page.getByRole('tab', { name })),
    /** What axe-core finds, and the controls that stick out of the window or are smallest. */
    async faults(settings = {}) {
      if (!(await page.evaluate('"axe" in window')))
        await page.evaluate(
          readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'),
        );
      return page.evaluate(faultsOf, settings);
    },
    touch: (...fingers) => touch(page, fingers),
    /** As a person who edits the address, or pastes another. */
    go: (hash) => page.evaluate((to) => location.assign(to), hash),
    async signIn(token = TOKEN) {
      await page.getByLabel('Token').fill(token);
      await page.keyboard.press('Enter');
    },
  };
}
