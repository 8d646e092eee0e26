import { readFileSync } from 'node:fs';
import { tryRead } from '../../descriptors.js';
import type { Endpoint } from '../system-interface.js';
import { libc } from './libc.js';

const MAX_REMEMBERED = 10_000;
const LISTENING = '0A';

/** By inode, the port on which a socket listens, or 0 if it is connected. Reading the tables takes milliseconds. */
const known = new Map<string, number>();
const protocol = Buffer.alloc(32);

function isTcp(path: string): boolean {
  const length = libc().getxattr(path, 'system.sockprotoname', protocol, protocol.length);
  return length < 0 || /^(?:MP)?TCP/.test(protocol.toString('latin1', 0, length));
}

function learn(pid: number, inodes: Set<string>): void {
  for (const name of ['tcp', 'tcp6']) {
    const table = tryRead(() => readFileSync(`/proc/${pid}/net/${name}`, 'latin1')) ?? '';
    for (const [, port = '', state, inode = ''] of table.matchAll(
      /^ *\d+: \w+:(\w+) \S+ (\w+)(?: +\S+){5} +(\d+)/gm,
    ))
      if (inodes.has(inode)) known.set(inode, state === LISTENING ? Number.parseInt(port, 16) : 0);
  }
}

/** The TCP ports on which a Linux process listens. `opened` says what each of its descriptors leads to. */
export function listeningPorts(pid: number, opened: { fd: number; target: string }[]): number[] {
  if (known.size > MAX_REMEMBERED) known.clear();
  const sockets = opened.flatMap(({ fd, target }) =>
    target.startsWith('socket:[') ? { fd, inode: target.slice('socket:['.length, -1) } : [],
  );
  const unknown = sockets.filter(({ fd, inode }) => !known.has(inode) && isTcp(`/proc/${pid}/fd/${fd}`));
  if (unknown.length > 0) learn(pid, new Set(unknown.map(({ inode }) => inode)));
  return sockets.flatMap(({ inode }) => known.get(inode) || []);
}

/** As the tables spell it, in which an IPv4 address may stand within an IPv6 one. */
function patternOf({ address, port }: Endpoint): string {
  const hex = (number: number, digits: number): string =>
    number.toString(16).toUpperCase().padStart(digits, '0');
  const bytes = address
    .replace('::ffff:', '')
    .split('.')
    .reverse()
    .map((byte) => hex(Number(byte), 2));
  return `${address === '::1' ? '0{24}01000000' : `(?:0{16}FFFF0000)?${bytes.join('')}`}:${hex(port, 4)}`;
}

/** A socket that its process has closed has no inode, and is listed as root's. */
export async function userOfConnection(from: Endpoint, to: Endpoint): Promise<number | undefined> {
  const row = new RegExp(String.raw`: ${patternOf(from)} ${patternOf(to)}(?: +\S+){4} +(\d+) +\d+ +[1-9]`);
  const { readFile } = process.getBuiltinModule('node:fs/promises');
  for (const name of ['tcp', 'tcp6']) {
    const [, user] = row.exec(await readFile(`/proc/net/${name}`, 'latin1').catch(() => '')) ?? [];
    if (user) return Number(user);
  }
  return undefined;
}
