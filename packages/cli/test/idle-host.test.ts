import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@shuck/core';
import { expect, onTestFinished, test } from 'vitest';
import { hostIn } from '../../../test/support/clock.js';
import { eventually, scratch } from '../../../test/support/system.js';

const MINUTE = 60_000;

async function host(limits) {
  const folder = join(scratch(), 'home');
  const { clock, left } = await hostIn(folder);
  const runner = connect(limits);
  onTestFinished(() => runner.close());
  const log = () => readFileSync(join(folder, 'host.log'), 'utf8');
  /** Its check comes due in the skip, and it logs at once that it leaves. */
  const staysFor = (ms) => {
    clock.skip(ms);
    return !log().includes('"leaving"');
  };
  return { ...runner, left, log, staysFor, hasSocket: () => existsSync(join(folder, 'run/host.sock')) };
}

test('a host with nothing to keep leaves after a minute', async () => {
  const { run, staysFor, left, log, hasSocket } = await host({ maxSessions: 0 });
  await expect(run('cat', [], { name: 'refused' })).rejects.toMatchObject({ code: 'LIMIT_REACHED' });
  expect([staysFor(MINUTE / 2), hasSocket(), staysFor(MINUTE / 2)]).toEqual([true, true, false]);
  await left;
  expect([hasSocket(), log()]).toEqual([false, expect.stringContaining('it was not needed')]);
});

test('a host stays for an open terminal, and for the hour in which it keeps the text of an ended one', async () => {
  const { run, list, staysFor, left } = await host();
  await run('bash', ['-c', 'read -p "Go? "; echo kept'], { name: 'job' });
  expect(staysFor(2 * MINUTE)).toBe(true);
  await run('', [], { sessionId: 'job', input: 'y' });
  await eventually(async () => (await list()).length === 0);
  expect(staysFor(55 * MINUTE)).toBe(true);
  expect((await run('', [], { sessionId: 'job', view: 'all' })).stdout).toBe('Go? y\nkept\n');
  expect(staysFor(5 * MINUTE)).toBe(false);
  await left;
});
