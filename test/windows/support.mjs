// Node's own test runner needs no native module, so these tests run alike on Windows and under Wine.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const packages = process.env.SHUCK_PACKAGES ?? join(import.meta.dirname, '../../packages');
export const BIN = join(packages, 'cli/dist/shuck.js');
export const LIBRARY = pathToFileURL(join(packages, 'core/dist/index.js')).href;
const { createRunner } = await import(LIBRARY);

const LIMIT_MS = 240_000;

export async function until(holds) {
  for (const deadline = Date.now() + LIMIT_MS / 2; !(await holds()); await sleep(50))
    if (Date.now() > deadline) throw new Error(`This never held: ${holds}`);
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A test with a folder, a home and a runner of its own. */
export function onWindows(name, body) {
  test(name, { timeout: LIMIT_MS }, async (t) => {
    const cwd = mkdtempSync(join(tmpdir(), 'shuck test é-'));
    const home = join(cwd, 'home');
    const env = { ...process.env, SHUCK_HOME: home, APPDATA: cwd, LOCALAPPDATA: cwd };
    const [runner, children] = [createRunner(), []];
    const run = (command, args = [], options = {}) =>
      runner.run(command, args, { cwd, timeoutMs: LIMIT_MS / 2, ...options });
    const node = (args, more) =>
      new Promise((done) => {
        const finish = (error, stdout, stderr) => done({ status: error?.code ?? 0, stdout, stderr });
        execFile(process.execPath, args, { cwd, env: { ...env, ...more } }, finish).stdin.end();
      });
    const cli = (args, more) => node([BIN, ...args], more);
    t.after(async () => {
      await runner.close();
      for (const child of children.filter(({ exitCode, signalCode }) => exitCode === null && !signalCode)) {
        child.kill();
        await once(child, 'exit');
      }
      await endDaemonsIn(home);
      // A killed host's programs hold the folder for a moment.
      await until(() =>
        rm(cwd, { recursive: true }).then(
          () => true,
          () => false,
        ),
      );
    });
    await body({
      ...{ cwd, home, run, cli, node },
      python: (script, options) => run('python', ['-c', script], options),
      on: (sessionId, options) => runner.run('', [], { sessionId, timeoutMs: LIMIT_MS / 2, ...options }),
      write: (file, text) => writeFileSync(join(cwd, file), text),
      start: (args) => children[children.push(spawn(process.execPath, [BIN, ...args], { cwd, env })) - 1],
    });
  });
}

/** Each has written its id into its lock. */
async function endDaemonsIn(home) {
  const locks = ['host.lock', 'links.lock'].map((lock) => join(home, 'run', lock)).filter(existsSync);
  for (const pid of locks.map((lock) => Number(readFileSync(lock, 'utf8'))).filter(isAlive)) {
    process.kill(pid);
    await until(() => !isAlive(pid));
  }
}
