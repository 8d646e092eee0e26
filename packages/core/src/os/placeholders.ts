/**
 * A mount needs something to stand on, so a path that has to stay absent in the sandbox is made outside it. Removing it
 * would lift the mount, so each sandbox holds a shared lock on it, and the last to end removes it. A small Perl process
 * does that, since a job in the sandbox may outlive shuck. The sticky bit tells a placeholder from a user's own file.
 */
import type { ChildProcess } from 'node:child_process';
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { tryRead } from '../descriptors.js';
import { causeOf, quote, ShuckError } from '../errors.js';
import type { Placeholder } from './device.js';
import { system } from './system.js';

const STICKY = 0o1000;
const LOCK_SHARED_AT_ONCE = 1 | 4;
const MAX_TRIES = 500;

/** Standard input gives the sandbox's first process, with which all others end. 434 is pidfd_open. */
const SCRIPT = String.raw`
my @paths = @ARGV;
$0 = 'shuck-placeholders';
$SIG{$_} = 'IGNORE' for qw(INT TERM HUP);
my ($first) = map { /"child-pid": *(\d+)/ } scalar do { local $/ = '}'; <STDIN> };
if ($first) {
  my $handle = syscall 434, $first + 0, 0;
  if ($handle >= 0) { vec(my $bits, $handle, 1) = 1; select $bits, undef, undef, undef }
  else { select undef, undef, undef, 0.05 while kill 0, $first }
}
my $fd = 3;
for my $path (@paths) {
  open my $lock, '<&=', $fd++ or next;
  flock $lock, 8;
  flock $lock, 6 and (stat $lock)[1] == (lstat $path)[1] or next;
  unlink "$path/.gitignore" if -k "$path/.gitignore";
  my $isGone = -d $lock ? rmdir $path : -s $lock <= 2 && unlink $path;
  chmod +(stat $lock)[2] & 0777, $path unless $isGone;
}
`;

/** Says whether it is there now. */
function make({ path, text }: Placeholder): boolean {
  try {
    if (text === undefined) mkdirSync(path, STICKY | 0o755);
    // git clean and git stash -u would remove an empty folder, and leave one that has only an ignored file.
    writeFileSync(text === undefined ? join(path, '.gitignore') : path, text ?? '*\n', {
      flag: 'wx',
      mode: STICKY | 0o644,
    });
    return true;
  } catch (error) {
    const cause = causeOf(error);
    // A program could not make it either, unless it may change the folder's mode.
    const isClosed = cause === 'EACCES' && statSync(dirname(path)).uid !== process.getuid?.();
    if (isClosed || cause === 'EROFS') return false;
    // Another sandbox has made it, or has already removed it again.
    if (cause !== 'EEXIST' && !(cause === 'ENOENT' && existsSync(dirname(path)))) throw error;
    return true;
  }
}

/** Nothing if the last sandbox is removing it just now. */
function tryLock(path: string): number | undefined {
  const fd = tryRead(() => openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  if (system.libc().flock(fd, LOCK_SHARED_AT_ONCE) === 0 && fstatSync(fd).nlink > 0) return fd;
  closeSync(fd);
  return undefined;
}

/** Nothing if the path needs no placeholder. */
function lock(placeholder: Placeholder): number | undefined {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const stats = lstatSync(placeholder.path, { throwIfNoEntry: false });
    if (stats ? !(stats.mode & STICKY) : !make(placeholder)) return undefined;
    const fd = stats && tryLock(placeholder.path);
    if (fd !== undefined) return fd;
    if (stats) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }
  throw new Error('it cannot be locked');
}

/** Makes those that are absent. Gives the process that removes them, whose input has to be bubblewrap's `--info-fd`. */
export function holdPlaceholders(placeholders: readonly Placeholder[], perl: string): ChildProcess {
  const held = new Map<string, number>();
  let failure: ShuckError | undefined;
  for (const placeholder of placeholders) {
    try {
      const fd = lock(placeholder);
      if (fd !== undefined) held.set(placeholder.path, fd);
    } catch (error) {
      const problem = `${quote(placeholder.path)} cannot be protected (${causeOf(error)})`;
      failure ??= new ShuckError(
        'SPAWN_FAILED',
        `The sandbox cannot be used: ${problem}. Check that its folder can be written`,
      );
    }
  }
  const remover = process.getBuiltinModule('node:child_process').spawn(perl, ['-e', SCRIPT, ...held.keys()], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore', ...held.values()],
  });
  remover.on('error', () => {}).unref();
  for (const fd of held.values()) closeSync(fd);
  if (!failure && remover.pid !== undefined) return remover;
  remover.stdin?.destroy();
  throw failure ?? new Error(`${perl} could not be started`);
}
