import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FLAGS } from '../packages/cli/src/flags.js';
import { INPUT_SCHEMA, OUTPUT_SCHEMA } from '../packages/mcp/src/schema.js';
import { execute } from './support/binary.js';
import { ROOT, scratch } from './support/system.js';

const page = readFileSync(join(ROOT, 'docs/reference.md'), 'utf8');

test('the reference is up to date', async () => {
  const file = join(scratch(), 'reference.md');
  const script = join(ROOT, 'scripts/write-reference.mjs');
  expect(await execute(process.execPath, [script, file])).toMatchObject({ status: 0, stderr: '' });
  expect(page, 'Run "npm run docs"').toBe(readFileSync(file, 'utf8'));
});

test('it has a row for every field and flag', () => {
  const names = [
    ...Object.keys({ ...INPUT_SCHEMA.properties, ...OUTPUT_SCHEMA.properties }),
    ...Object.entries(FLAGS).map(([name, { value = '' }]) => `--${name} ${value}`.trim()),
  ];
  expect(names.filter((name) => !page.includes(`| \`${name}\` |`))).toEqual([]);
});

test('it is short, and has the headings that other pages link to', () => {
  expect(page.match(/[^\s|]+/g).length).toBeLessThan(2000);
  expect(page.match(/(?<=^## ).*/gm)).toEqual(['Options of a call', 'The result', 'Other jobs', 'Settings']);
});
