import { setImmediate as nextTurn } from 'node:timers/promises';
import { TAG_VARIABLE } from './device.js';
import { living, type ProcessInfo } from './processes.js';
import { system } from './system.js';

const { libc, processes } = system;

const TAGS = new RegExp(`(?:^|\0)${TAG_VARIABLE}=([^\0]*)`);
const READ_AT_ONCE = 100;

export interface ProcessInSession extends ProcessInfo {
  session: number;
}

/** All living processes at one time. */
export class ProcessSnapshot {
  private readonly byPid: Map<number, ProcessInSession>;
  private readonly byParent = new Map<number, ProcessInSession[]>();
  private orphans: { orphan: ProcessInSession; tags: string }[] | undefined;

  constructor(readonly all: ProcessInSession[]) {
    this.byPid = new Map(all.map((info) => [info.pid, info]));
    for (const info of all) {
      const siblings = this.byParent.get(info.parent);
      if (siblings) siblings.push(info);
      else this.byParent.set(info.parent, [info]);
    }
  }

  withDescendants(roots: ProcessInSession[]): ProcessInSession[] {
    const found = new Set(roots);
    for (const { pid } of found) for (const child of this.byParent.get(pid) ?? []) found.add(child);
    return [...found];
  }

  /** Those that have lost their parent and carry this tag. */
  orphansTagged(tag: string): ProcessInSession[] {
    this.orphans ??= this.mayBeOurOrphans().map((orphan) => ({
      orphan,
      tags: TAGS.exec(processes.environmentOf(orphan.pid))?.[1] ?? '',
    }));
    return this.orphans.filter(({ tags }) => tags.split(':').includes(tag)).map(({ orphan }) => orphan);
  }

  /** An orphan is adopted by one of this process's ancestors, and is younger than this process. */
  private mayBeOurOrphans(): ProcessInSession[] {
    const self = this.byPid.get(process.pid);
    const adopters = new Set([1]);
    for (let info = self; info && !adopters.has(info.parent); info = this.byPid.get(info.parent))
      adopters.add(info.parent);
    return [...adopters]
      .flatMap((pid) => this.byParent.get(pid) ?? [])
      .filter(({ startedAt, pid }) => pid !== process.pid && startedAt >= (self?.startedAt ?? 0));
  }
}

const count = (pids: number[]): ProcessInSession[] =>
  living(pids, processes).map((info) => ({ ...info, session: libc().getsid(info.pid) }));

/** For when this process is about to exit, and cannot wait. */
export const snapshotProcessesNow = (): ProcessSnapshot => new ProcessSnapshot(count(processes.pids()));

let upcoming: Promise<ProcessSnapshot> | undefined;
let running: Promise<unknown> = Promise.resolve();

async function takeSnapshot(): Promise<ProcessSnapshot> {
  await running;
  await nextTurn();
  upcoming = undefined;
  const pids = processes.pids();
  const all: ProcessInSession[] = [];
  for (let from = 0; from < pids.length; from += READ_AT_ONCE) {
    if (from > 0) await nextTurn();
    all.push(...count(pids.slice(from, from + READ_AT_ONCE)));
  }
  return new ProcessSnapshot(all);
}

/** One that starts after this call. All who ask meanwhile share it, and it leaves the event loop free. */
export function snapshotProcesses(): Promise<ProcessSnapshot> {
  if (!upcoming) {
    upcoming = takeSnapshot();
    running = upcoming.catch(() => {});
  }
  return upcoming;
}
