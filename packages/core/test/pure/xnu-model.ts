// A model of the terminal and the process table of macOS, after xnu-11417: bsd/kern/tty.c, proc_info.c and kern_sysctl.c.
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

/** What KERN_PROCARGS2 gives: the count of arguments, the padded path, the arguments, the variables, and the loader's own strings. */
function startOf({ name, args = [name], env = [] }) {
  const count = Buffer.alloc(4);
  count.writeInt32LE(args.length);
  const strings = [`/bin/${name}\0\0\0`, ...args, ...env, '', 'ptr_munge=', ''];
  return Buffer.concat([count, Buffer.from(strings.join('\0'))]);
}

/** A `struct kinfo_proc`. Every living process has the status SRUN. */
function kinfoOf({ name, parent, group, status = 2, tty, foreground = 0 }) {
  const kinfo = Buffer.alloc(648);
  const device = tty === undefined ? -1 : (16 << 24) | tty;
  const words = {
    0: 1_700_000_000,
    32: 0x4000,
    36: status,
    560: parent,
    564: group,
    572: device,
    576: foreground,
  };
  for (const [at, value] of Object.entries(words)) kinfo.writeInt32LE(value, Number(at));
  kinfo.write(name, 243, 16);
  return kinfo;
}

/**
 * Stands in for libproc and sysctl. Each process has `pid`, `parent`, `group` and `name`, and may have `runs`, `threads`,
 * `switches`, `status`, `tty`, `foreground`, `args`, `env` and `folder`. Of one that `isOthers`, only KERN_PROC tells.
 */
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
      if (!one || one.isOthers || size !== { 4: 96, 9: 2352 }[flavour]) return 0;
      if (flavour === 9) into.write(one.folder ?? '/', 152);
      else
        into.set(
          Buffer.from(Int32Array.of(one.switches ?? 0, one.threads ?? 1, Number(one.runs)).buffer),
          80,
        );
      return size;
    },
    sysctl(name, _length, into, size) {
      const one = all.find(({ pid }) => pid === name.at(-1));
      const asksForStart = name[1] === 49;
      if (asksForStart && (!one || one.isOthers)) return -1;
      // KERN_PROC succeeds for a process that does not exist, with nothing.
      const value = one ? (asksForStart ? startOf : kinfoOf)(one) : Buffer.alloc(0);
      if (into) value.subarray(-into.length).copy(into);
      size[0] = BigInt(Math.min(value.length, into?.length ?? value.length));
      return 0;
    },
  };
}
