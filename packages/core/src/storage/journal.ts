/**
 * What a terminal remembers. Its clean text goes into a journal, and a reader is a cursor in that. A result that is
 * too long gets a copy of its span as an output file, which search.ts can read. Recordings are kept apart from all this.
 */
import { closeSync } from 'node:fs';
import { causeOf } from '../errors.js';
import type { Actor } from '../types.js';
import type { OutputFiles } from './output-file.js';
import { RingFile } from './ring-file.js';

const MAX_COMMANDS = 2000;

export interface JournalLimits {
  /** Past this, text moves to a file. */
  memoryBytes: number;
  /** Past this, the oldest text is dropped. It is more than memory ever holds, since a call's cap is 128 MiB at most. */
  fileBytes: number;
}

export const JOURNAL_LIMITS: JournalLimits = { memoryBytes: 1024 * 1024, fileBytes: 256 * 1024 * 1024 };

/** A line that was entered at a command prompt, with the lines that continued it. */
export interface CommandRecord {
  line: string;
  actor: Actor;
  /** The prompt at which it was entered. */
  prompt: string;
  /** `user@host:folder`, under a shell that is behind a relay or is another user's. */
  where?: string;
  /** Milliseconds since 1970. */
  startedAt: number;
  /** Absent while it runs. */
  durationMs?: number;
  /** Absent unless a shell has given it. */
  exitCode?: number;
  /** The offset at which its text starts. It ends where the next command's does. */
  start: number;
}

/** A place in a journal from which text is still wanted. */
export interface Reader {
  readonly position: number;
  /** How much unread text it wants kept in memory, if no file can be written. */
  readonly wantedBytes: number;
  /** Text at its position is about to be dropped, and can still be read. */
  beforeDrop(): void;
}

/** An append-only text of bounded size. Offsets count bytes from the terminal's start, and never change. */
export class Journal {
  /** The oldest offset that can still be read. */
  start = 0;
  end = 0;
  /** Why there is no file, and the offset at which that was found. */
  failure: { cause: string; at: number } | undefined;
  readonly readers = new Set<Reader>();
  /** The newest, in order. */
  readonly commands: CommandRecord[] = [];
  private memory: Buffer = Buffer.alloc(0);
  private memoryStart = 0;
  private file: { ring: RingFile; path: string } | undefined;

  /** The journal of a terminal that ends with its call is `transient`: its file may become that call's output file. */
  constructor(
    readonly files: OutputFiles,
    public isTransient: boolean,
    readonly limits: JournalLimits = JOURNAL_LIMITS,
  ) {}

  /** Its terminal stays open after all. */
  outlastCall(): void {
    if (this.isTransient && this.file) this.files.remove(this.file.path);
    this.isTransient = false;
  }

  append(text: string): void {
    const length = Buffer.byteLength(text);
    if (this.end - this.memoryStart + length > this.limits.memoryBytes) this.makeRoom(length);
    const used = this.end - this.memoryStart;
    if (used + length > this.memory.length) {
      const larger = Buffer.allocUnsafeSlow(
        Math.max(used + length, Math.min(used * 2 + 1024, this.memoryLimit)),
      );
      this.memory.copy(larger, 0, 0, used);
      this.memory = larger;
    }
    this.end += this.memory.write(text, used);
  }

  addCommand(record: Omit<CommandRecord, 'start'>): CommandRecord {
    // A slice of a string keeps the whole alive, such as the output that came with a prompt. A copy does not.
    const copy = (text: string): string => Buffer.from(text).toString();
    const added = { ...record, line: copy(record.line), prompt: copy(record.prompt), start: this.end };
    if (this.commands.push(added) > MAX_COMMANDS) this.commands.shift();
    return added;
  }

  /** `from` must not lie before `start`. */
  read(from: number, to: number, into: Buffer = Buffer.allocUnsafe(to - from)): Buffer {
    const bytes = into.subarray(0, to - from);
    const inFile = Math.max(Math.min(to, this.memoryStart) - from, 0);
    this.file?.ring.readInto(bytes.subarray(0, inFile), from);
    if (to > this.memoryStart)
      this.memory.copy(bytes, inFile, from + inFile - this.memoryStart, to - this.memoryStart);
    return bytes;
  }

  /**
   * Makes its own file the output file of these offsets, if it holds just those. That saves copying them. The journal
   * then starts afresh, since text that follows a preamble must not get into the preamble's file.
   */
  handOut(from: number, to: number): string | undefined {
    if (!this.isTransient || !this.file || from > 0 || to < this.end || to > this.limits.fileBytes)
      return undefined;
    this.moveToFile();
    const path = this.file && this.start === 0 ? this.files.handOut(this.file.path) : undefined;
    if (path) this.close();
    return path;
  }

  /** Its file and the text after that, for another thread to read. What it read counts only if it `isIntact` afterwards. */
  inPlace(): { fd: number; length: number; text: string; isIntact(): boolean } | undefined {
    const { file, memoryStart, end } = this;
    const isIntact = (): boolean => this.file === file && this.start === 0;
    if (!file || !isIntact()) return undefined;
    return { fd: file.ring.fd, length: memoryStart, text: this.read(memoryStart, end).toString(), isIntact };
  }

  /** Drops all of its text, and frees its file. */
  close(): void {
    this.closeFile();
    this.memory = Buffer.alloc(0);
    this.start = this.end;
    this.memoryStart = this.end;
  }

  private get memoryLimit(): number {
    const wanted = this.failure ? [...this.readers].map(({ wantedBytes }) => wantedBytes) : [];
    return Math.max(this.limits.memoryBytes, ...wanted);
  }

  /** A disk that was full may have room again, which is tried once the readers have moved on. */
  private makeRoom(length: number): void {
    const { failure } = this;
    if (!failure || [...this.readers].every(({ position }) => position >= failure.at)) this.moveToFile();
    if (this.failure && this.end - this.memoryStart + length > this.memoryLimit)
      this.keepInMemory(Math.floor(this.memoryLimit * 0.75));
  }

  private moveToFile(): void {
    const bytes = this.memory.subarray(0, this.end - this.memoryStart);
    try {
      this.file ??= this.openFile();
      this.dropBefore(this.file.ring.startAfter(bytes.length));
      this.file.ring.append(bytes);
    } catch (error) {
      this.failure = { cause: causeOf(error), at: this.end };
      this.keepInMemory(this.memoryLimit);
      this.closeFile();
      return;
    }
    this.failure = undefined;
    this.memoryStart = this.end;
    if (this.memory.length > this.limits.memoryBytes) this.memory = Buffer.alloc(0);
  }

  private openFile(): { ring: RingFile; path: string } {
    const { fd, path } = this.files.create('.journal');
    // With no name, it cannot be opened by another process, or be left behind by this one.
    if (!this.isTransient) this.files.remove(path);
    return {
      ring: new RingFile(fd, this.memoryStart, this.limits.fileBytes),
      path,
    };
  }

  private closeFile(): void {
    if (!this.file) return;
    closeSync(this.file.ring.fd);
    this.files.remove(this.file.path);
    this.file = undefined;
  }

  private keepInMemory(length: number): void {
    this.dropBefore(this.end - length);
    this.memory = this.read(this.start, this.end);
    this.memoryStart = this.start;
  }

  private dropBefore(offset: number): void {
    for (const reader of this.readers) if (reader.position < offset) reader.beforeDrop();
    this.start = Math.max(this.start, offset);
  }
}
