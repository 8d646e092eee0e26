// Fails if a folder of core imports from one that it may not, if any package has an import circle, or if the system is
// asked for outside the one place that chooses it.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { fileURLToPath } from 'node:url';

/** From the bottom. A folder imports from the rows below its own, and not from its neighbours in a row. */
const ROWS = [
  ['os/platform'],
  ['.'],
  ['options', 'programs', 'script'],
  ['os', 'screen', 'storage', 'access', 'policy'],
  ['launch'],
  ['engine/detect'],
  ['engine/keyboard'],
  ['engine/secrets', 'engine/commands'],
  ['engine/shells', 'engine/output', 'engine/echo'],
  ['engine/terminal'],
  ['engine/transcript', 'engine/records'],
  ['engine/gate'],
  ['engine/input'],
  ['engine/call'],
  ['engine/copy', 'engine/trace', 'hosting/host'],
  ['hosting/viewers'],
  ['hosting/sessions'],
  ['hosting/daemon'],
  ['api'],
];
const ENTRY_POINTS = ['index.ts', 'internal.ts', 'sharing.ts'];
const MAY_ASK_FOR_SYSTEM = [
  'os/system.ts',
  'os/native.ts',
  'os/socket-path.ts',
  'os/load-device.ts',
  'os/peer.ts',
  'os/platform/platform.ts',
];
const MAY_ASK_FOR_WINDOWS = /^(?:os|launch|hosting\/daemon)\//;

const packages = fileURLToPath(new URL('../packages', import.meta.url));
const folderOf = (path) => ROWS.flat().find((folder) => path.startsWith(`${folder}/`)) ?? dirname(path);
const rowOf = (path) => ROWS.findIndex((row) => row.includes(folderOf(path)));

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
  if (rowOf(file) < 0) return [`${file} is in no known folder`];
  const asksForSystem =
    /process\.platform/.test(text) ||
    imports.some((path) => /^os\/(?!platform)\w+\//.test(path) && dirname(path) !== dirname(file));
  return [
    ...imports
      .filter((path) => folderOf(path) !== folderOf(file) && rowOf(path) >= rowOf(file))
      .map((path) => `${file} imports ${path}, which is not below it`),
    ...(/IS_WINDOWS/.test(text) && !MAY_ASK_FOR_WINDOWS.test(file)
      ? [`${file} asks whether it runs on Windows`]
      : []),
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
  console.error(faults.join('\n'));
  process.exit(1);
}
