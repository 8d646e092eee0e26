import { expect, test } from 'vitest';
import { encode } from '../../src/hosting/daemon/protocol.js';
import { RemoteHost } from '../../src/hosting/daemon/remote-host.js';

test("a refusal that only a later version knows comes in the host's own words", async () => {
  const host = new RemoteHost(() => {});
  const listing = host.list({});
  const problem = { name: 'fromALaterVersion' };
  host.receive(encode({ type: 'error', id: 1, code: 'NOT_ALLOWED', message: 'Not now', problem }));
  await expect(listing).rejects.toMatchObject({ code: 'NOT_ALLOWED', message: 'Not now' });
});
