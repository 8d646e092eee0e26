import { defineConfig } from 'tsup';

export default defineConfig({
  format: 'esm',
  target: 'node20',
  // What is loaded on demand stays in a chunk of its own. The native modules and xterm are never bundled.
  splitting: true,
  clean: true,
  silent: true,
  // Bundled CommonJS code, such as that of ws, requires Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
