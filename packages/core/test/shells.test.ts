import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { describe, expect, test } from 'vitest';
import { homeWith, needing, opened, printed, told } from './helpers.js';

const FISH_CONFIG = '.config/fish/config.fish';

describe.each(['bash', 'zsh', 'fish'])('%s', (shell) => {
  needing(shell)("gives its last command's status, and names an earlier line that failed", async () => {
    const terminal = await opened(shell, [], homeWith({}));
    expect(terminal.started).not.toHaveProperty('lastExitCode');
    expect(await terminal.send('sh -c "exit 3"')).toEqual(expect.objectContaining({ lastExitCode: 3 }));
    expect(await terminal.send('false\n# a comment\necho "hi!"')).toMatchObject({
      stdout: 'hi!\n',
      lastExitCode: 0,
      note: told('linesFailed', [{ line: 'false', exitCode: 1 }], 1),
    });
  });
});

test.each([
  ['bash', [], { '.bashrc': String.raw`PS1='\n┌ \w\n└ say: '; PS2='∙ '; PROMPT_COMMAND='touch ~/hook'` }],
  ['bash', [], { '.bashrc': `draw() { PS1="[$?] ✔ "; touch ~/hook; }; PROMPT_COMMAND=(draw)` }],
  ['bash', ['-l'], { '.bash_profile': `PS1='why? '; PROMPT_COMMAND='touch ~/hook'` }],
  ['bash', ['--rcfile', 'mine'], { mine: `PS1=''; touch ~/hook` }],
  [
    'zsh',
    [],
    {
      '.zshrc': String.raw`PROMPT=$'%K{blue} %~ %k\ue0b0\n'; RPROMPT='%T'; PS2='∙ '; precmd() { touch ~/hook }`,
    },
  ],
  [
    'zsh',
    ['-l'],
    {
      '.zshenv': 'ZDOTDIR=~/z',
      'z/.zshrc': 'autoload -U promptinit; promptinit; prompt adam2; touch ~/hook',
    },
  ],
])('the prompt of %s %j with %j comes out whole, and its hooks run', async (shell, args, files) => {
  const home = homeWith(files);
  expect(
    await run(shell, args, { ...home, input: 'echo one\nfor i in 1 2; do\necho $i\ndone\nprintf end' }),
  ).toMatchObject(printed('one\n1\n2\nend'));
  expect(readdirSync(home.cwd)).toContain('hook');
});

needing('fish')("fish's prompt of two lines and a right side comes out whole", async () => {
  const home = homeWith({
    [FISH_CONFIG]:
      'function fish_prompt; echo top; echo -n "go: "; end; function fish_right_prompt; echo side; end',
  });
  expect(await run('fish', [], { ...home, input: 'echo one\necho two' })).toMatchObject(
    printed('one\ntwo\n'),
  );
});

needing('fish')('output with no newline does not pass for a prompt that is slow to come', async () => {
  const home = homeWith({
    [FISH_CONFIG]: 'function fish_prompt; perl -e "select undef, undef, undef, 0.7"; echo -n "go> "; end',
  });
  expect(await run('fish', [], { ...home, input: 'printf x' })).toMatchObject(printed('x'));
});

needing('zsh')('a question in a start-up file does not get the first command', async () => {
  const home = homeWith({ '.zshrc': 'printf "Update? [Y/n] "; read -k 1 reply' });
  expect(await run('zsh', [], { ...home, input: 'yes | head -1' })).toMatchObject({
    waiting: { kind: 'question' },
    unsentLines: 1,
  });
});

needing('zsh', 'sqlite3')('typed lines reach no history file, unless env asks for one', async () => {
  const turns = 'old\n'.repeat(1500);
  const home = homeWith({
    '.bash_history': turns,
    '.zshrc': 'HISTFILE=~/.zsh_history; SAVEHIST=99; setopt inc_append_history',
  });
  const before = readdirSync(home.cwd);
  for (const command of ['bash', 'zsh', 'node']) await run(command, [], { ...home, input: 'KEY=1' });
  await run('sqlite3', [], { ...home, input: 'select 1;' });
  expect([readdirSync(home.cwd), readFileSync(join(home.cwd, '.bash_history'), 'utf8')]).toEqual([
    before,
    turns,
  ]);
  await run('bash', [], { ...home, env: { ...home.env, HISTFILE: join(home.cwd, 'mine') }, input: 'KEY=1' });
  expect(readFileSync(join(home.cwd, 'mine'), 'utf8')).toBe('KEY=1\n');
});

test("a shell's marks do not reach its children, and marks in a printed file cost no text", async () => {
  const input = String.raw`env | grep -c -e 133 -e SHUCK_BASH; printf '\e]133;A\aa\e]133;B\ab\n'; sleep .2`;
  expect((await run('bash', ['--norc'], { input, env: { SHUCK_TERMINAL: '' } })).stdout).toMatch(
    /^\d\nab\n$/,
  );
});

needing('dash').each(['(venv) ', '> ', 'x', '\x1b[32mok\x1b[0m: '])(
  'dash with PS1=%j has statuses',
  async (PS1) => {
    const shell = await opened('dash', [], { env: { PS1 } });
    expect(await shell.send('echo a; (exit 7)')).toMatchObject({ stdout: 'a\n', lastExitCode: 7 });
  },
);

describe('a text with several lines', () => {
  test('is typed a line per prompt, so each has its status and none its echo', async () => {
    const shell = await opened('bash', ['--norc']);
    expect(
      await shell.keys([
        'text:false\nfor a in 1 2\ndo echo $a; done\nread -p "Name? " n; echo "<$n>"\nada\n',
      ]),
    ).toMatchObject({
      stdout: '1\n2\nName? ada\n<ada>\n',
      lastExitCode: 0,
      note: told('linesFailed', [{ line: 'false', exitCode: 1 }], 1),
    });
  });

  test('does not spend its next command on a question', async () => {
    const { cwd } = homeWith({ notes: '' });
    const result = await run('bash', ['--norc'], { cwd, keys: ['text:rm -i notes\nyarn --version\nls\n'] });
    expect(result).toMatchObject({
      waiting: { kind: 'question' },
      unsentKeys: 1,
      note: told('textTypedInPart', 2),
    });
    expect(readdirSync(cwd)).toContain('notes');
  });

  test('that begins at a question keeps a later password secret', async () => {
    const script = 'read -p "User? " u; sleep .3; read -sp "Password: " p; echo; echo "got $p"';
    expect(await run('bash', ['-c', script], { keys: ['text:Ada\nsesame999\n'] })).toMatchObject(
      printed('User? Ada\nPassword: \ngot [hidden]\n'),
    );
  });

  test('stops at a failure, and what is left of it counts as a key', async () => {
    const shell = await opened('bash', ['--norc']);
    expect(
      await shell.keys(['text:false\necho a\necho b\n', 'Enter'], { stopOnFailure: true }),
    ).toMatchObject({
      stdout: '',
      unsentKeys: 2,
    });
  });
});

describe.each([
  ['waitFor', (text) => ({ waitFor: text })],
  ['until', (text) => ({ until: `match:${text}` })],
])('%s', (_, awaiting) => {
  test.each([{ input: 'sleep .3; echo do""ne # done' }, { keys: ['sleep .3; echo do""ne # done', 'Enter'] }])(
    'does not take the echo of %j for output',
    async (typed) => {
      const shell = await opened('bash', ['--norc']);
      expect((await shell.read({ ...typed, ...awaiting('done') })).stdout).toBe('done\n');
    },
  );

  test('finds output that is the same as an earlier reply', async () => {
    const script = 'read -p "Word? " w; sleep .3; seq 300; sleep .3; echo "$w"; sleep 100';
    const { stdout, timedOut } = await run('bash', ['-c', script], { input: 'again', ...awaiting('again') });
    expect([stdout.slice(-10), timedOut]).toEqual(['300\nagain\n', false]);
  });
});

test.each([
  [['text:true ERROR x', 'Backspace', 'Backspace', 'Enter']],
  [[`paste:true ERROR${'\ntrue'.repeat(20)}`, 'Enter']],
])('stopOn does not take the echo of %j for output', async (keys) => {
  const result = await run('bash', ['--norc'], {
    keys: [...keys, 'echo ERR""OR', 'Enter', 'x'],
    stopOn: ['ERROR'],
  });
  expect(result).toMatchObject({
    matched: 'ERROR',
    unsentKeys: 1,
    stdout: expect.stringMatching(/^ERROR\n$/m),
  });
});

test('waitFor takes line ends as they were printed, up to the prompt', async () => {
  const script = "printf 'count 1'; sleep .3; echo 0; sleep .3; echo count 1; sleep 100";
  expect((await run('bash', ['-c', script], { waitFor: 'count 1\n' })).stdout).toBe('count 10\ncount 1\n');
  const options = { env: { PS1: 'P$ ' }, input: 'echo $((6 * 7))', waitFor: '42\nP$' };
  expect(await run('bash', ['--norc'], options)).toMatchObject({ stdout: '42\n', timedOut: false });
});

test('a costly pattern beside stopOn does not outlast the timeout', async () => {
  const script = "console.log('a'.repeat(12000)); setInterval(() => console.log('tick'), 1)";
  const options = { until: 'match:.*ready', stopOn: ['FATAL'], timeoutMs: 1000 };
  expect((await run('node', ['-e', script], options)).timedOut).toBe(true);
});
