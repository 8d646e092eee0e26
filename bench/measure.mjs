import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import pty from 'node-pty';

export const median = (values) => values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median milliseconds of each piece of work. They take turns, so that a noisy moment hits all alike. */
export async function inTurns(rounds, ...works) {
  const times = works.map(() => []);
  for (let round = -Math.ceil(rounds / 4); round < rounds; round++) {
    for (const [index, work] of works.entries()) {
      const time = await timed(work);
      if (round >= 0) times[index].push(time);
    }
  }
  return times.map(median);
}

/** The floor: node-pty starts the program, and its output is thrown away. */
export function barePty(file, args) {
  return new Promise((resolve) => {
    const terminal = pty.spawn(file, args, { rows: 50, cols: 200 });
    terminal.onData(() => {});
    terminal.onExit(resolve);
  });
}

export async function node(...args) {
  const [status] = await once(spawn(process.execPath, args, { stdio: 'ignore' }), 'exit');
  assert.equal(status, 0);
}

/** A figure from /proc/PID/status, such as VmHWM, the peak of resident memory. */
export function megabytes(pid, field) {
  return (
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024
  );
}

/** User and system time. /proc counts it in hundredths of a second. */
export function cpuMs(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}
