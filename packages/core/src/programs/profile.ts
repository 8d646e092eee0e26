/**
 * Every fact about a particular program stands in this folder, and the rest of shuck has only signals that hold for
 * any program. A program's name is looked up here once, and its profile is passed on from there.
 */

const CONSOLES =
  'telnet nc ncat netcat socat picocom minicom microcom tio cu plink virsh ipmitool qemu-system qemu-kvm kvm';

/** Take their commands after `-c`, in much the same language. */
export const UNIX_SHELLS = 'sh bash dash zsh ksh mksh oksh lksh posh ash tcsh csh bsd-csh yash';
const SHELLS = `${UNIX_SHELLS} fish nu pwsh powershell cmd elvish`;
const LOCAL_RELAYS = 'sudo sudo-rs doas su runuser script';

const PROGRAMS = {
  /** Watch the terminal whether or not they want input. */
  isEventLoop: `node deno bun ssh mosh-client docker podman kubectl sudo script tmux screen gdb wsl ${CONSOLES}`,
  /** Run their command on a terminal of their own, on this machine. */
  isLocalRelay: LOCAL_RELAYS,
  /** Pass the terminal on to a place that cannot be probed. */
  isRemoteRelay: `ssh wsl dbclient tsh mosh-client session-manager docker docker-compose podman kubectl oc nerdctl crictl lxc incus machinectl ${CONSOLES}`,
  /** Of those, the ones that mostly do other work. */
  isContainerClient:
    'docker docker-compose podman kubectl oc nerdctl crictl lxc incus machinectl virsh ipmitool',
  /** Lead to a console, whose programs go on when it is left. */
  isConsole: CONSOLES,
  /** Show the terminals of other programs within their own screen. */
  isMultiplexer: 'tmux screen',
  isShell: SHELLS,
  /** Its command line is not that of a POSIX shell. */
  hasOwnOptions: 'pwsh powershell cmd',
  /** The shells that shuck has hooks for. */
  takesHooks: 'sh bash dash zsh ksh mksh oksh lksh ash fish tcsh csh yash pwsh powershell',
  /** What looks like a command prompt in these is one, since they run no script that could ask in that form. */
  isRepl:
    'psql mysql mariadb sqlite duckdb redis-cli valkey-cli mongosh gdb lldb sftp ftp lftp parted tclsh gnuplot irb ghci',
  /** Their statements go on to a semicolon. */
  takesSql: 'psql mysql mariadb sqlite duckdb',
  /** What is typed there is text for a file. */
  isEditor: 'vi vim vim.basic vim.tiny nvim nano emacs micro',
  /** Ask questions that take only yes or no, and do not say so. */
  asksYesOrNo: 'rm cp mv ln find xargs',
  /** Their line editors take every tab for a request to complete, even a quoted one. */
  alwaysCompletes: 'irb busybox ash cmd pwsh powershell',
  /** Throw away a last line that has no newline. */
  needsEndedLines: 'ed red telnet',
  /** Read lines, and show no prompt. */
  isCalculator: 'bc dc',
  /** Never read the terminal, whatever its last line says. */
  neverReads: 'sleep',
  /** Show a command's output again and again. Their older versions read no keys. */
  rerunsCommand: 'watch',
  /** Read to the end of their input, and never ask anything. */
  isPlainFilter:
    'cat tac tee sed grep egrep rg tr cut paste rev nl fold fmt expand sort uniq wc tail column base64 iconv jq',
  /** Take no file in place of their standard input. */
  alwaysReads: 'tee tr',
  /** Shells, interpreters, and clients with a shell escape. */
  runsOtherPrograms:
    `${SHELLS} ${LOCAL_RELAYS} wsl busybox env xargs find awk gawk sed make nice nohup timeout watch ` +
    'tar rsync git python ipython pip node npm npx pnpm yarn deno bun perl ruby irb php lua tclsh expect R java ' +
    'psql mysql mariadb sqlite duckdb mongosh ssh scp sftp docker podman kubectl gdb lldb vi vim nano ed emacs less ' +
    'more man tmux screen apt apt-get',
};

type Fact = keyof typeof PROGRAMS;

export type Profile = Readonly<Partial<Record<Fact, true>>>;

const UNKNOWN: Profile = {};
const PROFILES = new Map<string, Profile>();

for (const [fact, names] of Object.entries(PROGRAMS))
  for (const name of names.split(' ')) PROFILES.set(name, { ...PROFILES.get(name), [fact]: true });

const WINDOWS_EXTENSION = /\.(?:exe|com|bat|cmd|ps1)$/i;
const WINDOWS_PATH = /^(?:[A-Z]:|\.{1,2}|\\)\\|\.(?:exe|com|bat|cmd|ps1)$/i;

/** A name in the manner of Windows has no letter case and no extension, so `C:\bin\Git.exe` is git. */
export function baseName(program: string): string {
  const name = program.slice(program.lastIndexOf('/') + 1);
  if (!WINDOWS_PATH.test(program)) return name;
  return name
    .slice(name.lastIndexOf('\\') + 1)
    .replace(WINDOWS_EXTENSION, '')
    .toLowerCase();
}

/** The process of a framework build of Python, as on macOS, has a name by which nobody starts it. */
export const usualName = (name: string): string => (name === 'Python' ? 'python3' : name);

/** A folder before the name makes no difference, and nor does a version or a role after it: `python3.12`, `tmux: client`, `qemu-system-arm`. */
export function profileOf(program = ''): Profile {
  const name = usualName(baseName(program));
  return (
    PROFILES.get(name) ??
    PROFILES.get(name.replace(/[\d.]+$|: .*|(?<=^qemu-system)-.*|(?<=^nc)\..*/, '')) ??
    UNKNOWN
  );
}
