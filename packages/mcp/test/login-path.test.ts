import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../../test/support/binary.js';
import { needing, pathOf } from '../../../test/support/programs.js';
import { allEnd, eventually, pidsIn } from '../../../test/support/system.js';
import { homeWith, told } from '../../core/test/helpers.js';

const PATH = '/usr/bin:/bin';

/** A server as a desktop app starts it, for a user who has `mytool` in ~/tools. */
async function serverFor(shell, files, flags) {
  const { cwd, env } = homeWith(files);
  mkdirSync(join(cwd, 'tools'));
  for (const name of ['mytool', 'ls'])
    writeFileSync(join(cwd, 'tools', name), '#!/bin/sh\necho mine\n', { mode: 0o755 });
  return {
    home: cwd,
    ...(await connect('current stdio', { env: { ...env, PATH, SHELL: pathOf(shell) }, flags })),
  };
}

const POSIX = 'echo welcome; export PATH=$HOME/tools:$PATH LEAK=1';

for (const [shell, file, text] of [
  ['zsh', '.zshrc', POSIX],
  ['bash', '.bash_profile', POSIX],
  ['bash', '.profile', `${POSIX}; exec sh`],
  ['fish', '.config/fish/config.fish', 'set -gx PATH $HOME/tools $PATH; set -gx LEAK 1'],
  ['tcsh', '.login', 'set path = ($HOME/tools $path); setenv LEAK 1'],
])
  needing(shell)(
    `a script finds a tool that ${file} adds, after the server's own folders, and no other variable comes`,
    async () => {
      const { run } = await serverFor(shell, { [file]: `${text}\n` });
      // On a busy machine the answer may come after the first calls.
      await eventually(async () => (await run({ shell: 'mytool' })).exit_code === 0);
      expect((await run({ shell: 'mytool; ls -d /; echo "[$LEAK]"' })).stdout).toBe('mine\n/\n[]\n');
    },
  );

needing('zsh')(
  'a .zshrc that puts another program in its place does not cost the PATH of .zprofile',
  async () => {
    const { run } = await serverFor('zsh', { '.zprofile': POSIX, '.zshrc': 'exec false' });
    await eventually(async () => (await run({ shell: 'mytool' })).exit_code === 0);
  },
);

test('a start-up file that never ends holds up no call, and ends with the server', async () => {
  const { run, client, home } = await serverFor('bash', {
    '.bash_profile': 'echo $$ >~/pids; while [ -d ~ ]; do sleep .2; done',
  });
  expect((await run({ shell: 'echo $PATH' })).stdout).toBe(`${PATH}\n`);
  expect((await run({ shell: 'mytool' })).note).toEqual(told('pathPending'));
  const pids = await pidsIn(home);
  await client.close();
  await allEnd(pids);
});

test('a start-up file that is cut short can remove its lock', async () => {
  const locking = `bash -c 'trap "rm ~/lock" EXIT; touch ~/lock; echo $$ >~/pids; while [ -d ~ ]; do sleep .2; done'`;
  const { client, home } = await serverFor('bash', { '.bash_profile': locking });
  const pids = await pidsIn(home);
  await client.close();
  await allEnd(pids);
  expect(existsSync(join(home, 'lock'))).toBe(false);
});

test('under an allowlist no start-up file is run', async () => {
  const { run, home } = await serverFor('bash', { '.bash_profile': `touch ~/asked; ${POSIX}` }, [
    '--allow-commands',
    'printenv',
  ]);
  expect((await run({ command: 'printenv', args: ['PATH'] })).stdout).toBe(`${PATH}\n`);
  expect(existsSync(join(home, 'asked'))).toBe(false);
});
