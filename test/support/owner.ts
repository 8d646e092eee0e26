import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, execute, userHome } from './binary.js';
import { scratch } from './system.js';

export const RULES = { deny: ['rm -rf *', 'drop table *'], ask: ['touch asked*'], history: true };

/** A terminal of a person's own, which shuck did not start. It gives each question of `--approve` the next answer. */
const PERSON = `
import os, pty, sys
pid, fd = pty.fork()
if not pid: os.execv(sys.argv[2], sys.argv[2:])
seen, answers, asked = b"", list(sys.argv[1]), 0
try:
    while chunk := os.read(fd, 9999):
        seen += chunk
        if seen.count(b"[y/n]") > asked:
            asked += 1
            os.write(fd, answers.pop(0).encode() + b"\\n" if answers else b"\\x04")
except OSError: pass
sys.stdout.buffer.write(seen)`;

/** A user who has this policy, and a folder to work in with a folder `keep`. */
export function owner(policy = RULES) {
  const [home, cwd] = [userHome(), scratch()];
  const { env, folder } = home;
  const setPolicy = (next) =>
    writeFileSync(join(folder, 'policy.json'), typeof next === 'string' ? next : JSON.stringify(next));
  for (const path of [folder, join(cwd, 'keep')]) mkdirSync(path, { mode: 0o700 });
  setPolicy(policy);
  const shuck = (args, options) => home.shuck(args, { cwd, ...options });
  return {
    ...{ env, folder, cwd, setPolicy, shuck },
    files: () => readdirSync(cwd).sort(),
    json: async (args, options) => JSON.parse((await shuck(['--json', ...args], options)).stdout),
    history: async () => JSON.parse((await shuck(['--history', '--json'])).stdout).commands,
    /** Gives what the person was shown. */
    answer: async (answers) =>
      (await execute('python3', ['-c', PERSON, answers, process.execPath, BIN, '--approve'], { env })).stdout,
  };
}
