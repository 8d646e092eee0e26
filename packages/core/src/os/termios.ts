import type { Modes } from './device.js';
import { IS_DARWIN, libc } from './libc.js';

// From <termios.h>. Each flag word is 32 bits on Linux and 64 on macOS; the flags used lie in the low 32.
const LINUX = { lflagAt: 12, ISIG: 0x1, ICANON: 0x2, ECHO: 0x8, ECHOCTL: 0x200, ICRNL: 0x100, IXON: 0x400 };
const DARWIN = {
  lflagAt: 24,
  ISIG: 0x80,
  ICANON: 0x100,
  ECHO: 0x8,
  ECHOCTL: 0x40,
  ICRNL: 0x100,
  IXON: 0x200,
};
const { lflagAt, ISIG, ICANON, ECHO, ECHOCTL, ICRNL, IXON } = IS_DARWIN ? DARWIN : LINUX;
const IFLAG_AT = 0;
const TCSANOW = 0;
const DARWIN_TCIFLUSH = 1;
const FIONREAD = IS_DARWIN ? 0x4004667f : 0x541b;
const POLLIN = 1;
/** The queue holds 4,096 bytes, of which an unfinished line may take a part. */
const LEAST_REFILL = 2048;
const MAX_BACKLOG = 64 * 1024;

const termios = Buffer.alloc(128);
const pollfd = Buffer.alloc(8);

export function readModes(fd: number): Modes {
  libc().tcgetattr(fd, termios);
  const local = termios.readInt32LE(lflagAt);
  return {
    canonical: Boolean(local & ICANON),
    echo: Boolean(local & ECHO),
    signals: Boolean(local & ISIG),
    mapsReturn: Boolean(termios.readInt32LE(IFLAG_AT) & ICRNL),
  };
}

function edit(fd: number, change: () => void): void {
  if (libc().tcgetattr(fd, termios) !== 0) return;
  change();
  libc().tcsetattr(fd, TCSANOW, termios);
}

function clear(at: number, flags: number): number {
  const before = termios.readInt32LE(at);
  termios.writeInt32LE(before & ~flags, at);
  return before & flags;
}

/**
 * Switches off the echo, and flow control, which a full queue applies even to a quoted Ctrl+S.
 * Returns the way back, which leaves alone a program that has set its own modes meanwhile.
 */
export function mute(fd: number): () => void {
  let local = 0;
  let input = 0;
  edit(fd, () => {
    local = clear(lflagAt, ECHO);
    input = clear(IFLAG_AT, IXON);
  });
  return () =>
    edit(fd, () => {
      if (!(termios.readInt32LE(lflagAt) & ICANON)) return;
      termios.writeInt32LE(termios.readInt32LE(lflagAt) | local, lflagAt);
      termios.writeInt32LE(termios.readInt32LE(IFLAG_AT) | input, IFLAG_AT);
    });
}

/** macOS would print "^D" for each end-of-file. */
export function hideEndOfFile(fd: number): void {
  if (IS_DARWIN) edit(fd, () => clear(lflagAt, ECHOCTL));
}

/** Wakes whatever is blocked on the terminal, and gives it nothing. Only for an empty input queue. */
export function nudgeReaders(fd: number): void {
  if (IS_DARWIN) libc().tcflush(fd, DARWIN_TCIFLUSH);
  else edit(fd, () => {});
}

function queuedInput(fd: number): number {
  const count = new Int32Array(1);
  return libc().ioctl(fd, FIONREAD, 'void *', count) === 0 ? (count[0] ?? 0) : 0;
}

/** On Linux `poll` first lets the kernel finish with what was written, which FIONREAD does not. */
export function hasUnreadInput(fd: number): boolean {
  if (IS_DARWIN) return queuedInput(fd) > 0;
  pollfd.writeInt32LE(fd, 0);
  pollfd.writeInt32LE(POLLIN, 4);
  return libc().poll(pollfd, 1, 0) > 0 && Boolean(pollfd.readInt16LE(6) & POLLIN);
}

/**
 * On Linux, what does not fit the input queue waits behind it unseen, so the queue can look empty between
 * two refills. FIONREAD waits for a read in progress, which orders the next refill, and `poll` waits for that
 * refill. So each round that finds nothing accounts for one more queueful of the bytes that were `written`.
 */
export function hasBacklog(fd: number, written: number): boolean {
  if (IS_DARWIN) return false;
  for (let left = Math.min(written, MAX_BACKLOG); left > LEAST_REFILL; left -= LEAST_REFILL) {
    queuedInput(fd);
    if (hasUnreadInput(fd)) return true;
  }
  return false;
}
