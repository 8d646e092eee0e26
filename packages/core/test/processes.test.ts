import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { expect, test } from 'vitest';
import { allEnd, bash, hasKernelProbe, isAlive, needing, pidsIn, printed, scratch } from './helpers.js';

/** Starts `sleep` in a session of its own, which records its id. */
const detached = (then = '') =>
  `node -e "const { pid } = child_process.spawn('sleep', ['60'], { detached: true, stdio: 'ignore' }); fs.appendFileSync('pids', pid + '\\n'); ${then}"`;

async function abortOnce(script, pidCount) {
  const cwd = scratch();
  const controller = new AbortController();
  const running = bash(script, { cwd, signal: controller.signal });
  const pids = await pidsIn(cwd, pidCount);
  controller.abort('enough');
  await expect(running).rejects.toBe('enough');
  return { cwd, pids };
}

test('exit codes and signals are the true ones', async () => {
  expect(await bash('exit 37')).toMatchObject({ exitCode: 37 });
  expect(await bash('kill -SEGV $$')).toMatchObject({ exitCode: 139, signal: 'SIGSEGV' });
});

test('a timeout keeps the output so far, and has no exit code or signal', async () => {
  const result = await bash('printf "half"; exec sleep 60', { timeoutMs: 1500 });
  expect(result).toEqual({ stdout: 'half', exitCode: null, timedOut: true, durationMs: expect.any(Number) });
});

test('an abort ends other groups and sessions, and those that ignore polite signals', async () => {
  const { pids } = await abortOnce(
    `set -m; trap "" HUP TERM; echo $$ >pids; sleep 60 & echo $! >>pids; ${detached()}`,
    3,
  );
  expect(pids.filter(isAlive)).toEqual([]);
});

// Only /proc shows the variable by which an orphan in a session of its own is known.
test.runIf(hasKernelProbe)('an abort ends a daemon whose parent has gone', async () => {
  const { pids } = await abortOnce(`${detached('process.exit()')}; echo $$ >>pids; sleep 60`, 2);
  expect(pids.filter(isAlive)).toEqual([]);
});

test('a program gets the chance to clean up', async () => {
  const { cwd } = await abortOnce(
    'trap "touch cleaned; exit" TERM; echo $$ >pids; while :; do sleep .05; done',
    1,
  );
  expect(existsSync(join(cwd, 'cleaned'))).toBe(true);
});

test("ending one call leaves another's program alone", async () => {
  const cwd = scratch();
  const other = bash('until [ -e go ]; do sleep .05; done; echo alive', { cwd });
  await abortOnce('echo $$ >pids; sleep 60', 1);
  writeFileSync(join(cwd, 'go'), '');
  expect(await other).toMatchObject(printed('alive\n'));
});

test('an aborted signal starts nothing', async () => {
  const cwd = scratch();
  await expect(bash('touch ran', { cwd, signal: AbortSignal.abort('no') })).rejects.toBe('no');
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test('a background child outlives a normal exit, and does not hold the call', async () => {
  const cwd = scratch();
  expect(await bash('trap "" HUP; sleep 50 & echo $! >pids; echo up', { cwd })).toMatchObject(
    printed('up\n'),
  );
  const pids = await pidsIn(cwd);
  expect(pids.filter(isAlive)).toEqual(pids);
  process.kill(pids[0], 'SIGKILL');
  await allEnd(pids);
});

for (const [shell, profile] of [
  ['bash', '.bash_profile'],
  ['zsh', '.zshrc'],
]) {
  needing(shell)(`a function or command of the login shell is found: ${shell}`, async () => {
    const home = scratch();
    mkdirSync(join(home, 'bin'));
    writeFileSync(join(home, 'bin/tool'), '#!/bin/sh\necho tool "$1"', { mode: 0o755 });
    writeFileSync(
      join(home, profile),
      'echo Welcome\nPATH=$HOME/bin:$PATH\nversions() { printf "<%s>" "$@"; return 3; }',
    );
    const options = { env: { HOME: home, ZDOTDIR: home, SHELL: shell } };
    expect(await run('versions', ['a b', '$(id)'], options)).toMatchObject({
      stdout: '<a b><$(id)>',
      exitCode: 3,
    });
    expect(await run('tool', ['*'], options)).toMatchObject(printed('tool *\n'));
    await expect(run('no-such;id', [], options)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });
}
