import type { Setting } from '../call/call-loop.js';
import { waitingIn } from '../call/conclude.js';
import type { Call } from '../call/options.js';
import { exchange } from '../call/run-call.js';
import { glance } from '../call/wait-monitor.js';
import { systemClock } from '../clock.js';
import { isInteractiveShell } from '../launch/shells.js';
import type { OpenDevice } from '../os/device.js';
import { Pty } from '../os/pty.js';
import { isWithin, type Reach } from '../policy/access-scope.js';
import { DEFAULT_SIZE } from '../screen/view.js';
import { isOutputFile, OutputFiles } from '../storage/output-file.js';
import { record } from '../storage/write-recording.js';
import { Terminal } from '../terminal/terminal.js';
import type { Instruments } from '../trace/debugging.js';
import { watchTransactions } from '../transcript/transactions.js';
import { Transcript } from '../transcript/transcript.js';
import {
  type Act,
  type Host,
  type Listed,
  newLinkKey,
  type Query,
  type Request,
  type Served,
  type Start,
  type Watching,
} from './host.js';
import { noSuchFile, wasClosed } from './refusals.js';
import { Registry } from './registry.js';
import { closeSession, type Entry, type Session } from './session.js';

const loadSearch = (): Promise<typeof import('../storage/search.js')> => import('../storage/search.js');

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
    private readonly instruments: Instruments = {},
  ) {
    this.registry = new Registry(hidesIds);
  }

  async run(request: Request): Promise<Served> {
    const { call, start, reach } = request;
    call.signal?.throwIfAborted();
    if (call.outputFile !== undefined) {
      if (!isOutputFile(call.outputFile)) throw noSuchFile(call.outputFile);
      return (await loadSearch()).readOutputFile(call.outputFile, call);
    }
    const served = await (start
      ? this.begin(call, start, reach)
      : this.goOn(this.registry.find(call.sessionId ?? '', reach), call));
    const isSearched = (call.grep !== undefined || call.fromLine !== undefined) && !served.linkKey;
    return isSearched ? (await loadSearch()).searched(served, call, this.files) : served;
  }

  list({ reach = {}, namedOnly, linkKey }: Query): Promise<Listed[]> {
    const wanted = (entry: Entry): boolean =>
      isWithin(reach, entry.start.origin) &&
      (entry.isNamed || !namedOnly) &&
      (linkKey === undefined || isSameKey(entry.linkKey, linkKey));
    return Promise.all(this.registry.all.filter(wanted).map((entry) => entry.describe()));
  }

  async watch(id: string, watching: Watching): Promise<void> {
    await this.registry.find(id).desk.watch(watching);
  }

  async write(id: string, act: Act): Promise<void> {
    const entry = this.registry.find(id);
    if (act.linkKey !== undefined && !isSameKey(entry.linkKey, act.linkKey)) throw wasClosed(id);
    entry.desk.act(act);
  }

  async close(id: string): Promise<void> {
    await this.registry.remove(this.registry.find(id), 'closed');
  }

  /** Ends every program, and removes the output files. */
  async shutDown(): Promise<void> {
    await this.registry.removeAll();
    this.files.removeAll();
  }

  private open(call: Call, { launch, recordDir }: Start, id?: string): Session {
    const { wrapDevice, onTerminal } = this.instruments;
    const size = { rows: call.rows ?? DEFAULT_SIZE.rows, cols: call.cols ?? DEFAULT_SIZE.cols };
    const openPty: OpenDevice = (events) => new Pty(launch, size, events);
    const terminal = new Terminal(wrapDevice?.(openPty) ?? openPty, { size, args: call.args }, systemClock);
    onTerminal?.(terminal);
    const transcript = new Transcript(terminal, this.files);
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

  private async begin(call: Call, start: Start, reach: Reach): Promise<Served> {
    if (!call.keepOpen) {
      const session = this.open(call, start);
      return this.exchange(session, call, { keepOpen: false, isFirst: true }).finally(() =>
        closeSession(session),
      );
    }
    if (call.name && this.registry.get(call.name)) this.registry.find(call.name, reach);
    const entry = this.registry.add(call, start, (id) => this.open(call, start, id));
    try {
      return await this.talk(entry, call);
    } catch (error) {
      // Nobody would learn the id of a terminal whose first call failed.
      if (!entry.isNamed || !entry.session.terminal.isLive) await this.registry.remove(entry, 'closed');
      throw error;
    }
  }

  private async goOn(entry: Entry, call: Call): Promise<Served> {
    const { terminal } = entry.session;
    if (call.askUser === undefined || !terminal.isLive || !terminal.control.ask(call.askUser))
      return this.talk(entry, call);
    entry.linkKey ??= newLinkKey();
    // The output stays for the call that waits, since a client that shows the link itself drops this result.
    const situation = terminal.history.waitingFor ?? (await glance(terminal));
    const prompt = situation ? waitingIn(situation, terminal).prompt : '';
    return {
      stdout: '',
      exitCode: null,
      timedOut: false,
      waiting: { kind: 'user', prompt },
      sessionId: entry.id,
      linkKey: entry.linkKey,
      isNewRequest: true,
    };
  }

  private talk(entry: Entry, call: Call): Promise<Served> {
    const { registry } = this;
    return entry.use(call, async (giveWay) => {
      if (registry.find(entry.id) !== entry) throw wasClosed(entry.id);
      const { session, isNamed } = entry;
      const keepOpen = call.keepOpen ?? true;
      const how = { keepOpen, isFirst: !call.sessionId, returnsAtRest: isNamed, giveWay };
      const served = await this.exchange(session, call, how).catch(async (error) => {
        if (session.terminal.wasEnded) await registry.remove(entry, 'closed');
        throw error;
      });
      const isPersons = served.waiting?.kind === 'user';
      if (served.exitCode === null && (keepOpen || isPersons)) {
        const linkKey = isPersons && call.askUser !== undefined ? entry.linkKey : undefined;
        return {
          ...served,
          ...(await this.portsOf(entry, served)),
          sessionId: entry.id,
          ...(linkKey && { linkKey }),
        };
      }
      await registry.remove(entry, served.exitCode === null ? 'closed' : 'ended');
      return served;
    });
  }

  private async portsOf(
    { isNamed, session: { terminal } }: Entry,
    { waiting }: Served,
  ): Promise<Pick<Served, 'ports'>> {
    // Without /proc this takes another program, which is too slow for each turn at a prompt.
    if (!isNamed || (waiting?.prompt && process.platform !== 'linux')) return {};
    const { ports } = await terminal.services(true);
    return ports.length > 0 ? { ports } : {};
  }

  private async exchange(session: Session, call: Call, how: Omit<Setting, keyof Session>): Promise<Served> {
    const { recordingFile } = session;
    const served = await exchange({ ...session, ...how, onStep: this.instruments.onStep }, call);
    return recordingFile ? { ...served, recordingFile } : served;
  }
}
