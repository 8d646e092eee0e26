import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { execute } from './binary.js';
import { needing } from './programs.js';
import { UNPRIVILEGED } from './services.js';
import { ROOT } from './system.js';

export const needingSandbox = (...programs) => needing('bwrap', ...programs);

export const USERS = { 'as this user': {}, ...(UNPRIVILEGED.uid && { 'as an ordinary user': UNPRIVILEGED }) };

/** A copy of the command, with the packages that it needs, that any user may run. */
export function installIn(folder, packages = []) {
  const app = join(ROOT, 'packages/cli');
  const copy = (from, to) => cpSync(from, join(folder, to), { recursive: true, dereference: true });
  const modules = ['node-pty', 'koffi', '@xterm', ...packages].map((name) => `node_modules/${name}`);
  for (const path of ['package.json', 'dist', ...modules]) copy(join(app, path), path);
  copy(join(realpathSync(join(app, 'node_modules/koffi')), '../@koromix'), 'node_modules/@koromix');
  execFileSync('chmod', ['-R', 'a+rX', folder]);
  return join(folder, 'dist/shuck.js');
}

/** For the top of a file. An ordinary user may not be allowed into the checkout. */
export function sharedInstall() {
  const folder = mkdtempSync('/var/tmp/shuck-bin-');
  beforeAll(() => void installIn(folder));
  afterAll(() => rmSync(folder, { recursive: true }));
  const BIN = join(folder, 'dist/shuck.js');
  return { BIN, place: (user) => place(BIN, user) };
}

/** Folders outside /tmp, since the sandbox replaces that as a whole. */
function place(BIN, user = {}) {
  const root = mkdtempSync('/var/tmp/shuck-test-');
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const at = (path) => join(root, path);
  for (const folder of ['.', 'work', 'other', 'home', 'home/.ssh', 'tmp', 'secrets', 'casts']) {
    mkdirSync(at(folder), { recursive: true });
    chmodSync(at(folder), 0o777);
  }
  if (user.uid) for (const folder of ['work', 'home']) chownSync(at(folder), user.uid, user.gid);
  for (const file of [
    'home/.ssh/id',
    'home/.netrc',
    'home/notes',
    'secrets/db',
    'casts/old.cast',
    'other/private',
  ])
    writeFileSync(at(file), `in ${file}\n`);
  const env = { HOME: at('home'), SHUCK_HOME: at('shuck'), TMPDIR: at('tmp') };
  const shuck = (args, more) =>
    execute(process.execPath, [BIN, ...args], {
      cwd: at('work'),
      ...user,
      ...more,
      env: { ...env, ...more?.env },
    });
  const confined = (script, flags = [], more = {}) =>
    shuck(['--sandbox', ...flags, 'bash', '-c', script], more);
  const outside = (script) => execute('bash', ['-c', script], { cwd: at('work'), ...user, env });
  return { at, env, shuck, confined, outside };
}
