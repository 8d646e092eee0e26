// Runs once, before any worker starts. The workers inherit the environment that it leaves.
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

/** A version manager's `python3` is a script that takes many times as long to start as Python does. */
function findPythonOnce(folder) {
  const { status, stdout } = spawnSync('python3', ['-c', 'import sys; print(sys.executable)'], {
    encoding: 'utf8',
  });
  if (status !== 0 || !stdout.trim()) return;
  mkdirSync(folder);
  symlinkSync(stdout.trim(), join(folder, 'python3'));
  process.env.PATH = folder + delimiter + process.env.PATH;
}

export default function setUp() {
  // Each project inherits this file, and the first call serves them all.
  if (process.env.TESTS_SHARE) return;
  const folder = mkdtempSync(join(tmpdir(), 'shuck-tests-'));
  // Some tests run programs as an ordinary user.
  chmodSync(folder, 0o755);
  const { PATH } = process.env;
  process.env.TESTS_SHARE = folder;
  findPythonOnce(join(folder, 'bin'));
  return () => {
    process.env.PATH = PATH;
    delete process.env.TESTS_SHARE;
    rmSync(folder, { recursive: true, force: true });
  };
}
