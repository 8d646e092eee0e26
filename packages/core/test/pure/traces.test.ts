// @module-tag long
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { replay } from '../replay.js';

const FOLDER = new URL('../traces/', import.meta.url);

test.each(readdirSync(FOLDER))('%s replays as it was recorded', async (name) => {
  const trace = JSON.parse(readFileSync(new URL(name, FOLDER), 'utf8'));
  expect(await replay(trace)).toEqual({
    results: trace.calls.map(({ result }) => result),
    rules: trace.calls.map(({ rules }) => rules),
    mistakes: [],
  });
});
