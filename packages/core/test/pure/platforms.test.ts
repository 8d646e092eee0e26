import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { scratch } from '../../../../test/support/system.js';
import { ProbeFailed } from '../../src/descriptors.js';
import { forCanonical } from '../../src/engine/keyboard/encode.js';
import { planLaunch } from '../../src/launch/launch.js';
import { darwin } from '../../src/os/darwin/darwin.js';
import { darwinProcesses } from '../../src/os/darwin/processes.js';
import { DarwinTty } from '../../src/os/darwin/tty.js';
import { tableFits } from '../../src/os/linux/kernel-probe.js';
import { linux } from '../../src/os/linux/linux.js';
import { whyUnfit } from '../../src/os/native.js';
import { askPortably } from '../../src/os/portable-probe.js';
import { ProcessTree } from '../../src/os/process-tree.js';
import { descendantsOf, HIDDEN_STATE, living } from '../../src/os/processes.js';
import { PtyInput } from '../../src/os/pty-input.js';
import { XnuTerminal, xnuProcesses } from './xnu-model.js';

function onXnu() {
  const kernel = new XnuTerminal();
  const tty = new DarwinTty(1, kernel);
  return { kernel, tty, input: new PtyInput(0, tty, kernel, darwin) };
}

/** What a program gets that reads with a buffer of this size until end-of-file, or until nothing is left. */
function readAll(kernel, size) {
  let text = '';
  for (let length = 1; length > 0; ) {
    const buffer = Buffer.alloc(size);
    length = kernel.read(0, buffer, size);
    text += buffer.toString('utf8', 0, Math.max(length, 0));
  }
  return text;
}

describe('on a model of macOS', () => {
  test('a nudge wakes a reader, and leaves a key that was typed and the modes as they were', () => {
    const { kernel, tty, input } = onXnu();
    const modes = Buffer.from(kernel.termios);
    input.write(Buffer.from('n'));
    expect(input.hasUnread()).toBe(false);
    tty.nudge();
    input.write(Buffer.from('\n'));
    expect([kernel.wakeUps > 0, readAll(kernel, 100), kernel.termios]).toEqual([true, 'n\n', modes]);
  });

  test.each([2, 64, 128, 256, 512, 1000, 1024, 4096])(
    'a long line reaches a reader whose buffer holds %i bytes',
    (size) => {
      const { kernel, input } = onXnu();
      const line = `${'x'.repeat(5000)}\n`;
      input.write(forCanonical(Buffer.from(line), darwin.traits.pieceBytes));
      expect(readAll(kernel, size)).toBe(line);
    },
  );

  test("the model does cut that line short with Linux's pieces", () => {
    const { kernel, input } = onXnu();
    input.write(forCanonical(Buffer.alloc(5000, 'x'), linux.traits.pieceBytes));
    expect(readAll(kernel, 128)).toHaveLength(512);
  });

  test('input that the exit discards is still counted, and nothing is written after it', async () => {
    const { kernel, input } = onXnu();
    input.write(Buffer.from(`read\n${'lost\n'.repeat(250)}`));
    input.write(Buffer.from('queued\n'));
    kernel.read(0, Buffer.alloc(99), 99);
    input.sample();
    kernel.revoke();
    input.shut(Buffer.alloc(99));
    input.write(Buffer.from('late\n'));
    await sleep(20);
    expect([input.retract(Buffer.alloc(99)).toString(), kernel.writesAfterRevoke]).toEqual([
      `${'lost\n'.repeat(250)}queued\n`,
      0,
    ]);
  });

  const ALL = [
    { pid: 10, parent: 1, group: 10, name: 'bash' },
    { pid: 11, parent: 10, group: 10, name: 'node', threads: 7 },
    { pid: 12, parent: 11, group: 12, name: 'cc', runs: true },
  ];
  const table = darwinProcesses(() => xnuProcesses(ALL));

  test('processes are listed by libproc, and a listing that fails is not an empty one', () => {
    const members = living(table.inGroup(10), table);
    expect(members).toMatchObject([
      { name: 'bash', state: 'S' },
      { name: 'node', parent: 10, threads: 7 },
    ]);
    expect(descendantsOf(members, table)).toMatchObject([{ name: 'cc', state: 'R' }]);
    expect(() => darwinProcesses(() => xnuProcesses([])).pids()).toThrow(ProbeFailed);
  });

  test('an event loop counts as listening, though no nudge wakes it', async () => {
    const members = living(table.inGroup(10), table);
    const foreground = {
      members,
      canonical: true,
      mayBeDormant: false,
      nudge() {},
      listAgain: () => members,
    };
    expect(await askPortably(foreground, { ...darwin, processes: table })).toMatchObject({
      state: 'watching',
      reader: 11,
    });
    expect((await askPortably(foreground, { ...linux, processes: table })).state).toBe('unknown');
  });

  test("a process's arguments, variables, folder and terminal are read", () => {
    const args = ['ssh', '', 'zoë@box'];
    const env = ['A=1', 'SHUCK_TERMINAL=:tag'];
    const one = {
      pid: 5,
      parent: 1,
      group: 5,
      name: 'ssh',
      args,
      env,
      folder: '/Users/zoë',
      tty: 7,
      foreground: 9,
    };
    const table = darwinProcesses(() =>
      xnuProcesses([one, { pid: 6, parent: 5, group: 5, name: 'x', status: 5 }]),
    );
    expect([table.argumentsOf(5), table.environmentOf(5), table.folderOf(5), table.read(5).terminal]).toEqual(
      [args, 'A=1\0SHUCK_TERMINAL=:tag\0', '/Users/zoë', { path: '/dev/ttys007', foreground: 9 }],
    );
    expect(table.read(6)).toMatchObject({ state: 'Z', terminal: undefined });
    expect([table.read(7), table.argumentsOf(7), table.folderOf(7)]).toEqual([undefined, [], undefined]);
  });

  test.each([
    ['tee', 'reading'],
    ['installer', 'unknown'],
    ['sleep', 'busy'],
  ])("another user's %s is %s, and not asleep", async (name, state) => {
    const table = darwinProcesses(() =>
      xnuProcesses([
        { pid: 20, parent: 1, group: 20, name: 'sudo', isOthers: true },
        { pid: 21, parent: 20, group: 20, name, isOthers: true },
      ]),
    );
    const members = living(table.inGroup(20), table);
    const foreground = { members, canonical: true, nudge() {}, listAgain: () => members };
    expect(members.map((member) => member.state)).toEqual([HIDDEN_STATE, HIDDEN_STATE]);
    expect([table.argumentsOf(21), table.environmentOf(21), table.folderOf(21)]).toEqual([[], '', undefined]);
    expect((await askPortably(foreground, { ...darwin, processes: table })).state).toBe(state);
  });

  test('a missing interpreter is found before the system is asked, which would say nothing', async () => {
    const command = join(scratch(), 'script');
    writeFileSync(command, '#!/no/such/shell\n', { mode: 0o755 });
    await expect(planLaunch({ command, args: [] }, {})).rejects.toMatchObject({
      code: 'NOT_EXECUTABLE',
      message: expect.stringContaining('/no/such/shell'),
    });
  });
});

test("where processes cannot be listed, the leader's group is killed unseen", async () => {
  const child = spawn('sleep', ['60'], { detached: true });
  const exited = once(child, 'exit');
  const root = { leader: child.pid, tag: 'none', isHelper: false, groups: () => [child.pid] };
  await new ProcessTree(root, () => Promise.reject(new ProbeFailed())).end(async () => false);
  expect(await exited).toEqual([null, 'SIGKILL']);
});

test('a table of system calls that does not fit the kernel is not used', () => {
  const [own, other] = process.arch === 'x64' ? [0, 63] : [63, 0];
  expect([`${own} 0x3`, `${other} 0x3`, 'running', undefined].map(tableFits)).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test('a kernel whose terminals have no foreground is refused with its cause', () => {
  expect([whyUnfit({ tellsForeground: true }), whyUnfit({ tellsForeground: false })]).toEqual([
    undefined,
    expect.stringContaining('gVisor'),
  ]);
});
