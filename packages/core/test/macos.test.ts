// @module-tag any-probe
// What macOS shows of processes, put over real programs.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { afterEach, expect, test, vi } from 'vitest';
import { pathOf } from '../../../test/support/programs.js';
import { LEADER_TITLE } from '../src/os/device.js';
import { isInsideShuck } from '../src/os/inside.js';
import { HIDDEN_STATE } from '../src/os/processes.js';
import { system } from '../src/os/system.js';
import { needing, printed, runnerWith, scratch, stopped } from './helpers.js';

const { processes } = system;

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

/** Every process is another user's, as behind sudo. */
function hideProcesses() {
  const { read } = processes;
  vi.spyOn(system, 'kernelProbe').mockReturnValue(undefined);
  vi.spyOn(processes, 'switches').mockReturnValue(0);
  vi.spyOn(processes, 'read').mockImplementation((pid) => {
    const info = read(pid);
    return info && info.state !== 'Z' ? { ...info, state: HIDDEN_STATE } : info;
  });
}

test("another user's tee gets its input and its end-of-file", async () => {
  hideProcesses();
  const cwd = scratch();
  expect(await run('sh', ['-c', 'tee copy; echo end'], { cwd, input: 'a\nb\n' })).toMatchObject(
    printed('a\nb\nend\n'),
  );
  expect(readFileSync(join(cwd, 'copy'), 'utf8')).toBe('a\nb\n');
});

test("another user's question gets no end-of-file", async () => {
  hideProcesses();
  expect(await run('bash', ['-c', 'read -p "Wipe? [Y/n] " a; echo wiped'])).toMatchObject(
    stopped('question', 'Wipe? [Y/n]'),
  );
});

needing('python3').each(['Python', 'python3.12'])(
  'a secret for python3 goes to a process named %s',
  async (name) => {
    const link = join(scratch(), name);
    symlinkSync(pathOf('python3'), link);
    const ask = (programs) =>
      runnerWith({ secrets: { PW: 'open-sesame' }, secretsFor: { PW: programs } }).run(
        link,
        ['-c', 'import getpass; print(len(getpass.getpass()))'],
        { secrets: { password: 'PW' } },
      );
    expect((await ask(['python3'])).stdout).toMatch(/\n11\n$/);
    expect((await ask(['python2'])).note).toMatch(/only for python2/);
  },
);

test("a terminal of shuck's own is known by its leader, though no process shows its variables", () => {
  vi.stubEnv('SHUCK_TERMINAL', '');
  vi.spyOn(processes, 'environmentOf').mockReturnValue('');
  const argumentsOf = vi.spyOn(processes, 'argumentsOf').mockReturnValue(['zsh']);
  expect(isInsideShuck()).toBe(false);
  argumentsOf.mockImplementation((pid) => [pid === process.ppid ? LEADER_TITLE : 'zsh']);
  expect(isInsideShuck()).toBe(true);
});
