import { chmodSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'rolldown';
import manifest from './package.json' with { type: 'json' };

const core = (name: string): string => fileURLToPath(new URL(`../core/src/${name}.ts`, import.meta.url));

/** The one build of the command. A clone, an install from a git URL and the image all run these files. */
export default defineConfig({
  input: { shuck: 'src/bin.ts', main: 'src/main.ts' },
  platform: 'node',
  external: Object.keys(manifest.dependencies),
  // The engine's own build has its modules in larger pieces than a short call needs.
  resolve: {
    alias: {
      '@shuck/core/internal': core('internal'),
      '@shuck/core/sharing': core('sharing'),
      '@shuck/core': core('index'),
    },
  },
  moduleTypes: { '.md': 'text' },
  onLog(level, log, report) {
    // yargs needs `import.meta.resolve` only for its configuration files, and shuck has none.
    if (log.code !== 'EMPTY_IMPORT_META' || !log.id?.includes('/yargs/')) report(level, log);
  },
  plugins: [
    {
      name: 'runnable',
      generateBundle() {
        this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "commonjs" }\n' });
      },
      writeBundle: () => chmodSync('dist/shuck.js', 0o755),
    },
  ],
  output: {
    // Only CommonJS can be run from bytecode.
    format: 'cjs',
    strict: true,
    dynamicImportInCjs: false,
    // What is loaded on demand has chunks of its own. Each file costs time, so these two have all that they import.
    codeSplitting: {
      groups: [
        { name: 'command', test: /cli\/src\/main\.ts$/, priority: 2 },
        { name: 'engine', test: /sessions\/local-host\.ts$/, priority: 1 },
      ],
    },
    comments: { legal: true, annotation: false, jsdoc: false },
    cleanDir: true,
  },
});
