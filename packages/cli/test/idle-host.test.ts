// @module-tag long
import { expect, test } from 'vitest';
import { hostOf, userHome } from '../../../test/support/binary.js';
import { isAlive } from '../../../test/support/system.js';

test('the host leaves a minute after its last terminal', { timeout: 120_000 }, async () => {
  const { shuck } = userHome();
  await shuck(['--name', 'sh', 'bash', '--norc']);
  const host = await hostOf(shuck, 'sh');
  await shuck(['--close', 'sh']);
  expect(isAlive(host)).toBe(true);
  await expect.poll(() => isAlive(host), { timeout: 100_000, interval: 1000 }).toBe(false);
});
