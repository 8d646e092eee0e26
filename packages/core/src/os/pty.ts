import { closeSync, constants, openSync } from 'node:fs';
import type { OnReadOpts, SocketConstructorOpts } from 'node:net';
import { StringDecoder } from 'node:string_decoder';
import { ReadStream } from 'node:tty';
import { ShuckError } from '../errors.js';
import type { Size } from '../screen/page.js';
import type { Device, DeviceEvents, Exit, Modes, Traits } from './device.js';
import type { Evidence } from './evidence.js';
import { IS_DARWIN, libc } from './libc.js';
import { loadNative } from './native.js';
import { probe } from './probe.js';
import { usesProc } from './processes.js';
import { hasBacklog, hasUnreadInput, hideEndOfFile, mute, nudgeReaders, readModes } from './termios.js';
import { TAG_VARIABLE, Tree } from './tree.js';
import { Writer } from './writer.js';

export interface Launch {
  file: string;
  args: readonly string[];
  cwd: string;
  env: Record<string, string>;
}

const F_SETFD = 2;
const FD_CLOEXEC = 1;
/** More than a terminal can hold, yet an end to a background child that never stops printing. */
const MAX_DRAIN_BYTES = 256 * 1024;

// Shared by all terminals: each read is decoded before the next one starts.
const readBuffer = Buffer.allocUnsafeSlow(64 * 1024);
const living = new Set<Tree>();

/** Closing a terminal is end-of-file to a program that ignores the hangup, so none may outlive this process. */
function killLiving(): void {
  for (const tree of living) tree.killNow();
}

function track(tree: Tree, isLiving: boolean): void {
  process.off('exit', killLiving);
  if (isLiving) living.add(tree);
  else living.delete(tree);
  if (living.size > 0) process.on('exit', killLiving);
}

function spawnFailure(cause: unknown): ShuckError {
  if (cause instanceof ShuckError) return cause;
  const reason = cause instanceof Error ? cause.message.split('\n')[0] : String(cause);
  const cure =
    'The system may be out of terminals, descriptors or processes: try again when fewer are in use';
  return new ShuckError('SPAWN_FAILED', `No terminal could be opened (${reason}). ${cure}`, { cause });
}

/** One program on one pseudo-terminal. */
export class Pty implements Device {
  readonly traits: Traits = { kernelTells: usesProc(), pushesLines: !IS_DARWIN };
  private readonly pid: number;
  private readonly path: string;
  private readonly tree: Tree;
  private readonly writer: Writer;
  /** The program's side, held open: it shows the modes and unread input, and keeps the terminal from hanging up. */
  private readonly slave: number;
  private readonly master: number;
  private readonly reader: ReadStream;
  private readonly decoder = new StringDecoder('utf8');
  private closed = false;

  constructor(
    { file, args, cwd, env }: Launch,
    { rows, cols }: Size,
    private readonly events: DeviceEvents,
  ) {
    const tag = Math.random().toString(36).slice(2) + process.hrtime.bigint().toString(36);
    const tagged = { ...env, [TAG_VARIABLE]: `${env[TAG_VARIABLE] ?? ''}:${tag}` };
    const pairs = Object.entries(tagged).map(([name, value]) => `${name}=${value}`);
    let forked: { fd: number; pid: number; pty: string };
    try {
      const { binding, helperPath } = loadNative();
      libc();
      const onExit = (code: number, signal: number): void => this.exited({ code, signal });
      forked = binding.fork(file, args, pairs, cwd, cols, rows, -1, -1, true, helperPath, onExit);
    } catch (error) {
      throw spawnFailure(error);
    }
    ({ fd: this.master, pid: this.pid, pty: this.path } = forked);
    this.tree = new Tree(this.pid, tag);
    try {
      this.slave = openSync(this.path, constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK);
    } catch (error) {
      this.closed = true;
      process.kill(this.pid, 'SIGKILL');
      closeSync(this.master);
      throw spawnFailure(error);
    }
    libc().fcntl(this.master, F_SETFD, 'int', FD_CLOEXEC);
    this.writer = new Writer(this.master);
    const onread: OnReadOpts = { buffer: readBuffer, callback: (length) => this.deliver(length) };
    this.reader = new ReadStream(this.master, { onread } as SocketConstructorOpts);
    // macOS revokes the terminal when the program ends. The exit, not this error, ends the call.
    this.reader.on('error', () => {}).resume();
    track(this.tree, true);
  }

  get queuedBytes(): number {
    return this.writer.queuedBytes;
  }

  modes(): Modes {
    return readModes(this.slave);
  }

  async probe(canonical: boolean, quietMs: number): Promise<Evidence | undefined> {
    const group = libc().tcgetpgrp(this.master);
    if (group <= 0) return undefined;
    const nudge = (): void => {
      if (!this.closed && !this.hasUnreadInput()) nudgeReaders(this.slave);
    };
    const activity = await probe({ path: this.path, group, canonical, quietMs, nudge });
    return { ...activity, group, readerIsProgram: (activity.reader ?? group) === this.pid };
  }

  write(bytes: Buffer): void {
    this.writer.write(bytes);
  }

  mute(): () => void {
    return mute(this.slave);
  }

  hideEndOfFile(): void {
    hideEndOfFile(this.slave);
  }

  async end(noHandlerMayRun: () => Promise<boolean>): Promise<void> {
    await this.tree.end(noHandlerMayRun);
    this.drain();
  }

  hasUnreadInput(): boolean {
    const { writer, slave } = this;
    if (writer.queuedBytes > 0 || hasUnreadInput(slave) || hasBacklog(slave, writer.unconfirmedBytes))
      return true;
    writer.unconfirmedBytes = 0;
    return false;
  }

  drain(): void {
    let total = 0;
    while (total < MAX_DRAIN_BYTES && !this.reader.destroyed) {
      const length = libc().read(this.master, readBuffer, readBuffer.length);
      if (length <= 0) break;
      total += length;
      this.deliver(length);
    }
  }

  retract(): Buffer {
    const unwritten = this.writer.abandon();
    const unread: Buffer[] = [];
    // An end-of-file reads as nothing, and so does an empty queue in some raw modes.
    for (let empty = 0; empty < 4; ) {
      const length = libc().read(this.slave, readBuffer, readBuffer.length);
      if (length < 0) break;
      if (length === 0) empty++;
      unread.push(Buffer.from(readBuffer.subarray(0, length)));
    }
    return Buffer.concat([...unread, unwritten]);
  }

  setPaused(paused: boolean): void {
    if (paused) this.reader.pause();
    else if (!this.reader.destroyed) this.reader.resume();
  }

  resize({ rows, cols }: Size): void {
    if (!this.reader.destroyed) loadNative().binding.resize(this.master, cols, rows, 0, 0);
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    track(this.tree, false);
    this.writer.abandon();
    this.reader.destroy();
    closeSync(this.slave);
  }

  private deliver(length: number): true {
    this.events.onText(this.decoder.write(readBuffer.subarray(0, length)));
    return true;
  }

  private exited(exit: Exit): void {
    if (this.closed) return;
    this.drain();
    this.events.onText(this.decoder.end());
    this.events.onExit(exit);
  }
}
