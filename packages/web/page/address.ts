/** What follows the `#` says what the page shows. */

export const inAddress = (name: string): string | undefined =>
  new URLSearchParams(location.hash.slice(1)).get(name) ?? undefined;

export const addressOf = (name: 'terminal' | 'recording', value: string): string =>
  `#${name}=${encodeURIComponent(value)}`;

export const isSameName = (one: string, other: string): boolean =>
  one.trim().toLowerCase() === other.trim().toLowerCase();

/** It leaves no step for the browser's Back. */
export const replaceAddress = (hash: string): void =>
  history.replaceState(null, '', location.pathname + hash);
