import { readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { defineConfig } from 'tsup';

/** The page's files go into the code as strings, so that they survive being bundled into the command. */
async function assets(): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: ['page/page.ts', 'page/worker.ts'],
    bundle: true,
    minify: true,
    legalComments: 'inline',
    target: 'es2022',
    outdir: 'unwritten',
    write: false,
  });
  const built = (ending: string): string | undefined =>
    outputFiles.find(({ path }) => path.endsWith(ending))?.text;
  return JSON.stringify({
    html: readFileSync('page/index.html', 'utf8'),
    script: built('page.js'),
    worker: built('worker.js'),
    styles: built('.css'),
  });
}

export default defineConfig({
  esbuildPlugins: [
    {
      name: 'page-assets',
      setup({ onResolve, onLoad }) {
        onResolve({ filter: /^page-assets$/ }, ({ path }) => ({ path, namespace: 'page' }));
        onLoad({ filter: /./, namespace: 'page' }, async () => ({
          contents: await assets(),
          loader: 'json',
        }));
      },
    },
  ],
});
