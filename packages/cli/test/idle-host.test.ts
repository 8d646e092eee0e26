// @module-tag long

import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { connect, userHome } from '../../../test/support/binary.js';

const hasHost = ({ folder }) =>
  readdirSync(folder, { recursive: true }).some((path) => /host.*\.sock/.test(path));

test('a host with nothing to keep leaves after a minute, and one with an ended terminal stays', {
  timeout: 120_000,
}, async () => {
  const [empty, keeping] = [userHome(), userHome()];
  await keeping.shuck(['--name', 'job', 'echo', 'kept']);
  await sleep(1000);
  const { client, call } = await connect('current stdio', { env: empty.env, flags: ['--max-sessions', '0'] });
  expect([(await call({ command: 'cat', name: 'refused' })).isError, hasHost(empty)]).toEqual([true, true]);
  await client.close();
  await expect.poll(() => hasHost(empty), { timeout: 100_000, interval: 1000 }).toBe(false);
  expect((await keeping.shuck(['--session', 'job', '--view', 'all'])).stdout).toBe('kept\n');
});
