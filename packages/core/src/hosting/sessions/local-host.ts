import { type AccessScope, isWithin, type Origin } from '../../access/access-scope.js';
import { type Clock, systemClock } from '../../clock.js';
import { type Call, type CallContext, type CallResult, resultWith } from '../../engine/call/call.js';
import { waitingIn } from '../../engine/call/conclude.js';
import { loadPictures, runCall } from '../../engine/call/run-call.js';
import type { Terminal } from '../../engine/terminal/terminal.js';
import type { DebugHooks } from '../../engine/trace/debugging.js';
import { quote, ShuckError } from '../../errors.js';
import { lazy } from '../../lazy.js';
import { type Unreported, withNotice } from '../../notices.js';
import { type DeviceClass, loadDevice } from '../../os/load-device.js';
import { ApprovalFiles, type Approvals } from '../../policy/approvals.js';
import { loadJudge } from '../../policy/rulings.js';
import { loadParser } from '../../programs/entry.js';
import { refusal } from '../../refusals.js';
import { loadXterm } from '../../screen/xterm.js';
import { isOutputFile, OutputFiles } from '../../storage/output-file.js';
import type { Search } from '../../storage/search.js';
import {
  type Expected,
  type Found,
  type Host,
  type HostLog,
  keyOfId,
  type ListedTerminal,
  type Lookup,
  type Query,
  type UnreportedQuery,
  type ViewerInput,
  type WatchOptions,
} from '../host/host.js';
import type { Request, SessionRequest, StartRequest } from '../host/requests.js';
import { openSource, readScrollback, type Scrollback, type ScrollbackQuery } from '../host/scrollback.js';
import { lapseWithItsCause } from './lapsing-request.js';
import { openProgram } from './open-program.js';
import { loadCommandsView, loadSearch, readAll, restFor, searches, searchOpen } from './read-again.js';
import { Registry } from './registry.js';
import { closeProgram, type LaunchedProgram, type Session } from './session.js';
import { waitOn } from './wait.js';
import { keptSource } from './whole-text.js';

const PACKAGES_AFTER_MS = 400;

const loadCopy = lazy(() => import('../../engine/copy/run-copy.js'));

/**
 * For a process that outlives its build: it loads now what it might need later. The packages take a tenth of a
 * second, so they wait until a first call is likely to be over.
 */
export async function loadAll(clock: Clock): Promise<void> {
  const [{ loadRenderer }] = await Promise.all([
    loadPictures(),
    loadSearch(),
    loadParser(),
    loadJudge(),
    loadCopy(),
    loadCommandsView(),
  ]);
  for (const load of [loadXterm, loadRenderer]) clock.after(PACKAGES_AFTER_MS, load);
}

const wasClosed = (id: string): ShuckError =>
  new ShuckError(
    'NO_SESSION',
    `The terminal ${quote(id)} was closed, and another has its name now. Nothing was done to that one`,
  );

interface Settings {
  hidesIds?: boolean;
  debugHooks?: DebugHooks;
  approvals?: Approvals;
  log?: HostLog;
  clock?: Clock;
}

/** The host whose terminals run in this process. The other forms lead to one of these. */
export class LocalHost implements Host {
  readonly registry: Registry;
  /** By the id of the sandbox whose callers may read them. */
  private readonly files = new Map<string | undefined, OutputFiles>();

  private readonly debugHooks: DebugHooks;
  private readonly approvals: Approvals;
  private readonly clock: Clock;

  constructor({
    hidesIds = false,
    debugHooks = {},
    approvals = new ApprovalFiles(),
    log,
    clock = systemClock,
  }: Settings = {}) {
    this.registry = new Registry(hidesIds, clock, log);
    this.debugHooks = debugHooks;
    this.approvals = approvals;
    this.clock = clock;
  }

  async run(request: Request): Promise<CallResult> {
    const { scope } = request;
    request.call.signal?.throwIfAborted();
    switch (request.type) {
      case 'start':
        return this.searched(await this.start(request, scope), request.call, request.start.origin);
      case 'wait':
        return waitOn(this.registry.find(request.id, scope), request.call);
      case 'read':
        return (
          (await searchOpen(this.registry, request)) ??
          this.searched(await readAll(this.registry, request, this.filesOf(scope)), request.call, scope)
        );
      case 'read-file':
        if (!isOutputFile(request.path, scope.sandbox)) throw refusal('noSuchFile', { path: request.path });
        return resultWith(await (await loadSearch()).readOutputFile(request.path, request.call));
      default: {
        const isOpen = this.registry.get(request.id);
        const rest = isOpen ? undefined : await restFor(this.registry, request, this.filesOf(scope));
        const result = rest ?? (await this.goOn(this.registry.find(request.id, scope), request));
        return this.searched(result, request.call, scope);
      }
    }
  }

  async list(query: Query): Promise<ListedTerminal[]> {
    const { scope = {}, namedOnly, orLinked, linkKey, instance, sessionIds, withGone } = query;
    const isWanted = (
      id: string,
      one: Pick<ListedTerminal, 'isNamed' | 'isLinked' | 'instance'>,
      origin: Origin,
    ): boolean =>
      isWithin(scope, origin) &&
      (one.isNamed || !namedOnly || (orLinked === true && one.isLinked)) &&
      (instance ?? one.instance) === one.instance &&
      (sessionIds?.map(keyOfId).includes(keyOfId(id)) ?? true);
    const open = this.registry.all
      .filter((session) => isWanted(session.id, session, session.start.origin))
      .filter((session) => linkKey === undefined || session.link.isOpenedBy(linkKey));
    const described = await Promise.all(open.map((session) => session.describe()));
    const gone = (withGone && linkKey === undefined ? this.registry.kept : [])
      .filter(({ listed, origin }) => isWanted(listed.sessionId, listed, origin))
      .slice(withGone === true ? 0 : -Number(withGone))
      .map(({ listed }) => listed);
    // One may have gone while the others were looked at.
    return [...described.filter((one) => !gone.some((other) => other.instance === one.instance)), ...gone];
  }

  async unreported({ caller, except = '', scope = {}, namedOnly }: UnreportedQuery): Promise<Unreported[]> {
    return this.registry.all
      .filter(
        ({ id, isNamed, isInUse }) => keyOfId(id) !== keyOfId(except) && (isNamed || !namedOnly) && !isInUse,
      )
      .filter(({ start }) => isWithin(scope, start.origin))
      .flatMap(({ callers, id }) => callers.unreportedTo(caller, id) ?? []);
  }

  async find(lookup: Lookup): Promise<Found> {
    if ('sessionId' in lookup) return this.registry.whereIs(lookup.sessionId);
    return isOutputFile(lookup.outputFile) ? 'here' : 'unknown';
  }

  async watch(id: string, options: WatchOptions): Promise<void> {
    await this.expected(id, options).humanInput.watch(options);
  }

  async write(id: string, act: ViewerInput): Promise<void> {
    await this.expected(id, act).humanInput.act(act);
  }

  async read(id: string, query: Expected & ScrollbackQuery): Promise<Scrollback> {
    const kept = this.registry.findKept(id, {});
    const text = (query.instance ?? kept?.listed.instance) === kept?.listed.instance && (await kept?.text);
    if (text) return readScrollback(keptSource(text), query);
    const { transcript } = this.expected(id, query).program;
    return readScrollback(openSource(transcript.journal, transcript.unjournalled()), query);
  }

  async close(id: string, expected: Expected = {}): Promise<void> {
    const session = this.expected(id, expected);
    session.closer = 'viewer';
    await this.registry.remove(session, 'closed');
  }

  forget(id: string): void {
    this.registry.forget(id);
  }

  giveUpName(name: string): string | undefined {
    return this.registry.rename(name);
  }

  /** Ends every program, and removes the output files. */
  async shutDown(): Promise<void> {
    await this.registry.removeAll();
    for (const files of this.files.values()) files.removeAll();
  }

  private expected(id: string, { instance }: Expected): Session {
    const session = this.registry.find(id);
    if (instance !== undefined && instance !== session.instance) throw wasClosed(id);
    return session;
  }

  private filesOf({ sandbox }: { sandbox?: string }): OutputFiles {
    const files = this.files.get(sandbox) ?? new OutputFiles(sandbox);
    this.files.set(sandbox, files);
    return files;
  }

  private sessionOf(terminal: Terminal): Session | undefined {
    return this.registry.all.find(({ program }) => program.terminal === terminal);
  }

  private onFault(terminal: Terminal, error: unknown): void {
    if (terminal.fault) return;
    const session = this.sessionOf(terminal);
    this.registry.log?.('fault', { terminal: session?.id, error });
    terminal.abandon(error);
    // Closing runs the code that has just failed.
    (session ? this.registry.remove(session, 'closed') : terminal.close()).catch(() => {});
  }

  /** A result that is made again after a dialog keeps its output for then. */
  private async searched(
    result: CallResult,
    call: Search & Pick<Call, 'owner'>,
    scope: AccessScope,
  ): Promise<CallResult> {
    const isSearched = searches(call) && !result.linkKey && !(result.approval && call.owner?.hasDialog);
    const final = isSearched
      ? await (await loadSearch()).searched(result, call, this.filesOf(scope))
      : result;
    if (final.wasCut && final.outputFile)
      for (const kept of this.files.values()) kept.keepPastClose(final.outputFile);
    return final;
  }

  private open(Device: DeviceClass, request: StartRequest, id?: string): LaunchedProgram {
    const files = this.filesOf(request.start.origin);
    return openProgram(request, {
      ...this.debugHooks,
      Device,
      id,
      idOf: (terminal) => this.sessionOf(terminal)?.id,
      approvals: this.approvals,
      clock: this.clock,
      files,
      onFault: (...fault) => this.onFault(...fault),
    });
  }

  private async start(request: StartRequest, scope: AccessScope): Promise<CallResult> {
    const { start } = request;
    const Device = await loadDevice();
    if (!start.keepOpen) return this.runOnce(Device, request);
    if (start.name && this.registry.get(start.name)) this.registry.find(start.name, scope);
    const session = this.registry.add(start, (id) => this.open(Device, request, id));
    try {
      return await this.talk(session, request);
    } catch (error) {
      // Nobody would learn the id of a terminal whose first call failed.
      if (!session.isNamed || !session.program.terminal.isLive) await this.registry.remove(session, 'closed');
      throw error;
    }
  }

  /** A terminal that stops for an approval stays open, so that no line has to run twice. So does one that must not be ended. */
  private async runOnce(Device: DeviceClass, request: StartRequest): Promise<CallResult> {
    const { start, call } = request;
    const program = this.open(Device, request);
    let session: Session | undefined;
    let release: (() => void) | undefined;
    const keep = (): boolean => {
      release = start.endsWithCall ? undefined : this.registry.reserve();
      if (release) program.transcript.journal.outlastCall();
      return release !== undefined;
    };
    try {
      const result = await this.runCall(program, call, { keepOpen: false, isFirst: true, keep });
      if (!result.approval && !result.isKept) return result;
      const kept = this.registry.add(start, () => program, result.isKept);
      session = kept;
      return await kept.use({ ...call, signal: undefined }, () => this.leftOpen(kept, request, result));
    } finally {
      release?.();
      if (!session) await closeProgram(program);
    }
  }

  private async goOn(session: Session, request: SessionRequest): Promise<CallResult> {
    const { terminal } = session.program;
    session.checkSameProgram(request.named);
    const isNewRequest = request.type === 'ask' && terminal.isLive && terminal.control.ask(request.reason);
    if (!session.link.isDue(request, isNewRequest, terminal.control.state))
      return this.talk(session, request);
    // The output stays for the call that waits, since a client that shows the link itself drops this result.
    const state = await terminal.monitor.current();
    if (isNewRequest) lapseWithItsCause(session.program);
    const prompt = state.type === 'waiting' ? waitingIn(state.situation, terminal).prompt : '';
    return resultWith({
      waiting: { kind: 'user', prompt },
      sessionId: session.id,
      linkKey: session.link.key,
      isNewRequest,
    });
  }

  private talk(session: Session, request: StartRequest | SessionRequest): Promise<CallResult> {
    const { registry } = this;
    const { type, call } = request;
    return session.use(call, async (giveWay) => {
      if (registry.find(session.id) !== session) throw wasClosed(session.id);
      const { program, isNamed } = session;
      const closer = type === 'close' && program.terminal.isLive ? call.owner?.caller : undefined;
      const how = { keepOpen: type !== 'close', isFirst: type === 'start', returnsAtRest: isNamed, giveWay };
      const result = await this.runCall(program, call, how).catch(async (error) => {
        if (program.terminal.wasEnded) await registry.remove(session, 'closed');
        throw error;
      });
      if (result.exitCode === null && !result.wasCut && (how.keepOpen || result.waiting?.kind === 'user'))
        return this.leftOpen(session, request, result);
      session.closer ??= closer;
      await registry.remove(session, result.exitCode === null ? 'closed' : 'ended');
      return result;
    });
  }

  private async leftOpen(
    session: Session,
    { type, call }: StartRequest | SessionRequest,
    result: CallResult,
  ): Promise<CallResult> {
    const { waiting, waitsAt } = result;
    const linkKey = waiting?.kind === 'user' && type === 'ask' ? session.link.key : undefined;
    const isAdvised = session.callers.noteResult(call.caller, waitsAt ?? waiting?.kind ?? 'running');
    const ports = await this.portsOf(session, result);
    return Object.assign(result, ports, { isAdvised, sessionId: session.id, linkKey });
  }

  private async portsOf(
    { isNamed, start, program: { terminal } }: Session,
    { waiting }: CallResult,
  ): Promise<Pick<CallResult, 'ports'>> {
    if (!isNamed || start.launch.hasOwnNetwork || (waiting?.prompt && !terminal.traits.listsPortsQuickly))
      return {};
    const { ports } = await terminal.services(true);
    return ports.length > 0 ? { ports } : {};
  }

  private async runCall(
    program: LaunchedProgram,
    call: Call,
    how: Omit<CallContext, keyof LaunchedProgram>,
  ): Promise<CallResult> {
    const { recording, transcript } = program;
    const stepsBefore = transcript.steps.count;
    const context = Object.assign(how, program, {
      onStep: this.debugHooks.onStep,
      holdsOutput: call.holdsOutput,
    });
    const ran = await (call.copy
      ? (await loadCopy()).runCopy(context, call, call.copy)
      : runCall(context, call));
    if (call.isStep) ran.step = transcript.steps.outcomeSince(stepsBefore);
    const result =
      call.view === 'commands'
        ? await (await loadCommandsView()).ofCall(program, call, stepsBefore, ran)
        : ran;
    if (!recording) return result;
    return { ...withNotice(result, recording.check()), recordingFile: recording.path };
  }
}
