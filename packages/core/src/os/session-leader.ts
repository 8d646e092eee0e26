/**
 * When a session's leader exits, the kernel hangs up the terminal's foreground group, which holds a script's
 * background jobs. So a script is not the leader. This helper is: it gives the program a foreground group of its
 * own, and takes the foreground back before it leaves. No signal has to be ignored for that.
 *
 * It is written in Perl, which every Linux and macOS system that shuck knows of has, and which starts in about
 * two milliseconds. Descriptor 3 is a socket to shuck, and descriptor 4 is the terminal's master side.
 */
import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import type { Exit, Launch } from './device.js';
import { LEADER_TITLE, TAG_VARIABLE } from './device.js';
import { holdPlaceholders } from './placeholders.js';
import { system } from './system.js';

const SCRIPT = String.raw`
my ($take_terminal, $set_foreground, $setsid) = map { $_ + 0 } @ARGV;
$0 = '${LEADER_TITLE}';
open my $shuck, '+<&=3' or exit 125;
open my $master, '+<&=4' or exit 125;
fcntl $_, 2, 1 for $shuck, $master;
read $shuck, my $size, 4;
read $shuck, my $launch, unpack 'N', $size;
my ($count, @words) = split /\0/, $launch, -1;
my @command = splice @words, 0, $count;
syscall $setsid if $setsid;
ioctl STDIN, $take_terminal, 0;
my @quiet = qw(TTOU TTIN TSTP INT QUIT TERM HUP);
@SIG{@quiet} = ('IGNORE') x @quiet;
sub foreground { my $group = pack 'i', $$; ioctl STDIN, $set_foreground, $group }
my ($leader, %parents) = $$;
sub text { open my $file, '<', shift or return ''; local $/; <$file> // '' }
sub processes {
  return grep /^\d+$/, readdir $all if -e '/proc/self/stat' and opendir $all, '/proc';
  %parents = split ' ', qx{/bin/ps -axo pid=,ppid=};
  keys %parents;
}
sub belongs {
  my ($pid, $tag, $members) = @_;
  return $members->{$parents{$pid}} if %parents;
  my ($parent, $session) = text("/proc/$pid/stat") =~ /.*\) \S (\d+) \d+ (\d+)/s or return;
  $members->{$parent} || $session == $leader || $tag && text("/proc/$pid/environ") =~ /(?:^|\0)\Q$tag\E[:\0]/;
}
my $program = fork;
defined $program or print(STDERR "execvp(3) failed.: $!\n"), exit 1;
if (!$program) {
  setpgrp;
  foreground;
  @SIG{@quiet} = ('DEFAULT') x @quiet;
  %ENV = map { split /=/, $_, 2 } @words;
  exec { $command[0] } @command;
  print STDERR "execvp(3) failed.: $!\n";
  exit 1;
}
# If shuck dies, the terminal stays open until the program is dead, or a question would read end-of-file.
my $guard = fork;
if (defined $guard && !$guard) {
  close $_ for *STDIN, *STDOUT, *STDERR;
  sysread $shuck, $size, 1;
  # A shell's jobs have groups of their own. All are stopped first, so that none forks out of sight, and the
  # program dies last, since this process goes with it.
  my ($tag) = grep /^${TAG_VARIABLE}=/, @words;
  my %stopped = ($program => kill 'STOP', -$program);
  for my $round (1 .. 20) {
    my @found = grep { $_ != $$ && $_ != $leader && !$stopped{$_} && belongs($_, $tag, \%stopped) } processes();
    @found or last;
    kill 'STOP', @found;
    @stopped{@found} = (1) x @found;
  }
  kill 'KILL', grep({ $_ != $program } keys %stopped), -$program;
  exit;
}
my $status;
while (waitpid($program, 2) > 0) {
  $status = ${'$'}{^CHILD_ERROR_NATIVE};
  last if ($status & 255) != 127;
  # Ctrl+Z does nothing to a program that no shell could bring back.
  kill 'CONT', -$program if $status >> 8 == ${constants.signals.SIGTSTP};
}
foreground;
kill 'KILL', $guard and waitpid $guard, 0 if $guard;
syswrite $shuck, $status;
`;

/** Only the sandbox, and so only Linux, needs this system call. */
const SETSID = process.arch === 'x64' ? 112 : 157;

function exitOf(status: number): Exit {
  return { code: (status >> 8) & 0xff, signal: status & 0x7f };
}

/** `remover` removes the placeholders. Arguments and environment go by the socket, so they cannot affect a wrapper. */
export function startUnderLeader(
  { file, args, cwd, env, sessionLeader = [], placeholders = [] }: Launch,
  ends: { master: number; slave: number },
  ownEnv: Record<string, string>,
  onExit: (exit: Exit) => void,
): { pid: number; remover?: ChildProcess; unref(): void } {
  const [program = '', ...before] = sessionLeader;
  const remover = placeholders.length > 0 ? holdPlaceholders(placeholders, before.at(-1) ?? '') : undefined;
  const info = remover?.stdin ? [remover.stdin] : [];
  if (remover) before.unshift('--info-fd', '5');
  // Inside a wrapper the helper is not the session's leader yet.
  const numbers = [...system.sessionRequests, before.length > 0 ? SETSID : 0].map(String);
  const stdio = [ends.slave, ends.slave, ends.slave, 'pipe' as const, ends.master, ...info];
  let child: ChildProcess;
  try {
    child = process
      .getBuiltinModule('node:child_process')
      .spawn(program, [...before, '-e', SCRIPT, ...numbers], { cwd, env: ownEnv, detached: true, stdio });
  } finally {
    remover?.stdin?.destroy();
  }
  child.on('error', () => {});
  if (child.pid === undefined) throw new Error(`${program} could not be started`);
  const socket = child.stdio[3] as Socket;
  const pairs = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const words = Buffer.from([args.length + 1, file, ...args, ...pairs].join('\0'));
  const size = Buffer.alloc(4);
  size.writeUInt32BE(words.length);
  let status = '';
  socket.on('error', () => {}).write(Buffer.concat([size, words]));
  socket.on('data', (digits) => {
    status = (status + digits).slice(0, 16);
  });
  child.on('exit', () => socket.end());
  child.on('close', (code) =>
    onExit(status ? exitOf(Number(status)) : { code: code ?? 0, signal: code === null ? 9 : 0 }),
  );
  const unref = (): void => {
    for (const handle of [child, socket, remover]) handle?.unref();
  };
  return { pid: child.pid, remover, unref };
}
