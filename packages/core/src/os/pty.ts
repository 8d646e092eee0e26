import { closeSync, openSync } from 'node:fs';
import type { OnReadOpts, SocketConstructorOpts } from 'node:net';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReadStream } from 'node:tty';
import { ProbeFailed, tryRead } from '../descriptors.js';
import type { Size } from '../types.js';
import type { Device, DeviceEvents, Exit, Launch, Modes, Services, Traits } from './device.js';
import type { Evidence } from './evidence.js';
import { loadNative } from './native.js';
import { probe } from './probe.js';
import { ProcessTree } from './process-tree.js';
import { PtyInput } from './pty-input.js';
import { servicesOf } from './services.js';
import { Sleepers } from './sleepers.js';
import { type Spawned, spawnOnPty, TTY_FLAGS } from './spawn.js';
import { system } from './system.js';
import type { Tty } from './tty.js';

const { libc } = system;

/** More than a terminal can hold, yet an end to a background child that never stops printing. */
const MAX_DRAIN_BYTES = 128 * 1024;
/** While a job that outlived the program holds the terminal, its output is collected until a quiet. */
const LINGER_MS = { quiet: 150, most: 500 };
/** Time for a relay to pass input on to its own terminal. */
const RELAY_MS = 8;
const POLLHUP = 0x10;
const REPLACEMENT = '\ufffd';

// Shared by all terminals: each read is decoded before the next one starts.
const readBuffer = Buffer.allocUnsafeSlow(64 * 1024);
const livingTrees = new Set<ProcessTree>();

/** Closing a terminal is end-of-file to a program that ignores the hangup, so none may outlive this process. */
const killLiving = (): void => ProcessTree.killAllNow([...livingTrees]);

function track(tree: ProcessTree, isLiving: boolean): void {
  process.off('exit', killLiving);
  livingTrees[isLiving ? 'add' : 'delete'](tree);
  if (livingTrees.size > 0) process.on('exit', killLiving);
}

/** One program on one pseudo-terminal. */
export class Pty implements Device {
  readonly traits: Traits = { kernelTells: system.kernelProbe() !== undefined, ...system.traits };
  private readonly spawned: Spawned;
  private readonly tty: Tty;
  private readonly input: PtyInput;
  private readonly tree: ProcessTree;
  private readonly reader: ReadStream;
  private readonly sleepers = new Sleepers(system.processes);
  private readonly decoder = new StringDecoder('utf8');
  /** The terminal that a relay on this machine has opened for the program behind it. */
  private innerPath: string | undefined;
  private readonly spawnedAt: number;
  private wroteAt = 0;
  private readAt = 0;
  private hasExited = false;
  private slaveIsOpen = true;
  private closed = false;

  constructor(
    launch: Launch,
    size: Size,
    private readonly events: DeviceEvents,
  ) {
    this.spawned = spawnOnPty(launch, size, (exit) => this.spawned && this.exited(exit));
    this.spawnedAt = performance.now();
    const { master, slave, pid, tag } = this.spawned;
    this.tty = system.tty(slave);
    this.input = new PtyInput(master, this.tty, libc(), system);
    const groups = (): number[] => (this.hasExited ? [] : [this.foreground(), pid]);
    this.tree = new ProcessTree({ leader: pid, tag, isHelper: launch.sessionLeader !== undefined, groups });
    const onread: OnReadOpts = { buffer: readBuffer, callback: (length) => this.deliver(length) };
    this.reader = new ReadStream(master, { onread } as SocketConstructorOpts);
    // macOS revokes the terminal when the program ends. The exit, not this error, ends the call.
    const stopWriting = (): void => this.input.shut(readBuffer);
    // libuv takes a hang-up after a short read for the end, though a terminal gives only 4 KiB at a time.
    const readRest = (): void => this.drain();
    this.reader.on('error', stopWriting).on('end', readRest).on('end', stopWriting).resume();
    track(this.tree, true);
  }

  get queuedBytes(): number {
    return this.input.queuedBytes;
  }

  get isRelayed(): boolean {
    return this.innerPath !== undefined;
  }

  modes(): Modes {
    return this.onReadersTty((tty) => tty.modes());
  }

  async probe(quietMs: number): Promise<Evidence | undefined> {
    const group = this.foreground();
    if (group <= 0) return undefined;
    const nudge = (): void => {
      if (!this.hasExited && !this.closed && !this.hasUnreadInput()) this.onReadersTty((tty) => tty.nudge());
    };
    const enter = (path: string | undefined): void => {
      this.innerPath = path;
    };
    const isCanonical = (): boolean => this.modes().canonical;
    try {
      return await probe(
        { path: this.spawned.path, group, quietMs, nudge, enter, isCanonical },
        this.sleepers,
      );
    } catch (error) {
      if (error instanceof ProbeFailed) return undefined;
      throw error;
    }
  }

  async services(everywhere: boolean): Promise<Services> {
    return servicesOf(
      everywhere ? { pid: this.hasExited ? 0 : this.spawned.pid } : { group: this.foreground() },
    );
  }

  async hasJobs(withinMs: number, reader: number | undefined): Promise<boolean> {
    const afterMs = performance.now() - withinMs - this.spawnedAt;
    return !this.hasExited && this.tree.hasJobs(afterMs, reader);
  }

  unref(): void {
    this.reader.unref();
    this.spawned.unref?.();
  }

  folderOf(pid = this.spawned.pid): string | undefined {
    return this.hasExited ? undefined : system.processes.folderOf(pid);
  }

  hasUnreadInput(): boolean {
    if (this.input.hasUnread()) return true;
    if (!this.isRelayed) return false;
    return performance.now() - this.wroteAt < RELAY_MS || this.onReadersTty((tty) => tty.hasUnreadInput());
  }

  write(bytes: Buffer): void {
    this.wroteAt = performance.now();
    this.input.write(bytes);
  }

  mute(): () => void {
    const cleared = this.onReadersTty((tty) => tty.mute());
    return () => this.onReadersTty((tty) => tty.unmute(cleared));
  }

  leaveLineMode(): void {
    this.onReadersTty((tty) => tty.leaveLineMode());
  }

  hideEndOfFile(): void {
    if (this.slaveIsOpen) this.tty.hideEndOfFile();
  }

  drain(): void {
    for (let total = 0; total < MAX_DRAIN_BYTES && !this.reader.destroyed; ) {
      const length = libc().read(this.spawned.master, readBuffer, readBuffer.length);
      if (length <= 0) break;
      total += length;
      this.deliver(length);
    }
  }

  retract(): Buffer {
    const inner = this.isRelayed ? this.onReadersTty((tty) => tty.takeUnread(readBuffer)) : Buffer.alloc(0);
    return Buffer.concat([inner, this.input.retract(readBuffer)]);
  }

  setPaused(paused: boolean): void {
    if (paused) this.reader.pause();
    else if (!this.reader.destroyed) this.reader.resume();
  }

  resize({ rows, cols }: Size): void {
    if (!this.reader.destroyed) loadNative().binding.resize(this.spawned.master, cols, rows, 0, 0);
  }

  async end(noHandlerMayRun: () => Promise<boolean>): Promise<void> {
    if (!this.hasExited) await this.tree.end(noHandlerMayRun);
    for (const until = performance.now() + LINGER_MS.most; this.isRemoving && performance.now() < until; )
      await sleep(1);
    this.drain();
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.releaseSlave();
    this.reader.destroy();
  }

  /** A caller who looks at the folder right after the end must not find placeholders there. */
  private get isRemoving(): boolean {
    const { remover } = this.spawned;
    return remover?.exitCode === null && remover.signalCode === null;
  }

  foreground(): number {
    return this.hasExited || this.reader.destroyed ? 0 : libc().tcgetpgrp(this.spawned.master);
  }

  /** On the terminal that the program reads, which behind a relay is the relay's. */
  private onReadersTty<T>(act: (tty: Tty) => T): T {
    const { innerPath } = this;
    if (!this.slaveIsOpen) return act(system.tty(-1));
    let fd: number | undefined;
    try {
      fd = innerPath === undefined ? undefined : tryRead(() => openSync(innerPath, TTY_FLAGS));
    } catch {
      // With no descriptor left, the relay's own side has to do.
    }
    if (fd === undefined) return act(this.tty);
    try {
      return act(system.tty(fd));
    } finally {
      closeSync(fd);
    }
  }

  private deliver(length: number): true {
    const bytes = readBuffer.subarray(0, length);
    const text = this.decoder.write(bytes);
    if (text.includes(REPLACEMENT) && !bytes.includes(REPLACEMENT)) this.events.onBadBytes();
    this.readAt = performance.now();
    this.input.sample();
    this.events.onText(text);
    return true;
  }

  private releaseSlave(): void {
    if (!this.slaveIsOpen) return;
    track(this.tree, false);
    this.input.shut(readBuffer);
    this.innerPath = undefined;
    this.slaveIsOpen = false;
    closeSync(this.spawned.slave);
  }

  private isHeldByAJob(): boolean {
    const pollfd = Buffer.alloc(8);
    pollfd.writeInt32LE(this.spawned.master);
    if (system.revokesTerminalAtExit || this.reader.destroyed) return false;
    return libc().poll(pollfd, 1, 0) <= 0 || !(pollfd.readInt16LE(6) & POLLHUP);
  }

  private exited(exit: Exit): void {
    this.hasExited = true;
    if (this.closed) return;
    this.releaseSlave();
    const exitedAt = performance.now();
    const finishUnlessHeld = (): void => {
      if (this.closed) return;
      const now = performance.now();
      const isWorthIt =
        now - Math.max(this.readAt, exitedAt) < LINGER_MS.quiet && now - exitedAt < LINGER_MS.most;
      if (isWorthIt && (this.isRemoving || this.isHeldByAJob())) {
        setTimeout(finishUnlessHeld, 1);
        return;
      }
      this.drain();
      const rest = this.decoder.end();
      if (rest) this.events.onBadBytes();
      this.events.onText(rest);
      this.events.onExit(exit);
    };
    finishUnlessHeld();
  }
}
