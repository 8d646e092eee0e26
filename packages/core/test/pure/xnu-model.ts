// A model of the terminal and the process table of macOS, after xnu-11417: bsd/kern/tty.c and proc_info.c.
const LFLAG_AT = 24;
const ICANON = 0x100;
const VTIME_AT = 32 + 17;
const [END_OF_FILE, NEWLINE, LITERAL_NEXT] = [4, 10, 0x16];
const MAX_LINE = 1024;
const PUSH = 'push';

/** Stands in for libc, with one terminal. */
export class XnuTerminal {
  termios = Buffer.alloc(128);
  /** Bytes of finished lines, with a mark for each Ctrl+D. */
  finished = [];
  unfinished = [];
  wakeUps = 0;
  isRevoked = false;
  writesAfterRevoke = 0;

  constructor() {
    this.termios.writeInt32LE(ICANON, LFLAG_AT);
  }

  tcgetattr(_fd, into) {
    this.termios.copy(into);
    return 0;
  }

  /** Readers are woken only if VMIN or VTIME has changed. */
  tcsetattr(_fd, _when, from) {
    if (from[VTIME_AT] !== this.termios[VTIME_AT]) this.wakeUps++;
    this.termios = Buffer.from(from);
    return 0;
  }

  tcflush() {
    [this.finished, this.unfinished] = [[], []];
    this.wakeUps++;
  }

  /** FIONREAD counts finished lines alone. */
  ioctl(_fd, _request, _type, count) {
    count[0] = this.finished.length;
    return this.isRevoked ? -1 : 0;
  }

  write(_fd, bytes, length) {
    if (this.isRevoked) this.writesAfterRevoke++;
    if (this.isRevoked || this.finished.length >= MAX_LINE) return -1;
    let isQuoted = false;
    for (const byte of bytes.subarray(0, length)) {
      if (isQuoted || byte !== LITERAL_NEXT) this.take(byte, isQuoted);
      isQuoted = !isQuoted && byte === LITERAL_NEXT;
    }
    return length;
  }

  take(byte, isQuoted) {
    if (this.unfinished.length < MAX_LINE)
      this.unfinished.push(byte === END_OF_FILE && !isQuoted ? PUSH : byte);
    if (!isQuoted && (byte === NEWLINE || byte === END_OF_FILE))
      this.finished.push(...this.unfinished.splice(0));
  }

  /** A read that fills its buffer returns before it has seen the Ctrl+D, which the next read takes for end-of-file. */
  read(_fd, into, length) {
    if (this.isRevoked || this.finished.length === 0) return -1;
    let count = 0;
    while (count < length && into[count - 1] !== NEWLINE) {
      const next = this.finished.shift();
      if (next === PUSH || next === undefined) break;
      into[count++] = next;
    }
    return count;
  }

  /** The program's exit discards all input. */
  revoke() {
    this.tcflush();
    this.isRevoked = true;
  }
}

/** Stands in for libproc. Each process is `{ pid, parent, group, name, runs, threads, switches }`. */
export function xnuProcesses(all) {
  const matches = {
    1: () => true,
    2: (one, group) => one.group === group,
    6: (one, parent) => one.parent === parent,
  };
  return {
    proc_listpids(type, argument, into) {
      const found = all.filter((one) => matches[type](one, argument)).map(({ pid }) => pid);
      into.set(found);
      return found.length * 4;
    },
    proc_pidinfo(pid, flavour, _argument, into, size) {
      const one = all.find((other) => other.pid === pid);
      if (!one) return 0;
      // Every living process has the status SRUN.
      const words =
        flavour === 13
          ? { 0: pid, 4: one.parent, 8: one.group, 12: 2 }
          : { 80: one.switches ?? 0, 84: one.threads ?? 1, 88: one.runs ? 1 : 0 };
      for (const [at, value] of Object.entries(words)) into.writeInt32LE(value, Number(at));
      if (flavour === 13) into.write(one.name, 16, 16);
      return size;
    },
  };
}
