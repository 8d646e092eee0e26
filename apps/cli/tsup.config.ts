import { readFileSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { defineConfig, type Options } from 'tsup';
import shared from '../tsup.config.js';

/** V8 compiles a function when it is first called, unless it is told to do all at once. */
function compile(path: string): void {
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(`${path}.js`, 'utf8'));
  setFlagsFromString('--lazy');
  writeFileSync(`${path}.bytecode`, script.createCachedData());
}

const script: Options = {
  format: 'cjs',
  target: 'node20',
  silent: true,
  outExtension: () => ({ js: '.js' }),
};

// src/shuck.cts says what the three are for.
export default defineConfig([
  {
    ...(shared as Options),
    entry: ['src/main.ts'],
    outDir: 'dist/whole',
    outExtension: () => ({ js: '.mjs' }),
  },
  {
    ...script,
    entry: { quick: 'src/main.ts' },
    external: ['@shuck/mcp', '@shuck/web'],
    define: { 'import.meta.url': '__filename' },
    banner: { js: '(function (require, __filename) {' },
    footer: { js: '})' },
    onSuccess: async () => compile('dist/quick'),
  },
  {
    ...script,
    entry: ['src/shuck.cts'],
    onSuccess: async () => writeFileSync('dist/package.json', '{ "type": "commonjs" }\n'),
  },
]);
