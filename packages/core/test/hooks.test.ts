// @module-tag any-probe
import { mkdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { homeWith, needing, opened, runnerWith, scratch } from './helpers.js';

const plainBash = (options) => opened('bash', ['--norc'], { ...homeWith({ '.zshrc': '' }), ...options });

test('a shell whose PROMPT_COMMAND cannot be written has its marks in the prompt', async () => {
  const home = homeWith({ '.bashrc': 'readonly PROMPT_COMMAND=true' });
  const terminal = await opened('bash', [], home);
  for (const input of ['false', 'bash\nfalse'])
    expect(await terminal.send(input)).toMatchObject({ stdout: '', lastExitCode: 1 });
});

test.each([
  ['bash', ''],
  ['bash', 'readonly PROMPT_COMMAND=true'],
  ['dash', ''],
  ['zsh', 'setopt prompt_subst'],
])("to %s after %j, a folder's name stays text", async (shell, setting) => {
  const home = homeWith({ '.bashrc': `${setting}\nPS1='$ '`, '.zshrc': setting });
  const name = '$(touch ran) `touch ran`;%s';
  mkdirSync(join(home.cwd, name));
  const { run: start, list } = runnerWith();
  const result = await start(shell, [], { ...home, name: 'sh', input: 'cd ./*touch*\nls -A; false' });
  expect(result).toMatchObject({ stdout: '', lastExitCode: 1 });
  expect(basename((await list())[0].cwd)).toBe(name);
});

test('the hooks fire no trap, keep $? and $_, and write into no file', async () => {
  const cwd = scratch();
  const terminal = await plainBash({ cwd });
  const trapped = await terminal.send('n=0; trap "((++n))" ERR\nfalse last\necho $? $_ $n');
  expect(trapped.stdout).toBe('1 last 1\n');
  expect(await terminal.send('unset PROMPT_COMMAND; false && :\necho $? $n')).toMatchObject({
    stdout: '1 1\n',
  });
  await terminal.send('exec 3>&1 >out\necho data\nexec >&3');
  expect(readFileSync(join(cwd, 'out'), 'utf8')).toBe('data\n');
});

test('output cannot fake a status, even with a mark that the shell has printed before', async () => {
  const terminal = await plainBash();
  const marks = String.raw`\e]133;D;0\a\e]133;A\a\e]133;A;nonce=%s;1;0;c;;/\a\e]133;B\a`;
  const result = await terminal.send(`printf '${marks}' $__shuck_id; sleep .3; false\necho next`);
  expect(result).toMatchObject({ stdout: 'next\n', note: expect.stringContaining('with status 1') });
});

test.each([
  // On a loaded machine tee may take longer than the hook waits for it.
  'sleep() { command sleep 1; }; exec > >(tee log) 2>&1',
  'exec 2> >(cat >log)',
])('after %s each command has its own output and status', async (input) => {
  const terminal = await plainBash({ input });
  expect(await terminal.send('seq 3; false')).toMatchObject({ stdout: '1\n2\n3\n', lastExitCode: 1 });
  expect(await terminal.send('echo a')).toMatchObject({ stdout: 'a\n', lastExitCode: 0 });
});

needing('fish')('a line that fish cannot parse has failed, and the next does not join it', async () => {
  const terminal = await opened('fish', [], homeWith({}));
  expect(await terminal.send('echo )')).toMatchObject({
    stdout: expect.stringContaining("Unexpected ')'"),
    waiting: { kind: 'prompt' },
    lastExitCode: 1,
  });
  expect(await terminal.send('echo next')).toMatchObject({ stdout: 'next\n', lastExitCode: 0 });
});

needing('fish')('Ctrl+C at an empty prompt of fish, which shows nothing, leaves it ready', async () => {
  const terminal = await opened('fish', [], homeWith({}));
  expect((await terminal.send('', { keys: ['Ctrl+C'] })).waiting.kind).toBe('prompt');
  expect((await terminal.send('echo next')).stdout).toBe('next\n');
});

needing('zsh')("blanks at the end of output are not taken for zsh's padding", async () => {
  const terminal = await opened('zsh', [], homeWith({ '.zshrc': '' }));
  expect((await terminal.send('printf "a  "')).stdout).toBe('a  ');
});
