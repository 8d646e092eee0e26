import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { ShuckError } from '@shuck/core';

export interface Access {
  /** The address to listen on. */
  host: string;
  token?: string;
  publicHosts: readonly string[];
}

export interface Refusal {
  status: 401 | 403;
  message: string;
}

const LOCAL_NAMES = ['localhost', '127.0.0.1', '[::1]'];

export const inUrl = (host: string): string => (isIP(host) === 6 ? `[${host}]` : host);

/** The host of a URL, or of a bare `name:port`, in lower case. */
function hostnameOf(address: string): string | undefined {
  const url = address.includes('://') ? address.trim() : `http://${inUrl(address.trim())}`;
  return URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, '') : undefined;
}

export const isLoopback = (host: string): boolean =>
  /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostnameOf(host) ?? '');

/** Digests have one length, so the comparison takes the same time whatever was sent. */
const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export const isSameSecret = (given: string, expected: string): boolean =>
  timingSafeEqual(digest(given), digest(expected));

export const bearerIn = ({ authorization = '' }: IncomingHttpHeaders): string =>
  /^bearer +(.*)$/i.exec(authorization)?.[1] ?? '';

/** For a request whose Host header has passed the guard. */
export function originOf({ headers }: IncomingMessage): string {
  const scheme = /^https\b/i.test(String(headers['x-forwarded-proto'])) ? 'https' : 'http';
  return new URL(`${scheme}://${headers.host}`).origin;
}

function checkAccess({ host, token, publicHosts }: Access): void {
  const invalid = (message: string): ShuckError => new ShuckError('INVALID_OPTION', message);
  const cure = 'Make one with: export SHUCK_TOKEN=$(openssl rand -hex 32)';
  if (!token && (!isLoopback(host) || publicHosts.length > 0)) {
    const reach = JSON.stringify(isLoopback(host) ? publicHosts[0] : host);
    throw invalid(`SHUCK_TOKEN is not set, and anyone who reaches ${reach} could run commands. ${cure}`);
  }
  if (token && /[^ -~]/.test(token))
    throw invalid(`SHUCK_TOKEN holds characters that no header can carry. ${cure}`);
  const bad = publicHosts.find((name) => !hostnameOf(name));
  if (bad !== undefined)
    throw invalid(`SHUCK_PUBLIC_HOST must list host names, and ${JSON.stringify(bad)} is none`);
}

/** Throws if these settings are unsafe. The function that it returns says why a request is turned away. */
export function createGuard(access: Access): (headers: IncomingHttpHeaders) => Refusal | undefined {
  checkAccess(access);
  const { host, token, publicHosts } = access;
  const names = [...LOCAL_NAMES, host, ...publicHosts].map(hostnameOf);
  const isOurs = (name: string | undefined): boolean => name !== undefined && names.includes(name);
  // DNS rebinding needs a name, so a server on a network may be called by any address.
  const isAddress = (name = ''): boolean => !isLoopback(host) && isIP(name.replace(/^\[|\]$/g, '')) !== 0;
  const cure = "If that is this server's public name, set SHUCK_PUBLIC_HOST to it";
  return (headers) => {
    const asked = hostnameOf(headers.host ?? '');
    if (!isOurs(asked) && !isAddress(asked))
      return { status: 403, message: `The Host header is not allowed. ${cure}` };
    const from = headers.origin === undefined ? asked : hostnameOf(headers.origin);
    if (!isOurs(from) && from !== asked) {
      return { status: 403, message: `The Origin header is not allowed. ${cure}` };
    }
    if (!token || isSameSecret(bearerIn(headers), token)) return undefined;
    return {
      status: 401,
      message: "Send the server's SHUCK_TOKEN in the header Authorization: Bearer TOKEN",
    };
  };
}
