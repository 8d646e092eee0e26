const isToday = (date: Date): boolean => date.toDateString() === new Date().toDateString();

/** With its day, unless that is today. */
export function timeOf(when: number | string): string {
  const date = new Date(when);
  const day = isToday(date) ? {} : ({ month: 'short', day: 'numeric' } as const);
  return date.toLocaleString(undefined, { ...day, hour: '2-digit', minute: '2-digit', second: '2-digit' });
}

export function durationOf(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  if (ms < 100_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 6_000_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

export function sizeOf(bytes: number): string {
  return bytes < 1_000_000 ? `${Math.ceil(bytes / 1000)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

export const baseNameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1) || path;

/** Only the last part of each long path is left, so that the words after it have room. A URL stays whole. */
export const withShortPaths = (text: string): string =>
  text.replace(
    /(\w+:\/\/\S*|\b(?<![./~-])[\w-]+(?:\.[a-z][\w-]*)+[/:]\w\S*)|[\w.~-]*(?:\/[^\s/'"`]+)+(?=\/[^\s/])/g,
    (folders, url) => (!url && folders.length > 12 ? '…' : folders),
  );

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
