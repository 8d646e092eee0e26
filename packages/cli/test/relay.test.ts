// @module-tag long
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect, execute, userHome } from '../../../test/support/binary.js';
import { ROOT, scratch } from '../../../test/support/system.js';
import { remotely, sshServer } from '../../core/test/remote.js';

const server = sshServer();

function wipeScript() {
  const folder = scratch();
  const path = join(folder, 'wipe');
  const text = `#!/bin/bash\nprintf "Wipe? [Y/n] "; read a; [ "$a" = n ] || touch ${folder}/wiped`;
  writeFileSync(path, text, { mode: 0o755 });
  return { path, hasWiped: () => existsSync(join(folder, 'wiped')) };
}

remotely.each([false, true])(
  'the command keeps a far question open on the host, with ssh in a script: %s',
  async (isHidden) => {
    const { shuck } = userHome();
    const { path, hasWiped } = wipeScript();
    const words = ['ssh', ...(await server()), path];
    writeFileSync(`${path}-there`, `#!/bin/sh\n${words.join(' ')}\n`, { mode: 0o755 });
    const { status, stderr } = await shuck(isHidden ? [`${path}-there`] : words);
    const [, name] = /--session (\S+)/.exec(stderr);
    expect(status).toBe(123);
    expect((await shuck(['--session', name, '--input', 'n'])).status).toBe(0);
    expect(hasWiped()).toBe(false);
  },
);

test('a command starts no host for a mere word, and runs where none can start', async () => {
  const { shuck, folder } = userHome();
  expect([(await shuck(['echo', 'ssh'])).stdout, existsSync(folder)]).toEqual(['ssh\n', false]);
  const env = { SHUCK_HOME: '/dev/null/home' };
  expect(await shuck(['ssh', '-V'], { env })).toMatchObject({ status: 0 });
});

remotely('a terminal that was kept unasked does not keep a process alive', async () => {
  const args = JSON.stringify(['-t', ...(await server()), wipeScript().path]);
  const program = `import { run } from '@shuck/core'; console.log(typeof (await run('ssh', ${args})).sessionId)`;
  const cwd = join(ROOT, 'packages/cli');
  expect(await execute(process.execPath, ['--input-type=module', '-e', program], { cwd })).toMatchObject({
    stdout: 'string\n',
    status: 0,
  });
});

test('advice fits the case: a name is no session_id, and a call that was still typing can go on', async () => {
  const { run, call } = await connect('current stdio', userHome());
  await run({ command: 'bash', args: ['--norc'], name: 'sh' });
  expect(JSON.stringify(await call({ name: 'sh', input: 'true' }))).toContain('as the session_id');
  const { note } = await run({ session_id: 'sh', input: 'true\n'.repeat(100_000), timeout_secs: 1 });
  expect(note).toContain('still typing');
});
