import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (path: string): string => fileURLToPath(new URL(`packages/${path}`, import.meta.url));
const project = (name: string, include: string[], env = {}) => ({
  extends: true as const,
  test: { name, include, env },
});

const ENGINE = ['packages/core/test/*.test.ts'];

export default defineConfig({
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
    // A flood that is not bounded must fail, and not take the machine with it.
    execArgv: ['--max-old-space-size=768'],
    maxWorkers: 2,
    setupFiles: ['test/support/home.ts'],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    projects: [
      project('pure', ['packages/core/test/pure/*.test.ts']),
      project('engine', ENGINE),
      project('portable', ENGINE, { SHUCK_PROBE: 'portable' }),
      project('binary', ['packages/{web,replicas,mcp,cli}/test/*.test.ts', 'test/*.test.ts']),
    ],
  },
});
