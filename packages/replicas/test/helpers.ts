import { connect, httpServer } from '../../../test/support/binary.js';
import { scratch } from '../../../test/support/system.js';

export async function replica({ url }, env) {
  const server = await httpServer([], { SHUCK_REDIS_URL: url, TMPDIR: scratch(), ...env });
  return { ...server, ...(await connect('current /mcp', server)) };
}

export const refusal = async (calling) => (await calling).content[0].text;
