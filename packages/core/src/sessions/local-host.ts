import { type Call, type CallContext, type CallResult, resultWith } from '../call/call.js';
import { waitingIn } from '../call/conclude.js';
import { runCall } from '../call/run-call.js';
import { systemClock } from '../clock.js';
import { quote, ShuckError } from '../errors.js';
import { isInteractiveShell } from '../launch/shells.js';
import type { OpenDevice } from '../os/device.js';
import { Pty } from '../os/pty.js';
import { type AccessScope, isWithin } from '../policy/access-scope.js';
import { refusal } from '../refusals.js';
import { DEFAULT_SIZE } from '../screen/view.js';
import { Journal } from '../storage/journal.js';
import { isOutputFile, OutputFiles } from '../storage/output-file.js';
import { record } from '../storage/write-recording.js';
import { Terminal } from '../terminal/terminal.js';
import type { DebugHooks } from '../trace/debugging.js';
import { watchTransactions } from '../transcript/transactions.js';
import { Transcript } from '../transcript/transcript.js';
import {
  type Found,
  type Host,
  keyOfId,
  type ListedTerminal,
  type NewsQuery,
  newLinkKey,
  type Query,
  type Request,
  type Sought,
  type StartRequest,
  type ViewerInput,
  type WatchOptions,
} from './host.js';
import { Registry } from './registry.js';
import { closeProgram, type LaunchedProgram, type Session } from './session.js';
import { waitOn } from './wait.js';
import { readKept, readOpen, readResult } from './whole-text.js';

/** For a caller who has set no cap. */
const MOST_READ_BYTES = 16 * 1024 * 1024;

const loadSearch = (): Promise<typeof import('../storage/search.js')> => import('../storage/search.js');

const wasClosed = (id: string): ShuckError =>
  new ShuckError(
    'NO_SESSION',
    `The terminal ${quote(id)} was closed, and another has its name now. Nothing was typed`,
  );

/** Compares in a time that does not depend on where the two differ. */
const isSameKey = (key: string | undefined, given: string): boolean =>
  key?.length === given.length &&
  [...key].reduce((bits, _, at) => bits | (key.charCodeAt(at) ^ given.charCodeAt(at)), 0) === 0;

/** The host whose terminals run in this process. The other forms lead to one of these. */
export class LocalHost implements Host {
  readonly registry: Registry;
  readonly files = new OutputFiles();

  constructor(
    hidesIds = false,
    private readonly debugHooks: DebugHooks = {},
  ) {
    this.registry = new Registry(hidesIds);
  }

  async run(request: Request): Promise<CallResult> {
    const { call, start, scope } = request;
    call.signal?.throwIfAborted();
    if (call.outputFile !== undefined) {
      if (!isOutputFile(call.outputFile)) throw refusal('noSuchFile', { path: call.outputFile });
      return resultWith(await (await loadSearch()).readOutputFile(call.outputFile, call));
    }
    if (call.onlyWaits) return waitOn(this.registry.find(call.sessionId ?? '', scope), call);
    const result = await (start ? this.begin(call, start, scope) : this.reach(call, scope));
    const isSearched = (call.grep !== undefined || call.fromLine !== undefined) && !result.linkKey;
    return isSearched ? (await loadSearch()).searched(result, call, this.files) : result;
  }

  async list({ scope = {}, namedOnly, linkKey, sessionIds, withGone }: Query): Promise<ListedTerminal[]> {
    const isAskedFor = (id: string): boolean => sessionIds?.map(keyOfId).includes(keyOfId(id)) ?? true;
    const kept = (withGone ? this.registry.kept : []).filter(
      ({ listed, origin }) =>
        isAskedFor(listed.sessionId) && (listed.isNamed || !namedOnly) && isWithin(scope, origin),
    );
    const wanted = (session: Session): boolean =>
      isWithin(scope, session.start.origin) &&
      (session.isNamed || !namedOnly) &&
      isAskedFor(session.id) &&
      (linkKey === undefined || isSameKey(session.linkKey, linkKey));
    const open = await Promise.all(this.registry.all.filter(wanted).map((session) => session.describe()));
    return [...open, ...kept.map(({ listed }) => listed)];
  }

  async news({ caller, except = '', scope = {}, namedOnly }: NewsQuery): Promise<string[]> {
    return this.registry.all
      .filter(
        ({ id, isNamed, isInUse }) => keyOfId(id) !== keyOfId(except) && (isNamed || !namedOnly) && !isInUse,
      )
      .filter(({ start }) => isWithin(scope, start.origin))
      .flatMap(({ callers }) => callers.newsFor(caller) ?? []);
  }

  async find(sought: Sought): Promise<Found> {
    if ('sessionId' in sought) return this.registry.whereIs(sought.sessionId);
    return isOutputFile(sought.outputFile) ? 'here' : 'unknown';
  }

  async watch(id: string, options: WatchOptions): Promise<void> {
    await this.registry.find(id).humanInput.watch(options);
  }

  async write(id: string, act: ViewerInput): Promise<void> {
    const session = this.registry.find(id);
    if (act.linkKey !== undefined && !isSameKey(session.linkKey, act.linkKey)) throw wasClosed(id);
    await session.humanInput.act(act);
  }

  async close(id: string): Promise<void> {
    await this.registry.remove(this.registry.find(id), 'closed');
  }

  forget(id: string): void {
    this.registry.forget(id);
  }

  /** Ends every program, and removes the output files. */
  async shutDown(): Promise<void> {
    await this.registry.removeAll();
    this.files.removeAll();
  }

  private open(call: Call, { launch, hooks, recordDir }: StartRequest, id?: string): LaunchedProgram {
    const { wrapDevice, onTerminal } = this.debugHooks;
    const size = { rows: call.rows ?? DEFAULT_SIZE.rows, cols: call.cols ?? DEFAULT_SIZE.cols };
    const openPty: OpenDevice = (events) => new Pty(launch, size, events);
    const terminal = new Terminal(
      wrapDevice?.(openPty) ?? openPty,
      { size, command: call.command, args: call.args, hooks },
      systemClock,
    );
    onTerminal?.(terminal, hooks);
    const transcript = new Transcript(terminal, new Journal(this.files, !call.keepOpen));
    terminal.listen(watchTransactions((text) => transcript.remark(text)));
    const about = { command: call.command, name: call.name && id };
    const recordingFile =
      recordDir && record(terminal, recordDir, about, (problem) => transcript.remark(problem));
    return {
      terminal,
      transcript,
      recordingFile,
      isShell: isInteractiveShell({ file: call.command, args: call.args }),
    };
  }

  private async begin(call: Call, start: StartRequest, scope: AccessScope): Promise<CallResult> {
    if (!call.keepOpen) {
      const program = this.open(call, start);
      return this.runCall(program, call, { keepOpen: false, isFirst: true }).finally(() =>
        closeProgram(program),
      );
    }
    if (call.name && this.registry.get(call.name)) this.registry.find(call.name, scope);
    const session = this.registry.add(call, start, (id) => this.open(call, start, id));
    try {
      return await this.talk(session, call);
    } catch (error) {
      // Nobody would learn the id of a terminal whose first call failed.
      if (!session.isNamed || !session.program.terminal.isLive) await this.registry.remove(session, 'closed');
      throw error;
    }
  }

  private async reach(call: Call, scope: AccessScope): Promise<CallResult> {
    const id = call.sessionId ?? '';
    if (call.view !== 'all') return this.goOn(this.registry.find(id, scope), call);
    const cap = call.maxOutputBytes || MOST_READ_BYTES;
    const kept = this.registry.findKept(id, scope);
    const keptText = await kept?.text;
    if (kept && keptText) return readResult(await readKept(keptText, cap, this), kept.listed);
    const session = this.registry.find(id, scope);
    const listed = await session.describe();
    const { transcript } = session.program;
    const cut = await readOpen(transcript.journal, session.isClosed ? '' : transcript.unjournalled(), cap);
    return { ...readResult(cut, listed), sessionId: session.id };
  }

  private async goOn(session: Session, call: Call): Promise<CallResult> {
    const { terminal } = session.program;
    session.checkSameProgram(call);
    if (call.askUser === undefined || !terminal.isLive || !terminal.control.ask(call.askUser))
      return this.talk(session, call);
    session.linkKey ??= newLinkKey();
    // The output stays for the call that waits, since a client that shows the link itself drops this result.
    const state = await terminal.monitor.current();
    const prompt = state.type === 'waiting' ? waitingIn(state.situation, terminal).prompt : '';
    return resultWith({
      waiting: { kind: 'user', prompt },
      sessionId: session.id,
      linkKey: session.linkKey,
      isNewRequest: true,
    });
  }

  private talk(session: Session, call: Call): Promise<CallResult> {
    const { registry } = this;
    return session.use(call, async (giveWay) => {
      if (registry.find(session.id) !== session) throw wasClosed(session.id);
      const { program, isNamed } = session;
      const keepOpen = call.keepOpen ?? true;
      const how = { keepOpen, isFirst: !call.sessionId, returnsAtRest: isNamed, giveWay };
      const result = await this.runCall(program, call, how).catch(async (error) => {
        if (program.terminal.wasEnded) await registry.remove(session, 'closed');
        throw error;
      });
      if (result.exitCode === null && (keepOpen || result.waiting?.kind === 'user'))
        return this.leftOpen(session, call, result);
      await registry.remove(session, result.exitCode === null ? 'closed' : 'ended');
      return result;
    });
  }

  private async leftOpen(session: Session, call: Call, result: CallResult): Promise<CallResult> {
    const { waiting, waitsAt } = result;
    const linkKey = waiting?.kind === 'user' && call.askUser !== undefined ? session.linkKey : undefined;
    const isAdvised = session.callers.noteResult(call.caller, waitsAt ?? waiting?.kind ?? 'running');
    const ports = await this.portsOf(session, result);
    return { ...result, ...ports, isAdvised, sessionId: session.id, ...(linkKey && { linkKey }) };
  }

  private async portsOf(
    { isNamed, program: { terminal } }: Session,
    { waiting }: CallResult,
  ): Promise<Pick<CallResult, 'ports'>> {
    if (!isNamed || (waiting?.prompt && !terminal.traits.listsPortsQuickly)) return {};
    const { ports } = await terminal.services(true);
    return ports.length > 0 ? { ports } : {};
  }

  private async runCall(
    program: LaunchedProgram,
    call: Call,
    how: Omit<CallContext, keyof LaunchedProgram>,
  ): Promise<CallResult> {
    const { recordingFile } = program;
    const result = await runCall({ ...program, ...how, onStep: this.debugHooks.onStep }, call);
    return recordingFile ? { ...result, recordingFile } : result;
  }
}
