import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const source = (path: string): string => fileURLToPath(new URL(`packages/${path}`, import.meta.url));
const project = (name: string, include: string[], settings = {}) => ({
  extends: true as const,
  test: { name, include, ...settings },
});

/** Vitest reads a file's tags only once it has given the file a worker, which is too late for both uses here. */
const hasTag = (file: string, tag: string): boolean =>
  new RegExp(`^// @module-tag ${tag}$`, 'm').test(readFileSync(file, 'utf8'));

/** Vitest's own order is by project, which can leave a long file to run alone at the end. */
class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(files);
    const long = sorted.filter(({ moduleId }) => hasTag(moduleId, 'long'));
    return [...new Set([...long, ...sorted])];
  }
}

/** Node reads these certificates at every start, which triples its cost. Only an install needs them. */
const OFFLINE = { NODE_EXTRA_CA_CERTS: '' };

const ENGINE = ['packages/core/test/*.test.ts'];
const ANY_PROBE = readdirSync(source('core/test'))
  .filter((name) => name.endsWith('.test.ts') && hasTag(source(`core/test/${name}`), 'any-probe'))
  .map((name) => `packages/core/test/${name}`);
const INSTALL = ['test/install.test.ts'];

const PURE = project('pure', ['packages/core/test/pure/*.test.ts'], { env: OFFLINE });
const ON_OWN_PROBE = project('engine', ENGINE, { env: OFFLINE });

/** The host's contract, and one file for each of the command, the tool and the page. The engine's tests use the library. */
const EACH_INTERFACE = [
  'test/host-contract.test.ts',
  'packages/cli/test/command.test.ts',
  'packages/mcp/test/transports.test.ts',
  'packages/web/test/page.test.ts',
];

/** `npm test` runs the first. The last three need a registry. */
const MODES: Record<string, ReturnType<typeof project>[]> = {
  quick: [PURE, ON_OWN_PROBE, project('binary', EACH_INTERFACE, { env: OFFLINE })],
  test: [
    PURE,
    ON_OWN_PROBE,
    project('portable', ENGINE, {
      exclude: ANY_PROBE,
      env: { ...OFFLINE, SHUCK_PROBE: 'portable' },
      setupFiles: ['test/support/as-macos.ts'],
    }),
    project('binary', ['packages/{web,replicas,mcp,cli}/test/*.test.ts', 'test/*.test.ts'], {
      exclude: INSTALL,
      env: OFFLINE,
    }),
  ],
  install: [project('install', INSTALL)],
  image: [project('image', ['test/image/*.test.ts'], { env: OFFLINE })],
  clients: [project('clients', ['test/clients/*.test.ts'], { env: OFFLINE })],
};

export default defineConfig(({ mode }) => ({
  resolve: {
    alias: {
      '@shuck/core/internal': source('core/src/internal.ts'),
      '@shuck/core/sharing': source('core/src/sharing.ts'),
      '@shuck/replicas': source('replicas/src/index.ts'),
      '@shuck/core': source('core/src/index.ts'),
      '@shuck/mcp': source('mcp/src/index.ts'),
    },
  },
  test: {
    // Terminals cannot be opened from worker threads.
    pool: 'forks',
    // A worker goes on to the next file of its project, and so loads the engine only once.
    isolate: false,
    // A flood that is not bounded must fail, and not take the machine with it.
    // The cores are all in use, so more threads for the garbage collector would only add work.
    execArgv: ['--max-old-space-size=768', '--single-threaded-gc'],
    // Most tests spend more time waiting for a program than computing.
    maxWorkers: Math.min(3 * availableParallelism(), 16),
    // Otherwise each project transforms the sources anew, while all of its workers wait.
    experimental: { fsModuleCache: true },
    sequence: { sequencer: LongFirst },
    tags: [
      { name: 'any-probe', description: 'Nothing in the file depends on the probe, so it runs only once.' },
      { name: 'long', description: 'The file starts before the others.' },
    ],
    globalSetup: ['test/support/set-up.ts'],
    setupFiles: ['test/support/home.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: MODES[mode],
  },
}));
