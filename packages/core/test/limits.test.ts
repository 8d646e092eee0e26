// @module-tag any-probe
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRunner } from '@shuck/core';
import { expect, onTestFinished, test } from 'vitest';
import { allEnd, IDLE_MS, isAlive, pidsIn, printed, scratch, skippingRunner } from './helpers.js';

function limited(limits) {
  const runner = createRunner(limits);
  onTestFinished(() => runner.close());
  return runner;
}

const refused = (call, code, message = '') =>
  expect(call).rejects.toMatchObject({ code, message: expect.stringContaining(message) });
const UNTIL_GO = ['-c', 'echo $$ >>pids; until [ -e go ]; do sleep .05; done'];
const AT_QUESTION = ['-c', 'echo $$ >>pids; read -p "Sure? " a; echo $a'];

test('an allowlist goes by path, and tells two links to one script apart', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'echo'), '#!/bin/sh\nbasename "$0"', { mode: 0o755 });
  for (const name of ['client', 'dropper']) symlinkSync('echo', join(cwd, name));
  const { run, start } = limited({
    allowCommands: ['echo', join(cwd, 'client'), 'not-installed'],
    allowEnv: ['PATH'],
  });
  expect(await run('echo', ['hi'])).toMatchObject(printed('hi\n'));
  expect(await run('./client', [], { cwd })).toMatchObject(printed('client\n'));
  await refused(run('./dropper', [], { cwd }), 'NOT_ALLOWED', 'echo');
  await refused(run('./echo', [], { cwd }), 'NOT_ALLOWED');
  await refused(run('echo', [], { env: { PATH: cwd } }), 'NOT_ALLOWED');
  await refused(run('echo', [], { env: { BASH_ENV: 'x' } }), 'NOT_ALLOWED', 'BASH_ENV');
  await refused(start('bash'), 'NOT_ALLOWED');
  await refused(run('not-installed'), 'NOT_FOUND');
});

test('under an allowlist the login shell is never asked', async () => {
  const home = scratch();
  writeFileSync(join(home, '.bash_profile'), 'touch ~/asked; versions() { :; }');
  const { run } = limited({ allowCommands: ['versions'], allowEnv: ['HOME', 'SHELL'] });
  await refused(run('versions', [], { env: { HOME: home, SHELL: 'bash' } }), 'NOT_FOUND');
  expect(existsSync(join(home, 'asked'))).toBe(false);
});

test('an allowlist warns of what is missing and of what runs other programs', () => {
  expect(limited({ allowCommands: ['echo'] }).warnings).toEqual([]);
  expect(limited({ allowCommands: ['bash', 'nope'] }).warnings).toEqual([
    expect.stringMatching(/not installed: nope/),
    expect.stringMatching(/no sandbox: bash/),
  ]);
  expect(limited({ allowCommands: ['tcsh', 'doas', 'duckdb'] }).warnings.at(-1)).toMatch(
    /tcsh, doas, duckdb can/,
  );
});

test('a mistyped limit is refused, not ignored', () => {
  expect(() => createRunner({ allowedCommands: ['ls'] })).toThrow(/allowCommands/);
  expect(() => createRunner({ allowCommands: 'ls' })).toThrow(/allowCommands/);
});

test("the operator's timeout caps the caller's, and the result says so", async () => {
  const { run } = limited({ maxTimeoutMs: 300 });
  expect(await run('sleep', ['60'])).toMatchObject({ timedOut: true, timeoutCapMs: 300 });
  expect(await run('sleep', ['60'], { timeoutMs: 100 })).not.toHaveProperty('timeoutCapMs');
});

test('calls past the cap wait their turn, and past the queue are refused', async () => {
  const cwd = scratch();
  const { run } = limited({ maxRunning: 1, maxQueued: 1 });
  const first = run('bash', UNTIL_GO, { cwd });
  await refused(run('echo', [], { timeoutMs: 50 }), 'LIMIT_REACHED', 'turn');
  const second = run('ls', ['go'], { cwd });
  await refused(run('echo'), 'LIMIT_REACHED', 'queue');
  writeFileSync(join(cwd, 'go'), '');
  expect([(await first).exitCode, (await second).stdout]).toEqual([0, 'go\n']);
});

test('at the limit of open terminals a new one is refused, and the old one lives', async () => {
  const options = { cwd: scratch(), keepOpen: true };
  const { run } = limited({ maxSessions: 1 });
  const { sessionId } = await run('bash', AT_QUESTION, options);
  await refused(run('bash', AT_QUESTION, options), 'LIMIT_REACHED', sessionId);
  expect(await run('bash', [], { sessionId, input: 'y' })).toMatchObject(printed('y\ny\n'));
  expect((await run('bash', AT_QUESTION, options)).sessionId).toBeDefined();
});

test('an idle terminal expires', async () => {
  const cwd = scratch();
  const { run, clock } = skippingRunner();
  const { sessionId } = await run('bash', AT_QUESTION, { cwd, keepOpen: true });
  const pids = await pidsIn(cwd);
  clock.skip(IDLE_MS);
  await allEnd(pids);
  await refused(run('bash', [], { sessionId }), 'NO_SESSION', 'expired');
});

test('closing lets calls finish within the grace, then ends everything', async () => {
  const [quick, slow] = [scratch(), scratch()];
  const runner = skippingRunner();
  await runner.start('bash', AT_QUESTION, { cwd: slow });
  const finishing = runner.run('bash', UNTIL_GO, { cwd: quick, timeoutMs: IDLE_MS });
  const endless = refused(
    runner.run('bash', UNTIL_GO, { cwd: slow, timeoutMs: IDLE_MS }),
    'LIMIT_REACHED',
    'shutting down',
  );
  const pids = await pidsIn(slow, 2);
  const closing = runner.close(IDLE_MS / 2);
  writeFileSync(join(quick, 'go'), '');
  await refused(runner.run('echo'), 'LIMIT_REACHED', 'shutting down');
  expect([(await finishing).exitCode, pids.filter(isAlive)]).toEqual([0, pids]);
  runner.clock.skip(IDLE_MS / 2);
  await Promise.all([closing, endless]);
  expect(pids.filter(isAlive)).toEqual([]);
});

test('closing a terminal that has expired repeats no output', async () => {
  const cwd = scratch();
  const { start, clock } = skippingRunner();
  const terminal = await start('bash', AT_QUESTION, { cwd });
  clock.skip(IDLE_MS);
  await allEnd(await pidsIn(cwd));
  expect(await terminal.close()).toMatchObject({ stdout: '', exitCode: null });
});

test('a grace without end lets a call finish', async () => {
  const runner = limited();
  const [result] = await Promise.all([runner.run('sleep', ['0.2']), runner.close(Infinity)]);
  expect(result.exitCode).toBe(0);
});
