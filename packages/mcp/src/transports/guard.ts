import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { ShuckError } from '@shuck/core';

interface Access {
  /** The address to listen on. */
  host: string;
  token?: string;
  publicHosts: readonly string[];
}

/** Says why a request's Host or Origin is turned away. */
export type HostCheck = (headers: IncomingHttpHeaders) => string | undefined;

const LOCAL_NAMES = ['localhost', '127.0.0.1', '[::1]'];

export const inUrl = (host: string): string => (isIP(host) === 6 ? `[${host}]` : host);

/** The host of a URL, or of a bare `name:port`, in lower case. */
function hostnameOf(address: string): string | undefined {
  const url = address.includes('://') ? address.trim() : `http://${inUrl(address.trim())}`;
  return URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, '') : undefined;
}

export const isLoopback = (host: string): boolean =>
  /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostnameOf(host) ?? '');

/** For a request whose Host header has passed the guard. */
export function originOf({ headers }: { headers: IncomingHttpHeaders }): string {
  const scheme = /^https\b/i.test(String(headers['x-forwarded-proto'])) ? 'https' : 'http';
  return new URL(`${scheme}://${headers.host}`).origin;
}

/** Off loopback a sign-in has to use HTTPS, also behind a proxy that does not say so. */
export function issuerOf(request: { headers: IncomingHttpHeaders }): string {
  const origin = originOf(request);
  return isLoopback(origin) ? origin : new URL(`https://${request.headers.host}`).origin;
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

/** Throws if these settings are unsafe. */
export function createHostCheck(access: Access): HostCheck {
  checkAccess(access);
  const { host, publicHosts } = access;
  const names = [...LOCAL_NAMES, host, ...publicHosts].map(hostnameOf);
  const isOurs = (name: string | undefined): boolean => name !== undefined && names.includes(name);
  // DNS rebinding needs a name, so a server on a network may be called by any address.
  const isAddress = (name = ''): boolean => !isLoopback(host) && isIP(name.replace(/^\[|\]$/g, '')) !== 0;
  const cure = "If that is this server's public name, set SHUCK_PUBLIC_HOST to it";
  return (headers) => {
    const asked = hostnameOf(headers.host ?? '');
    if (!isOurs(asked) && !isAddress(asked)) return `The Host header is not allowed. ${cure}`;
    const from = headers.origin === undefined ? asked : hostnameOf(headers.origin);
    return isOurs(from) || from === asked ? undefined : `The Origin header is not allowed. ${cure}`;
  };
}
