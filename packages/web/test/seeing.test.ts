// @module-tag long
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { bash } from '../../../test/support/binary.js';
import { needing } from '../../../test/support/programs.js';
import { scratch } from '../../../test/support/system.js';
import { agent, CLIPBOARD, isInSight, onEachDevice, SHELL, until } from './helpers.js';

const build = (lines) => `seq -f 'compiling módule %.0f of many' ${lines}`;
/** It draws its four corners again and again, as htop does. */
const MONITOR = String.raw`printf '\e[?1049h'; while printf '\e[Htop-left\e[1;190Htop-right\e[50;1Htick %s \e[50;190Hlow-right' $((++n)); do sleep .1; done`;
const fontOf = (page) =>
  page.locator('.xterm-rows').evaluate((rows) => parseFloat(getComputedStyle(rows).fontSize));
const placeOf = (page) =>
  page.locator('#screen').evaluate(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);

onEachDevice(({ isPhone, browse, open, test }) => {
  async function scrollUp({ page, touch }) {
    if (isPhone)
      return touch([
        [180, 250],
        [180, 480],
      ]);
    await page.mouse.move(700, 400);
    await page.mouse.wheel(0, -400);
  }

  test('the wheel or a swipe leads to all that came before, and takes no control', async () => {
    const { server, run, stateOf } = await agent();
    await run({ ...SHELL, name: 'build', input: build(20_000) });
    const tab = await open(server, '#terminal=build');
    const { page, shows } = tab;
    await shows('módule 20000 ');
    await shows('629 kB');
    await scrollUp(tab);
    await until(() => page.locator('#scrollback').innerText()).toContain('módule 19000 ');
    await until(() => isInSight(page, 'módule 20000 ', '#scrollback')).toBe(false);
    const atTop = async () => {
      await page.locator('#scrollback').evaluate((scroller) => scroller.scrollTo(0, 0));
      return isInSight(page, 'módule 1 of', '#scrollback');
    };
    await until(atTop).toBe(true);
    const held = (await page.locator('#scrollback').innerText())
      .match(/(?<=módule )\d+(?= of many\n)/g)
      .map(Number);
    expect(held).toEqual(held.map((_, at) => at + 1));
    expect(held.length).toBeLessThan(20_000);
    expect(await stateOf('build')).toMatchObject({ waiting: { kind: 'prompt' } });
  });

  test('a search and the list of commands lead to their place, also after the end', async () => {
    const { server, run } = await agent();
    await run({ ...SHELL, name: 'build', input: `${build(9000)}\nls /no/such\n${build(9000)}\nexit 3` });
    const { page, shows, tab, hit, press } = await open(server, '#terminal=build');
    await shows('The program has ended, with status 3.');
    await page.getByLabel('Search the output').fill('  MÓDULE 77 OF ');
    await shows('2 of 2');
    await press('Older match');
    await shows('1 of 2');
    await until(() => isInSight(page, 'módule 76 of', '#scrollback')).toBe(true);
    expect(await page.locator('mark.current').innerText()).toBe('módule 77 of');
    await tab('Commands 1 failed');
    const failed = page.getByRole('button', { name: /ls \/no\/such/ });
    expect(await failed.innerText()).toMatch(/Exit [12]\n.*\d ms · agent/);
    await hit(failed);
    await until(() => isInSight(page, 'No such file', '#scrollback')).toBe(true);
  });

  test('the end of long lines of output is in sight, and can be read', async () => {
    const { server, run } = await agent();
    await run({ ...SHELL, name: 'sh', input: `seq -f 'row-%.0f ${'x'.repeat(170)}' 80` });
    const { page } = await open(server, '#terminal=sh');
    await until(async () => [await isInSight(page, 'row-80', '#screen'), await fontOf(page)]).toEqual([
      true,
      11,
    ]);
  });

  test('a program that paints the normal screen is shown from its top', async () => {
    const { server, run } = await agent();
    await run(
      bash(String.raw`printf '\e[?1h\e[?25l\e[H\e[2Jsummary\e[1;190Hwide\e[50;1Hlast'; read`, {
        name: 'top',
      }),
    );
    const { page } = await open(server, '#terminal=top');
    await until(async () => [await isInSight(page, 'summary', '#screen'), await fontOf(page)]).toEqual([
      true,
      11,
    ]);
  });

  test('a search reaches each of over 1,000 matches', async () => {
    const { server, run } = await agent();
    await run({ ...SHELL, name: 'build', input: `${build(2500)}\nexit` });
    const { page, shows, press } = await open(server, '#terminal=build');
    await page.getByLabel('Search the output').fill('of many');
    await shows('2,501 of 2,501');
    await press('Newer match');
    await shows(/^1 of 2,501/);
    await until(() => isInSight(page, 'módule 1 ', '#scrollback')).toBe(true);
    await page.locator('#search-newer').evaluate((button) => {
      for (let times = 0; times < 1001; times++) button.click();
    });
    await shows('1,002 of 2,501');
    await until(() => isInSight(page, 'módule 1001 ', '#scrollback')).toBe(true);
  });

  test('select-all copies the whole text, and not just what is loaded', async () => {
    const { server, run } = await agent();
    await run({ ...SHELL, name: 'build', input: build(20_000) });
    const { page, shows, tab } = await open(server, '#terminal=build', CLIPBOARD);
    await tab('Scrollback');
    await until(() => isInSight(page, 'módule 20000 ', '#scrollback')).toBe(true);
    await page.locator('#scrollback').focus();
    for (const key of ['Control+a', 'Control+c']) await page.keyboard.press(key);
    await shows('All 629 kB were copied');
    const rows = Array.from({ length: 20_000 }, (_, at) => `compiling módule ${at + 1} of many\n`);
    expect(
      (await page.evaluate(() => navigator.clipboard.readText())) === `> ${build(20_000)}\n${rows.join('')}`,
    ).toBe(true);
  });

  test("the scrollback follows new output, and has a person's commands too", async () => {
    const { server, run } = await agent();
    await run({ ...SHELL, name: 'sh' });
    const { page, shows, tab, press } = await open(server, '#terminal=sh');
    await press('Take over');
    for (const word of ['first', 'second']) {
      await page.keyboard.type(`echo ${word}-$((1))\n`);
      await shows(`${word}-1`);
    }
    await press('Hand back');
    await tab('Scrollback');
    await until(() => page.locator('#scrollback').innerText()).toMatch(
      /^echo first.*\nExit 0\n.*person\nfirst-1\n+echo second.*\nExit 0\n.*person\nsecond-1\s*$/,
    );
    await run({ session_id: 'sh', input: build(300) });
    await until(() => isInSight(page, 'módule 300 of', '#scrollback')).toBe(true);
    await page.getByLabel('Search the output').fill('late');
    await shows('No match');
    await run({ session_id: 'sh', input: 'echo late' });
    await shows('of 2');
  });

  test('a wide screen can be read, fits as a whole on request, and stays where it was zoomed and panned to', async () => {
    const { server, run } = await agent();
    await run(bash(MONITOR, { name: 'top', until: 'now' }));
    const { page, shows, touch, press } = await open(server, '#terminal=top');
    const corners = () =>
      Promise.all(
        ['top-left', 'top-right', 'tick', 'low-right'].map((text) => isInSight(page, text, '#screen')),
      );
    await until(() => isInSight(page, 'top-left', '#screen')).toBe(true);
    await until(() => fontOf(page)).toBe(11);
    await press('Fit');
    await until(corners).toEqual([true, true, true, true]);
    const fitted = await fontOf(page);
    if (isPhone)
      await touch(
        [
          [170, 200],
          [60, 200],
        ],
        [
          [210, 200],
          [320, 200],
        ],
      );
    else for (const _ of [1, 2, 3]) await press('Zoom in');
    await until(() => fontOf(page)).toBeGreaterThan(2 * fitted);
    const [zoomedTo] = await placeOf(page);
    if (isPhone)
      await touch([
        [300, 300],
        [200, 300],
      ]);
    else await page.mouse.move(700, 400).then(() => page.mouse.wheel(200, 0));
    await until(async () => (await placeOf(page))[0]).toBeGreaterThan(zoomedTo);
    const afterTicks = async () => {
      const [, tick] = /tick (\d+)/.exec(
        await page
          .locator('.xterm-rows')
          .innerText()
          .then((text) => text.replaceAll('\xa0', ' ')),
      );
      await page.waitForFunction(
        (least) => /tick\s(\d+)/.exec(document.querySelector('.xterm-rows').textContent)[1] > least,
        Number(tick) + 12,
      );
      return placeOf(page);
    };
    expect(await afterTicks()).toEqual(await afterTicks());
    await press('Fit');
    await until(corners).toEqual([true, true, true, true]);
    await shows('The agent has control');
  });

  needing('chromium', 'whiptail')('a link to a box shows the box, large enough to read', async () => {
    const { run, linkTo } = await agent();
    await run(bash('whiptail --yesno "Restart the database?" 8 40', { name: 'box' }));
    const { page } = await browse(await linkTo('box'));
    await until(() => isInSight(page, 'Restart the database?', '#screen')).toBe(true);
    await until(() => fontOf(page)).toBeGreaterThanOrEqual(11);
    const grounds = await page
      .locator('.xterm-rows > div > span:first-child')
      .evaluateAll((spans) => spans.map((span) => getComputedStyle(span).backgroundColor));
    expect([grounds.length, new Set(grounds).size]).toEqual([50, 1]);
  });

  test('a bar under a scroll region stays on the last row for a late viewer', async () => {
    const cwd = scratch();
    const { server, run } = await agent();
    const script = String.raw`printf '\e7\e[1;49r\e8\e7\e[50;1HProgress: [ 40%%]\e8'; seq 60; until [ -e go ]; do sleep .05; done; seq -f 'unpacking %.0f' 80; read`;
    await run(bash(script, { name: 'apt', cwd, until: 'match:60' }));
    const { page, shows } = await open(server, '#terminal=apt');
    await shows('Progress');
    writeFileSync(join(cwd, 'go'), '');
    await shows('unpacking 80');
    expect(await page.locator('.xterm-rows > div').last().innerText()).toMatch(/^Progress/);
  });
});
