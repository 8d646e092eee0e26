/** What a call has that was probably not meant as it is taken. It runs all the same, and its note says so. */

import { nearestKey } from '../engine/keyboard/keys.js';
import { type Notice, notice } from '../notices.js';
import type { RunOptions } from '../types.js';

const MAX_TOLD = 3;

export function typosIn({ keys = [], list, waitFor, stopOn, until, grep }: RunOptions): Notice[] {
  const misspelt = [...new Set(keys)].flatMap((key) => {
    const meant = nearestKey(key);
    return meant ? [notice('misspeltKey', key, meant)] : [];
  });
  const waits = [waitFor, stopOn, until, grep].some((value) => value?.length);
  return [...misspelt.slice(0, MAX_TOLD), ...(list && waits ? [notice('listIgnoresWaits')] : [])];
}
