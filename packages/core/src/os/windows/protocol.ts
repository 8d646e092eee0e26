/** What shuck and the leader in a pseudo console say to each other, as lines of JSON. The leader sends its `token` first, then an `answer` to each request in order, and `ended` once. */
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Launch } from '../device.js';

export const LEADER_ROLE = 'shuck-console-leader';

/** It stands before each line that is given with no echo. */
export const UNECHOED_MARK = 'unechoed';
export const SYNC_MARK = 'sync';

export interface ConsoleProcess {
  pid: number;
  /** Its program's path. */
  file: string;
  /** In milliseconds since 1970. */
  startedAt: number;
}

export interface ConsoleState {
  /** The flags of `GetConsoleMode`. */
  mode: number;
  /** The keys that nobody has read. */
  unread: string;
}

export interface Look extends ConsoleState {
  /** A reader has swallowed the nudge. */
  isRead: boolean;
  /** Those on the console, the oldest first. */
  processes: ConsoleProcess[];
}

export interface Leader {
  /** It answers at the program's start, with the cause if that has failed. */
  start(launch: Launch): string | null;
  type(keys: string): Promise<ConsoleState>;
  isRead(): Promise<boolean>;
  /** Gives lines with no echo, for as long as a reader is waiting. Says how many were read. */
  feed(lines: string[]): Promise<number>;
  /** Presses Ctrl+C, unless that has to go by the console's pipe. Says whether it did. */
  interrupt(): Promise<boolean>;
  state(): ConsoleState;
  discardInput(): void;
  look(): Promise<Look>;
  /** Sends a mark through the output, behind all that has been printed. */
  sync(number: number): true;
  /** All that the program has started, on the console or not. */
  jobs(): ConsoleProcess[];
  end(): Promise<void>;
}

export type Request = { [Name in keyof Leader]: [Name, ...Parameters<Leader[Name]>] }[keyof Leader];

export interface Ended {
  code: number;
  /** Programs in the background still use the console. */
  isHeld: boolean;
}

export const send = (socket: Socket, message: unknown): unknown =>
  socket.write(`${JSON.stringify(message)}\n`);

/** A broken pipe also closes its socket, which is what both sides act on. */
export const linesFrom = (socket: Socket): NodeJS.EventEmitter =>
  // readline stops listening at the pipe's end, and a write may fail after that.
  createInterface({ input: socket.on('error', () => {}) }).on('error', () => {});
