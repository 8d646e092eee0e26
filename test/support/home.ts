// Every test file gets a HOME and a SHUCK_HOME of its own. A host leaves as soon as its socket is gone.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'shuck-home-')));

// Without this folder fish starts a job that fills it, and outlives the test.
mkdirSync(join(home, '.local/share/fish/generated_completions'), { recursive: true });

// Only the tests that install packages need it, for npm's settings and cache.
process.env.REAL_HOME ??= process.env.HOME;
process.env.HOME = home;
process.env.SHUCK_HOME = join(home, 'shuck');

afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
