import { accessSync, constants } from 'node:fs';
import { tryRead } from '../descriptors.js';
import { readsCommands, runsInContainer } from '../programs/entry.js';
import { profileOf } from '../programs/profile.js';
import { endsByItself } from '../programs/watch.js';
import { remembering } from '../text.js';
import type { Activity, Evidence } from './evidence.js';
import { askPortably } from './portable-probe.js';
import { descendantsOf, living, type ProcessInfo } from './processes.js';
import type { Sleepers } from './sleepers.js';
import { system } from './system.js';

export interface ProbeRequest {
  /** The terminal's, such as /dev/pts/3. */
  path: string;
  group: number;
  /** Since the program last printed or was typed at. */
  quietMs: number;
  /** Wakes whatever is blocked on the terminal. */
  nudge(): void;
  /** Makes a relay's terminal the one that counts, or the outer one again. */
  enter(path: string | undefined): void;
  /** Of the terminal that counts. */
  isCanonical(): boolean;
}

/** With the mode of the terminal that counts. */
type GroupRequest = ProbeRequest & { canonical: boolean };

/** Asking whether an event loop is dormant costs more, and most have shown a prompt by then. */
const DORMANT_AFTER_MS = 100;
/** Looking beyond the foreground group costs more too. */
const STRAYS_AFTER_MS = 20;
const JUST_ACTIVE_MS = 2;
const SLEEPERS_AFTER_MS = 1000;

/** SIGTTIN and SIGTTOU. */
const TERMINAL_SIGNALS = [21, 22];

const PS1 = /(?:^|\0)PS1=([^\0]*)/;

const { processes } = system;

const membersOf = (group: number): ProcessInfo[] => living(processes.inGroup(group), processes);

/** A subshell has its parent's command line, and a shell that reads a script from a pipe leads no group. */
function isInteractiveShell({ pid, group, name, profile, isFork }: ProcessInfo): boolean | undefined {
  const [program, ...args] = profile.takesHooks || name === 'busybox' ? processes.argumentsOf(pid) : [];
  if (program === undefined) return undefined;
  const shell = program.endsWith('busybox') ? args.shift() : program.replace(/^-/, '');
  return pid === group && !isFork && profileOf(shell).takesHooks === true && readsCommands(args);
}

/** Linux names a process after its script, so only its arguments tell the interpreter. */
const runsScript = remembering((key: string): boolean => {
  const [program = '', ...args] = processes.argumentsOf(Number.parseInt(key, 10));
  const shell = program.endsWith('busybox') ? args.shift() : program.replace(/^-/, '');
  return profileOf(shell).isShell === true && !profileOf(shell).hasOwnOptions && !readsCommands(args);
});

const isClient = ({ pid, profile }: ProcessInfo): boolean =>
  profile.isRemoteRelay === true &&
  (!profile.isContainerClient || runsInContainer(processes.argumentsOf(pid)));

function named(activity: Activity, members: ProcessInfo[]): Activity {
  const reader = members.find(({ pid }) => pid === activity.reader);
  const isInteractive = reader && isInteractiveShell(reader);
  // Other shells have a line editor, whose modes tell their prompt from a question.
  const mayLackEditor = isInteractive && /^(?:da)?sh$/.test(reader.name);
  const givenPrompt = mayLackEditor ? PS1.exec(processes.environmentOf(reader.pid))?.[1] : undefined;
  const isScript = reader && !isInteractive && runsScript(`${reader.pid} ${reader.name}`) ? true : undefined;
  return { ...activity, readerName: reader?.name, isInteractiveShell: isInteractive, isScript, givenPrompt };
}

/** A process that the terminal has stopped, if no other has work of its own. */
function stoppedAmong(all: ProcessInfo[], foreground: number): ProcessInfo | undefined {
  const isStopped = ({ state, group, stopSignal }: ProcessInfo): boolean =>
    state === 'T' && group !== foreground && (!stopSignal || TERMINAL_SIGNALS.includes(stopSignal));
  const leaves = all.filter(({ pid }) => !all.some(({ parent }) => parent === pid));
  return leaves.every((leaf) => isStopped(leaf) || leaf.profile.isPlainFilter)
    ? leaves.find(isStopped)
    : undefined;
}

/** The kernel's word where it gives one, and the portable probe's wherever it does not. */
async function ask(
  list: () => ProcessInfo[],
  members: ProcessInfo[],
  request: GroupRequest,
): Promise<Activity> {
  const { path, canonical, nudge, quietMs } = request;
  const mayBeDormant = quietMs >= DORMANT_AFTER_MS;
  const told = system.kernelProbe()?.(members, { path, canonical, mayBeDormant });
  if (told && told.state !== 'unknown') return named(told, members);
  const foreground = { members, canonical, mayBeDormant, nudge, listAgain: list };
  return named(await askPortably(foreground, system), members);
}

/** Most turns find a REPL that has no child and is blocked on the terminal, which a few reads settle. */
function loneReader({ group, path, quietMs }: ProbeRequest): Activity | undefined {
  const askKernel = system.kernelProbe();
  const leader = askKernel && processes.read(group);
  // It is often caught between its prompt and its read. Others in its group can wait for the next look.
  if (leader?.state === 'R' && quietMs < JUST_ACTIVE_MS) return { state: 'busy', running: true };
  if (!askKernel || leader?.state !== 'S' || leader.threads > 1) return undefined;
  const activity = askKernel([leader], { path, canonical: true, mayBeDormant: false });
  const isAlone =
    activity.state === 'reading' && !activity.wroteElsewhere && processes.childrenOf(leader).length === 0;
  return isAlone ? named(activity, [leader]) : undefined;
}

async function askGroup(request: GroupRequest, members: ProcessInfo[]): Promise<Activity> {
  const inGroup = (): ProcessInfo[] => membersOf(request.group);
  const activity = await ask(inGroup, members, request);
  if (activity.reader !== undefined || activity.running || request.quietMs < STRAYS_AFTER_MS) return activity;
  const isBetweenRuns = ({ pid, profile }: ProcessInfo): boolean =>
    profile.rerunsCommand === true &&
    !members.some(({ parent }) => parent === pid) &&
    !endsByItself(processes.argumentsOf(pid));
  if (members.some(isBetweenRuns)) return { ...activity, isBetweenRuns: true };
  // Under setsid a program has left the terminal's session, and still reads the terminal that it inherited.
  // So does ssh under sshpass, which gives it another terminal for the password alone.
  const isStray = ({ terminal, profile }: ProcessInfo): boolean =>
    !terminal || (!request.canonical && profile.isRemoteRelay === true && terminal.path !== request.path);
  const strays = (): ProcessInfo[] => descendantsOf(members, processes).filter(isStray);
  const descendants = descendantsOf(members, processes);
  const stopped = stoppedAmong([...members, ...descendants], request.group);
  if (stopped) return { ...activity, stopped: stopped.name };
  const others = descendants.filter(isStray);
  if (others.length === 0) return activity;
  const wider = await ask(() => [...inGroup(), ...strays()], [...members, ...others], request);
  return wider.reader === undefined ? activity : wider;
}

/** The terminal that a relay such as sudo has opened for its command, if this user may look at it. */
function innerTerminal(members: ProcessInfo[], outerPath: string): ProcessInfo['terminal'] {
  const relays = members.filter(({ profile }) => profile.isLocalRelay);
  const inner = descendantsOf(relays, processes).find(
    ({ terminal }) => terminal && terminal.path !== outerPath,
  )?.terminal;
  const mayOpen = (path: string): boolean =>
    tryRead(() => accessSync(path, constants.R_OK | constants.W_OK) ?? true) ?? false;
  return inner && inner.foreground > 0 && mayOpen(inner.path) ? inner : undefined;
}

export async function probe(request: ProbeRequest, sleepers: Sleepers): Promise<Evidence> {
  const isLongQuiet = request.quietMs >= SLEEPERS_AFTER_MS && system.kernelProbe() !== undefined;
  const asBefore = isLongQuiet ? sleepers.stillAsleep(request.group) : undefined;
  if (asBefore) return asBefore;
  const lone =
    system.kernelProbe() && sleepers.reader(request.group, request.quietMs, () => loneReader(request));
  const members = lone ? [] : membersOf(request.group);
  const look = (): Promise<Evidence> => evidenceOn(request, members, lone);
  return isLongQuiet ? sleepers.around(members, look) : look();
}

async function evidenceOn(
  request: ProbeRequest,
  members: ProcessInfo[],
  lone: Activity | undefined,
): Promise<Evidence> {
  const { group } = request;
  const inner = innerTerminal(members, request.path);
  request.enter(inner?.path);
  if (lone) return { ...lone, group };
  const canonical = request.isCanonical();
  if (!inner) {
    const activity = await askGroup({ ...request, canonical }, members);
    const relays = members.filter(({ profile }) => profile.isRemoteRelay || profile.isLocalRelay);
    // A relay that is written in Go has a thread blocked on the terminal, and at times no other that watches.
    const listens =
      activity.state === 'watching' ||
      (activity.state === 'reading' &&
        relays.some(({ pid, threads }) => pid === activity.reader && threads > 1));
    const isRemote =
      !canonical && listens && (relays.length > 0 || profileOf(activity.readerName).isRemoteRelay);
    const hasClient =
      relays.some(isClient) ||
      (profileOf(activity.readerName).isRemoteRelay === true &&
        !relays.some(({ pid }) => pid === activity.reader));
    return {
      ...activity,
      group,
      ...(hasClient && { hasClient }),
      ...(isRemote && { state: 'watching', relay: 'remote' }),
    };
  }
  const { path, foreground } = inner;
  const activity = await askGroup({ ...request, path, group: foreground, canonical }, membersOf(foreground));
  // What it printed may still be inside the relay, so even a blocked reader needs a moment's quiet.
  const delayed = activity.state === 'reading' && { state: 'watching' as const, dormant: true };
  return { ...activity, ...delayed, group: foreground, relay: 'local' };
}
