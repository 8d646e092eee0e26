// @module-tag long
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { bash } from '../../../test/support/binary.js';
import { needing } from '../../../test/support/programs.js';
import { scratch } from '../../../test/support/system.js';
import { agent, CLIPBOARD, isInSight, onEachDevice, SHELL, until } from './helpers.js';

const LOGIN = 'read -sp "Password: " p; echo; echo "got ${#p}"';
/** It asks for the mouse, and shows each byte that it gets. */
const SHOWS_KEYS = String.raw`printf '\e[?1049h\e[?1000h\e[?1006hselectable\r\n'; stty raw -echo; exec cat -v`;
/** A prompt that gives up once there is a file named `go`. */
const givingUp = (prompt) =>
  `bash -c '(until [ -e go ]; do sleep .05; done; kill $$) & read -sp "${prompt}"'; stty echo; echo`;
const go = (cwd) => writeFileSync(join(cwd, 'go'), '');
const screenOf = async (page) => (await page.locator('.xterm-rows').innerText()).replace(/\s+/g, '');

/** The page's heading has the word too, and has it before the screen is drawn. */
async function selectFirstWord(page, word) {
  await until(() => screenOf(page)).toMatch(new RegExp(`^${word}`));
  await page.locator('#screen').dblclick({ position: { x: 10, y: 4 } });
}

onEachDevice(({ isPhone, browse, open, test }) => {
  test('a click, the wheel, Tab and the keys for looking around do not reach the program', async () => {
    const { server, run } = await agent();
    await run(bash(SHOWS_KEYS, { name: 'keys' }));
    const { page, shows, hit, tab } = await open(server, '#terminal=keys');
    await shows('selectable');
    await hit(page.locator('#screen'));
    await page.mouse.wheel(0, 300);
    for (const key of ['Tab', 'Shift+Tab', 'ArrowDown', 'PageDown', 'Escape', 'F2', 'Control+l', 'PageUp']) {
      await page.locator('.xterm textarea').focus();
      await page.keyboard.press(key);
    }
    await tab('Screen');
    await shows('The agent has control');
    await hit(page.locator('#screen'));
    await page.keyboard.type('x');
    await shows('You have control');
    await page.keyboard.press('Tab');
    await page.keyboard.press('ArrowDown');
    await until(() => screenOf(page)).toBe('selectablex^[[B');
    await page.locator('#screen').click();
    await until(() => screenOf(page)).toMatch(/\^\[\[<0;\d+;\d+M/);
  });

  test('Ctrl+C copies what is selected, and Ctrl+V pastes a whole password', async () => {
    const { server, run } = await agent();
    await run(bash(`echo hunter22; ${LOGIN}`, { name: 'login' }));
    const { page, shows } = await open(server, '#terminal=login', CLIPBOARD);
    await selectFirstWord(page, 'hunter22');
    await page.keyboard.press('Control+c');
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('hunter22');
    await shows('The agent has control');
    await page.keyboard.press('Control+v');
    await page.keyboard.press('Enter');
    await shows('got 8');
  });

  test('a selection outlasts a build, and Ctrl+C copies it', async () => {
    const cwd = scratch();
    const { server, run, stateOf } = await agent();
    await run(
      bash('echo warning42; until [ -e go ]; do sleep .05; done; seq 500; echo built; read', {
        name: 'build',
        cwd,
        until: 'match:warning',
      }),
    );
    const { page, shows } = await open(server, '#terminal=build', CLIPBOARD);
    await selectFirstWord(page, 'warning42');
    go(cwd);
    await run({ session_id: 'build', until: 'match:built' });
    await shows('Paused while text is selected');
    for (const _ of [1, 2]) await page.keyboard.press('Control+c');
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('warning42');
    await page.keyboard.press('Escape');
    await until(() => screenOf(page)).toMatch(/500built$/);
    expect((await stateOf('build')).state).toBe('waiting');
  });

  test('a second try of a passphrase does not reach the shell, and a command after the right one does', async () => {
    const { server, run } = await agent();
    const unlock = `bash -c 'read -sp "Passphrase: " p; echo; sleep .3; [ \${#p} = 5 ]'`;
    await run({ ...SHELL, name: 'sh', input: isPhone ? `${unlock} | cat` : unlock });
    const { page, shows, press } = await open(server, '#terminal=sh');
    await press('Take over');
    await page.keyboard.type('hunter1\n');
    await page.keyboard.press('Backspace');
    await page.keyboard.type('hunter22\n');
    await shows('nothing up to this key was typed');
    await page.keyboard.type(`${unlock}\n`);
    await shows('Your typing is kept secret');
    await page.keyboard.type('right\necho next-$((1))\n');
    await shows('next-1');
    await press('Hand back');
    expect((await run({ session_id: 'sh', view: 'all' })).stdout).not.toContain('hunter');
  });

  test('a double click on Take over keeps control, and a key of the page does not overtake a word', async () => {
    const { server, run } = await agent();
    await run(bash(SHOWS_KEYS.replace('cat -v', 'cat -vT'), { name: 'keys' }));
    const { page, shows } = await open(server, '#terminal=keys');
    await shows('selectable');
    await page.locator('#take').hover();
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      await shows('You have control');
    }
    const session = await page.context().newCDPSession(page);
    for (const [text, key] of [
      ['make', 'tab'],
      ['all', 'enter'],
    ]) {
      await session.send('Input.imeSetComposition', {
        text,
        selectionStart: text.length,
        selectionEnd: text.length,
      });
      await page.locator(`[data-key=${key}]`).dispatchEvent('click');
    }
    await page.keyboard.type('.');
    await until(() => screenOf(page)).toBe('selectablemake^Iall^M.');
    await shows('Hand back');
  });

  test('a dialog closes the terminal that it names, or none', async () => {
    const { server, run, stateOf } = await agent();
    for (const name of ['db', 'cache']) await run({ ...SHELL, name });
    const { page, shows, lacks, press, go } = await open(server, '#terminal=db');
    await shows('The agent has control');
    await go('#terminal=cache');
    await page.getByRole('heading', { name: 'cache' }).waitFor();
    await press('Close');
    await shows('Close cache?');
    await page.goBack();
    await lacks('Close cache?');
    await press('Close');
    await shows('Close db?');
    await run({ session_id: 'db', keep_open: false });
    await run({ ...SHELL, name: 'db' });
    await page.locator('#confirm-close').dispatchEvent('click');
    await lacks('Close db?');
    await shows(/nothing was done/i);
    expect([await stateOf('db'), await stateOf('cache')]).toMatchObject([
      { state: 'waiting' },
      { state: 'waiting' },
    ]);
  });

  test('what is left in the secret field goes with its question, and an empty field sends nothing', async () => {
    const cwd = scratch();
    const { server, run } = await agent();
    await run(bash(`${givingUp('Password: ')}; ${LOGIN}`, { name: 'a', cwd }));
    const { page, shows } = await open(server, '#terminal=a');
    await shows('Your typing is kept secret');
    await page.getByLabel('Password:').press('Enter');
    await page.getByLabel('Password:').fill('for the vault');
    go(cwd);
    await shows('the field was emptied');
    const field = page.getByLabel('Password:', { exact: true });
    expect(await field.inputValue()).toBe('');
    await field.press('Enter');
    await field.fill('other');
    await field.press('Enter');
    await shows('got 5');
  });

  test('half a password whose prompt has gone is dropped, and the page says so', async () => {
    const cwd = scratch();
    const { server, run } = await agent();
    await run({ ...SHELL, name: 'sh', cwd, input: givingUp('Password: ') });
    const { page, shows, press } = await open(server, '#terminal=sh');
    await press('Take over');
    await page.keyboard.type('hunt');
    await shows('It goes to the program when you press Enter');
    go(cwd);
    await shows('what you had typed of it was dropped');
    await page.keyboard.type('er22\n');
    await shows('nothing up to this key was typed');
    await page.keyboard.type('echo next-$((1))\n');
    await shows('next-1');
    await shows('The agent can read what you type');
    expect(await screenOf(page)).not.toMatch(/hunt|er22/);
  });

  const ASKERS = {
    question: 'read -p "Verification code: " c',
    'line editor': 'read -ep "Verification code: " c',
    'field with a countdown':
      'printf "Code (99s): "; (for n in $(seq 98 -1 1); do sleep .5; printf "\\rCode (%ss): " $n; done) & read c; kill $!',
    'field that spaces its digits':
      'printf "Code: "; stty -icanon -echo; while read -rn1 d && [ "$d" ]; do c=$c$d; printf "%s " $d; done; stty sane; echo',
    'field of a fixed length': 'read -N6 -p "Code: " c; sleep 1; echo',
    'field that asks again at once':
      'read -n6 -p "Code: " c; echo; read -t 3 -p "Code: " && c=answered; echo',
    'prompt for a PIN that spaces its digits':
      'printf "PIN: "; stty -icanon -echo; while read -rn1 d && [ "$d" ]; do c=$c$d; printf "%s " $d; done; stty sane; echo',
    box: 'c=$(whiptail --inputbox "Verification code" 8 40 3>&1 1>&2 2>&3)',
  };
  for (const [kind, asker] of Object.entries(ASKERS).filter(([kind]) => !isPhone || kind === 'box'))
    needing('chromium', 'whiptail')(
      `after ask_user a ${kind} gets a secret, and sending it hands back`,
      async () => {
        const { run, linkTo } = await agent();
        await run(bash(`${asker}; echo "\${#c} $c"; read -p 'More? '`, { name: 'code' }));
        const { page, shows, press } = await browse(await linkTo('code'));
        await shows('The agent has control');
        expect(await page.getByRole('button', { name: 'Hand back' }).count()).toBe(0);
        await press('Take over');
        await shows('You have control');
        await page.locator('#secret').fill('481516');
        await press('Send');
        await shows('More?');
        await shows('The agent has control');
        const result = await run({ session_id: 'code' });
        expect(result.stdout).toContain('6 [hidden]');
        expect(result.waiting.prompt).toBe('More?');
        expect(JSON.stringify(result) + (await page.content())).not.toMatch(/4 ?8 ?1 ?5 ?1 ?6/);
      },
    );

  needing('chromium', 'whiptail')('Take over leaves a box in sight', async () => {
    const { server, run } = await agent();
    await run(bash('whiptail --menu Pick 15 50 4 a Apple b Banana', { name: 'menu' }));
    const { page, shows, press } = await open(server, '#terminal=menu');
    await shows('Banana');
    await press('Take over');
    await shows('Resize');
    await until(() => isInSight(page, 'Banana', '#screen')).toBe(true);
    expect(await page.locator('.xterm-rows > div').count()).toBe(50);
  });

  if (!isPhone) {
    test('the rest of a password goes neither to a later terminal of that name, nor on after a lost connection', async () => {
      const { server, run } = await agent();
      await run(bash(LOGIN, { name: 'db' }));
      const { page, shows, press } = await open(server, '#terminal=db');
      await page.getByLabel('Password:').pressSequentially('corr');
      await run({ session_id: 'db', keep_open: false });
      await run(bash(`${LOGIN}; cat`, { name: 'db' }));
      await shows('Open the new one');
      await page.keyboard.type('ect\n');
      await press('Open the new one of this name');
      await press('Take over');
      await page.keyboard.type('corr');
      await shows('when you press Enter');
      server.child.kill('SIGSTOP');
      await shows('The half typed password was dropped').finally(() => server.child.kill('SIGCONT'));
      await shows('The agent has control');
      await page.keyboard.type('ect\n');
      expect(await run({ session_id: 'db' })).toMatchObject({ stdout: '', waiting: { kind: 'password' } });
    });
  }

  test('the size goes back when another tab hands back', async () => {
    const { server, run } = await agent();
    await run({ ...SHELL, name: 'sh' });
    const [first, second] = [await open(server, '#terminal=sh'), await open(server, '#terminal=sh')];
    await first.press('Take over');
    await until(() => first.page.locator('.xterm-rows > div').count()).toBeLessThan(50);
    await second.shows('Another viewer has control');
    await second.press('Hand back');
    await first.shows('The agent has control');
    expect((await run({ session_id: 'sh', input: 'stty size' })).stdout).toMatch(/50 200\n$/);
  });

  if (isPhone)
    test('the keys that a phone lacks are on the page, and Close is far from Hand back', async () => {
      const { server, run } = await agent();
      await run(bash(SHOWS_KEYS.replace('cat -v', 'cat -vT'), { name: 'keys' }));
      const { page, shows, press } = await open(server, '#terminal=keys', CLIPBOARD);
      await press('Take over');
      await shows('You have control');
      await page.evaluate(() => navigator.clipboard.writeText('pasted'));
      for (const key of ['Esc', 'Tab', 'Ctrl+C', 'Up', 'Down', 'Left', 'Right', 'Enter', 'Ctrl'])
        await press(key);
      await page.keyboard.insertText('d');
      await press('Paste');
      await until(() => screenOf(page)).toBe('selectable^[^I^C^[[A^[[B^[[D^[[C^M^Dpasted');
      const [close, give] = await Promise.all(
        ['#close', '#give'].map((id) => page.locator(id).boundingBox()),
      );
      expect(give.y - close.y).toBeGreaterThan(300);
      // As with the keyboard up.
      await page.setViewportSize({ width: 375, height: 330 });
      await press('Hand back');
      await page.getByRole('button', { name: 'Take over' }).waitFor();
    });
});
