// @module-tag any-probe
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInternalRunner } from '@shuck/core/internal';
import { describe, expect, onTestFinished, test } from 'vitest';
import { debugRun } from '../src/engine/trace/debugging.js';
import { bash, eventsIn, eventually, fixture, needing, scratch } from './helpers.js';

const SECRET = 'Zq7xunvek22Kw9';
const READ = 'read -sp "Password: " p; echo';
const anyFour = new RegExp(
  Array.from({ length: SECRET.length - 3 }, (_, at) => SECRET.slice(at, at + 4)).join('|'),
);

/** A terminal with a recording and a viewer. `everything` is all that has left it. */
async function watched(command, args, options) {
  const recordDir = scratch();
  const runner = createInternalRunner({ recordDir, secrets: { DB: SECRET } });
  onTestFinished(() => runner.close());
  const host = await runner.host();
  const results = [await runner.run(command, args, { name: 't', cwd: scratch(), ...options })];
  const viewed = [];
  const watch = () =>
    host.watch('t', {
      viewer: 'v',
      signal: new AbortController().signal,
      onUpdate: ({ text = '' }) => viewed.push(text),
    });
  void watch();
  const events = () => eventsIn(recordDir, readdirSync(recordDir)[0]);
  const recorded = async (code) => (await events()).flatMap(([kind, data]) => (kind === code ? data : []));
  return {
    results,
    recorded,
    async on(more) {
      results.push(await runner.run('', [], { sessionId: 't', ...more }));
      return results.at(-1);
    },
    async type(...texts) {
      for (const text of texts) await host.write('t', { type: 'keys', text, viewer: 'v' });
      await host.write('t', { type: 'hand-back', viewer: 'v' }).catch(() => {});
    },
    async everything() {
      if ((await runner.list()).length > 0) void watch();
      const journal = await runner.run('', [], { sessionId: 't', view: 'all' });
      const streams = [viewed, await recorded('o'), await recorded('i')].map((texts) => texts.join(''));
      return JSON.stringify([results, journal, await runner.list(), streams]);
    },
  };
}

async function traceOf(command, args, options) {
  const traceFile = join(scratch(), 'trace.json');
  await debugRun({ command, args, options }, { traceFile }, (final, debugHooks) =>
    createInternalRunner({}, { debugHooks }).serve(command, args, final),
  );
  return readFileSync(traceFile, 'utf8');
}

describe('a secret that is printed', () => {
  const withSecret = (script, options) =>
    watched('bash', ['-c', `${READ}; ${script}`], { secrets: { password: 'DB' }, rows: 6, ...options });
  const FILE = '(seq 9; echo "url = postgres://administrator:$p@db"; seq 9) >f';

  for (const [program, line, keys] of [
    ['less', 'less f', [...'jjjjjjjjjjjjkkkkkkkkkkkk']],
    ['less', 'less -N f', ['text:10g']],
    ['vim', 'vim -u NONE -N -n -O f f -c "vert res 33"', ['text:10G']],
    ['vim', 'vim -u NONE -n f', ['text:10G', 'G', 'text:10G']],
    ['vim', 'vim -u NONE -n -c "set number" f', ['text:10G']],
    [
      'tmux',
      'tmux -S s -f /dev/null new "head -10 f; read a" \\; set status off \\; set destroy-unattached',
      [],
    ],
  ])
    needing(program).each([40, 44])(`is hidden where ${line} wraps it at %i columns`, async (cols) => {
      const terminal = await withSecret(`${FILE}; ${line}`, { cols });
      await terminal.on({ keys });
      if (program === 'tmux') await terminal.on({ keys: ['Enter'] });
      expect(await terminal.everything()).not.toMatch(anyFour);
      expect((await terminal.recorded('o')).join('')).toContain('administ');
    });

  needing('whiptail')('is hidden where a box wraps it', async () => {
    const terminal = await withSecret('whiptail --msgbox "$p" 9 14', { rows: 12 });
    expect(terminal.results[0].stdout).toContain('[hidden]');
    expect(await terminal.everything()).not.toMatch(anyFour);
  });

  test.each([
    ['a saved cursor', String.raw`printf '%s\e7\e8%s\n' ${'${p:0:6} ${p:6}'}`],
    ['a status line', String.raw`printf '%s\e7\e[1;20Hbusy\e8%s\n' ${'${p:0:6} ${p:6}'}`],
    ['a link', String.raw`printf '%s\e]8;;http://x/%s\e\\%s\e]8;;\e\\\n' ${'${p:0:6} $p ${p:6}'}`],
    ['its end drawn first', String.raw`printf '\e[7G%s\r%s\n' ${'${p:6} ${p:0:6}'}`],
    ['the margin, which cuts it', String.raw`printf '%31s%s\n' "" ${'${p:0:9}'}`],
    ['pauses', 'for ((i=0; i<14; i++)); do printf %s ${p:i:1}; sleep .05; done; echo'],
  ])('is hidden in spite of %s', async (_, script) => {
    // The list shows the folder, and a random name may hold the two letters that are looked for.
    const terminal = await withSecret(`${script}; read -p "More? " a`, { cols: 40, cwd: '/' });
    expect(terminal.results[0].stdout).toMatch(/^ *\[hidden\]$/m);
    expect(terminal.results[0].note).toContain('[hidden]');
    expect(await terminal.everything()).not.toMatch(new RegExp(`Zq|${anyFour.source}`));
  });

  test('does not show its start when the program is stopped in the middle of it', async () => {
    const result = await bash(`${READ}; printf \${p:0:6}; sleep 30`, { input: SECRET, timeoutMs: 2000 });
    expect(result.stdout).toBe('Password: \n[hidden]');
  });

  needing('vim')('is in no trace', async () => {
    const args = ['-c', `${READ}; echo "url = postgres://administrator:$p@db" >f; vim -u NONE -n f`];
    expect(await traceOf('bash', args, { input: SECRET, cols: 40, rows: 6, cwd: scratch() })).not.toMatch(
      anyFour,
    );
  });

  test('is in no picture, even if it was on the screen before it was known', async () => {
    const pictureOf = async (secret) => {
      const cwd = scratch();
      writeFileSync(join(cwd, 'f'), `${'='.repeat(33)}${secret}\n`);
      const runner = createInternalRunner({ secrets: { DB: secret } });
      onTestFinished(() => runner.close());
      await runner.run('bash', ['-c', 'cat f; read -p "More? " a'], { name: 't', cols: 40, cwd });
      return (await runner.serve('', [], { sessionId: 't', view: 'image', secrets: { x: 'DB' } })).image;
    };
    const [one, other] = await Promise.all([SECRET, 'Another-secret'].map(pictureOf));
    expect(one).toBeTruthy();
    expect(one).toBe(other);
  });

  test.each([
    ['hunter2', 'fold -w 5 <<<$p', '[hidden]\n\n'],
    ['correct horse battery staple', 'fmt -w 22 <<<"is: $p" | fmt -s -w 26', /^is: \[hidden\]\s*$/],
    [SECRET, 'printf "| %s.|\\n|.%s |\\n" ${p:0:8} ${p:8}', '| [hidden].|\n|.[hidden] |\n'],
    ['postgres2024!', String.raw`printf 'postgres\t2024\tpost\n'`, 'postgres\t2024\tpost\n'],
  ])('as %j, by %s, gives %j', async (input, script, shown) => {
    const { stdout } = await bash(`${READ}; ${script}`, { input });
    expect(stdout.replace('Password: \n', '')).toMatch(shown);
  });

  test('holds a line that ends like its start back only for a moment', async () => {
    const script = `${READ}; echo server ready; sleep 50`;
    expect(await bash(script, { input: 'ready4Launch!', waitFor: 'server ready' })).toMatchObject({
      timedOut: false,
    });
  });

  test('leaves words alone that only share letters with it', async () => {
    const script = `${READ}; echo "the hunter hunts"; printf 'a hunter.\\rA\\n'`;
    expect((await bash(script, { input: 'hunter22' })).stdout).toBe(
      'Password: \nthe hunter hunts\nA hunter.\n',
    );
  });
});

describe('a password that is typed in a field', () => {
  const box = (line) => ['bash', ['-c', `p=$(${line} 10 40 3>&1 1>&2 2>&3); echo "got $p"`]];
  const stars = (...args) => ['node', [fixture('star-prompt.mjs'), ...args]];
  const FIELDS = [
    ['dialog', 'dialog with stars', box('dialog --insecure --passwordbox "Mot de passe"')],
    ['dialog', 'dialog without', box('dialog --passwordbox "Wie lautet es"')],
    ['whiptail', 'whiptail', box('whiptail --passwordbox "Please say what opens the vault."')],
    ['node', 'a prompt with stars', stars('パスワード: ')],
    ['node', 'a prompt with bullets', stars('Пароль: ', '•')],
    ['node', 'a prompt that shows nothing', stars('Contraseña: ', '')],
  ];
  const TYPISTS = {
    'the agent': (terminal) => terminal.on({ keys: [`text:${SECRET}`, 'Enter'] }),
    'the agent, in one key': (terminal) => terminal.on({ keys: [`text:${SECRET}\n`] }),
    'a person': (terminal) => terminal.type(...SECRET, 'x', '\x7f', '\r'),
    'a person who pastes': (terminal) => terminal.type(`${SECRET}\r`),
  };

  for (const [program, name, [command, args]] of FIELDS)
    needing(program).each(Object.keys(TYPISTS))(
      `of ${name} by %s is hidden, and so is its length`,
      async (by) => {
        const terminal = await watched(command, args, { rows: 14, cols: 50 });
        await TYPISTS[by](terminal);
        if (by.includes('person')) await terminal.on({ until: 'exit' });
        expect(terminal.results.at(-1).stdout).toContain('got [hidden]');
        expect(await terminal.everything()).not.toMatch(anyFour);
        expect(await terminal.recorded('i')).toEqual(['[hidden]\r']);
        expect(JSON.stringify([terminal.results, await terminal.recorded('o')])).not.toMatch(/[*•].*[*•]/s);
      },
    );

  needing('dialog')('has its stars hidden also where dialog prints it right behind them', async () => {
    const terminal = await watched('dialog', ['--insecure', '--passwordbox', 'Pw', '10', '50']);
    await TYPISTS['the agent'](terminal);
    expect(terminal.results.at(-1).stdout).toMatch(/^[^*]*\[hidden\][^*]*$/);
  });

  needing('dialog').each([
    [
      'is corrected with the arrow keys',
      'dialog --insecure --passwordbox Kennwort',
      ['text:Zq7xunve22Kw9', ...Array(5).fill('Left'), 'k', 'Enter'],
    ],
    [
      'is left by Down',
      'sh -c \'dialog --passwordform Konto 10 40 2 A 1 1 "" 1 5 20 0 B 2 1 "" 2 5 20 0\'',
      [`text:${SECRET}`, 'Down', 'Enter'],
    ],
  ])('is hidden if it %s', async (_, line, keys) => {
    const terminal = await watched(...box(line), { rows: 14, cols: 50 });
    expect((await terminal.on({ keys })).stdout).toContain('got [hidden]');
    expect(await terminal.everything()).not.toMatch(anyFour);
  });

  test.each([
    ['input', 'Kennwort: ', { input: SECRET }],
    ['input, at what looks like a prompt', 'Kennwort> ', { input: SECRET }],
    ['single keys', 'Kennwort: ', { keys: [...SECRET, 'Enter'] }],
    ['keys with no Enter', 'Kennwort: ', { keys: ['Zq7xunXX', 'Backspace', 'Backspace', 'vek22Kw9'] }],
    ['an answer that is never asked for', 'Name: ', { answers: { Kennwort: SECRET } }],
  ])('as %s is in no trace', async (_, question, options) => {
    const trace = await traceOf(...stars(question), options);
    expect(trace).not.toMatch(anyFour);
    expect(trace).not.toMatch(/"in","[7xvK]"|"Z","q"|\*.*\*/s);
  });

  test.each(['Password: ', 'Mot de passe : '])(
    'as the reply to %j shows no row of stars',
    async (question) => {
      const terminal = await watched(...stars(question), {});
      expect((await terminal.on({ input: SECRET })).stdout).toBe('[hidden]\ngot [hidden], in production\n');
      expect((await terminal.recorded('o')).join('')).not.toContain('*');
    },
  );

  needing('dialog')('is ordinary text if the field shows it', async () => {
    const terminal = await watched(...box('dialog --inputbox "Password hint:"'), { rows: 14, cols: 50 });
    await terminal.type('my first cat\r');
    expect((await terminal.on({ until: 'exit' })).stdout).toContain('got my first cat');
    expect((await terminal.recorded('i')).join('')).toBe('my first cat\r');
  });

  needing('vim')("is not what an editor's commands are taken for", async () => {
    const terminal = await watched('vim', ['-u', 'NONE', '-n', 'f'], {});
    const keys = ['text:i/*** password:', 'Enter', 'text: * word', 'Escape', 'text:ggyyPP', 'Enter'];
    expect((await terminal.on({ keys })).stdout).toContain(`${'/*** password:\n'.repeat(3)} * word\n~`);
    await eventually(async () => (await terminal.recorded('i')).join('').endsWith('ggyyPP\r'));
  });
});

describe("the caller's own reply, with the echo on,", () => {
  test.each(['Name of the secret:', 'PIN:'])('to %j is not hidden inside other words', async (question) => {
    const script = `read -p "${question} " p; printf "a re$p"; sleep .05; printf " $p"; sleep .05; echo "uction $p"`;
    expect((await bash(script, { input: 'prod' })).stdout).toBe(
      `${question} \na reprod production [hidden]\n`,
    );
  });

  test('nor where the program echoes it by itself', async () => {
    const terminal = await watched('node', [fixture('star-prompt.mjs'), 'Secret: ', 'plain'], {});
    expect((await terminal.on({ input: 'prod' })).stdout).toContain('got [hidden], in production');
  });

  test('still is if it is as long as a token', async () => {
    const { stdout } = await bash('read -p "Token: " p; echo "Bearer%20$p"', {
      input: 'ghp_0123456789abcdef',
    });
    expect(stdout).toBe('Token: \nBearer%20[hidden]\n');
  });
});
