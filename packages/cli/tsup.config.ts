import { defineConfig } from 'tsup';

/** The one build of the command. A clone, an install from a git URL and the image all run these files. */
export default defineConfig({
  entry: { shuck: 'src/bin.ts', main: 'src/main.ts' },
  dts: { entry: { main: 'src/main.ts' } },
  format: 'esm',
  target: 'node20',
  loader: { '.md': 'text' },
  // All is bundled but the package's dependencies. What is loaded on demand stays in a chunk of its own.
  splitting: true,
  clean: true,
  silent: true,
  // Bundled CommonJS code, such as that of ws, requires Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
