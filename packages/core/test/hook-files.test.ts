// @module-tag any-probe
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeHookFiles } from '../src/launch/hook-files.js';
import { BASH_FILE } from '../src/launch/shell-scripts.js';
import { opened, scratch } from './helpers.js';

test("a hook file that holds another release's text is written anew", async () => {
  vi.stubEnv('TMPDIR', scratch());
  onTestFinished(() => vi.unstubAllEnvs());
  const file = join(writeHookFiles(), 'bashrc');
  writeFileSync(file, 'exit 7');
  const shell = await opened('bash');
  expect([(await shell.send('false')).lastExitCode, readFileSync(file, 'utf8')]).toEqual([1, BASH_FILE]);
});
