// Fails if a folder of core imports from one above it, if any package has an import circle, or if the system is
// asked for outside the one place that chooses it.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { fileURLToPath } from 'node:url';

/** From the bottom. Files at the top of src are the lowest layer. */
const LAYERS = [
  '.',
  'options',
  'programs',
  'screen',
  'os',
  'policy',
  'launch',
  'sandbox',
  'detect',
  'terminal',
  'storage',
  'transcript',
  'owner',
  'input',
  'call',
  'trace',
  'sessions',
  'daemon',
  'api',
];
const ENTRY_POINTS = ['index.ts', 'internal.ts', 'sharing.ts'];
const MAY_ASK_FOR_SYSTEM = ['os/system.ts', 'os/native.ts'];

const packages = fileURLToPath(new URL('../packages', import.meta.url));
const layerOf = (path) => LAYERS.indexOf(path.includes('/') ? path.split('/')[0] : '.');

function sourcesOf(name) {
  const folder = join(packages, name, 'src');
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.ts'));
  return new Map(
    files.map((file) => {
      const text = readFileSync(join(folder, file), 'utf8');
      const paths = [...text.matchAll(/(?:from |import\()'(\.[^']+)\.js'/g)];
      return [file, { text, imports: paths.map(([, path]) => normalize(join(dirname(file), `${path}.ts`))) }];
    }),
  );
}

function circlesIn(sources) {
  const done = new Set();
  function below(file, path) {
    if (path.includes(file))
      return [`An import circle: ${[...path.slice(path.indexOf(file)), file].join(', ')}`];
    if (done.has(file)) return [];
    done.add(file);
    return (sources.get(file)?.imports ?? []).flatMap((next) => below(next, [...path, file]));
  }
  return [...sources.keys()].flatMap((file) => below(file, []));
}

function faultsInCore([file, { text, imports }]) {
  if (ENTRY_POINTS.includes(file)) return [];
  if (layerOf(file) < 0) return [`${file} is in no known layer`];
  const asksForSystem =
    /process\.platform/.test(text) ||
    imports.some((path) => /^os\/\w+\//.test(path) && dirname(path) !== dirname(file));
  return [
    ...imports
      .filter((path) => layerOf(path) > layerOf(file))
      .map((path) => `${file} imports ${path}, which is above it`),
    ...(asksForSystem && !MAY_ASK_FOR_SYSTEM.includes(file)
      ? [`${file} chooses a system. Use os/system.ts`]
      : []),
  ];
}

const faults = [
  ...[...sourcesOf('core')].flatMap(faultsInCore),
  ...readdirSync(packages).map(sourcesOf).flatMap(circlesIn),
];

if (faults.length > 0) {
  console.error(`${faults.join('\n')}\nThe order, from the bottom: ${LAYERS.slice(1).join(', ')}`);
  process.exit(1);
}
