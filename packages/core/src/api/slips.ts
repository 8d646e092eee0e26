/** What a call has that was probably not meant as it is taken. It runs all the same, and its note says so. */
import { quote } from '../errors.js';
import { nearestKey } from '../terminal/keys.js';
import type { RunOptions } from '../types.js';

const MAX_TOLD = 3;

export function slipsIn({ keys = [], list, waitFor, stopOn, until, grep }: RunOptions): string[] {
  const misspelt = [...new Set(keys)].flatMap((key) => {
    const meant = nearestKey(key);
    return meant ? [`${quote(key)} is no key, and was taken for text. The key is ${meant}.`] : [];
  });
  const waits = [waitFor, stopOn, until, grep].some((value) => value?.length);
  return [
    ...misspelt.slice(0, MAX_TOLD),
    ...(list && waits
      ? ['A list waits for nothing and searches nothing, so the fields for that were ignored.']
      : []),
  ];
}
