/** Whose process has made a connection over loopback. */
import { SocketAddress } from 'node:net';
import { lazyDll } from '../platform/dll.js';
import { userOf } from '../platform/windows-access.js';
import type { Endpoint } from '../system-interface.js';
import { withProcess } from './processes.js';

const helper = lazyDll('iphlpapi.dll', {
  GetExtendedTcpTable: 'uint32 (void *, void *, int, uint32, int, uint32)',
});

const CONNECTIONS_WITH_OWNERS = 4;
const MAX_TABLE_BYTES = 8 * 1024 * 1024;

/** The offsets in MIB_TCPROW_OWNER_PID and MIB_TCP6ROW_OWNER_PID. A port stands right after its address and scope. */
const ROWS = {
  ipv4: { family: 2, bytes: 24, from: 4, to: 12, port: 4, pid: 20 },
  ipv6: { family: 23, bytes: 56, from: 0, to: 24, port: 20, pid: 52 },
};

const addressIn = (row: Buffer, at: number, family: keyof typeof ROWS): string =>
  family === 'ipv4'
    ? row.subarray(at, at + 4).join('.')
    : new SocketAddress({ family, address: row.toString('hex', at, at + 16).replace(/.{4}(?=.)/g, '$&:') })
        .address;

const unmapped = (address: string): string => address.replace(/^::ffff:(?=\d+\.)/, '');

function processOf(from: Endpoint, to: Endpoint): number | undefined {
  const family = unmapped(from.address).includes(':') ? 'ipv6' : 'ipv4';
  const layout = ROWS[family];
  const table = Buffer.allocUnsafe(MAX_TABLE_BYTES);
  const size = Uint32Array.of(table.length);
  if (helper().GetExtendedTcpTable(table, size, 0, layout.family, CONNECTIONS_WITH_OWNERS, 0) !== 0)
    return undefined;
  const isAt = (row: Buffer, at: number, { address, port }: Endpoint): boolean =>
    row.readUInt16BE(at + layout.port) === port && addressIn(row, at, family) === unmapped(address);
  for (let index = 0; index < table.readUInt32LE(0); index++) {
    const row = table.subarray(4 + index * layout.bytes);
    if (isAt(row, layout.from, from) && isAt(row, layout.to, to)) return row.readUInt32LE(layout.pid);
  }
  return undefined;
}

/** Another user's process cannot be looked at. */
export function peerAt(from: Endpoint, to: Endpoint): 'own' | 'other' | 'unknown' {
  const pid = processOf(from, to);
  if (!pid) return 'unknown';
  const user = withProcess(pid, userOf);
  return user && user === userOf() ? 'own' : 'other';
}
