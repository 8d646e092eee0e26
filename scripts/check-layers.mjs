// Fails if anything in core imports from a layer above its own. Files at the top of src are the lowest layer.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { fileURLToPath } from 'node:url';

const LAYERS = [
  '.',
  'screen',
  'os',
  'detect',
  'launch',
  'input',
  'terminal',
  'output',
  'call',
  'trace',
  'host',
];
const ENTRY_POINTS = ['index.ts', 'internal.ts', 'host-main.ts'];
const source = process.argv[2] ?? fileURLToPath(new URL('../packages/core/src', import.meta.url));

const layerOf = (path) => LAYERS.indexOf(path.includes('/') ? path.split('/')[0] : '.');

const faults = readdirSync(source, { recursive: true })
  .filter((file) => file.endsWith('.ts') && !ENTRY_POINTS.includes(file))
  .flatMap((file) => {
    if (layerOf(file) < 0) return [`${file} is in no known layer`];
    return [...readFileSync(join(source, file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)]
      .map(([, path]) => normalize(join(dirname(file), path)))
      .filter((path) => layerOf(path) > layerOf(file))
      .map((path) => `${file} imports ${path}, which is above it`);
  });

if (faults.length > 0) {
  console.error(`${faults.join('\n')}\nThe order, from the bottom: ${LAYERS.slice(1).join(', ')}`);
  process.exit(1);
}
