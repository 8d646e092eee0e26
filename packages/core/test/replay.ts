// Runs the engine on a recorded trace, with no process and on a fake clock.

import { parseRequest } from '../src/api/parse-request.js';
import { runCall } from '../src/engine/call/run-call.js';
import { Terminal } from '../src/engine/terminal/terminal.js';
import { noteRule, traced } from '../src/engine/trace/trace.js';
import { Transcript } from '../src/engine/transcript/transcript.js';
import { isInteractiveShell } from '../src/launch/shells.js';
import { loadJudge } from '../src/policy/rulings.js';
import { loadParser } from '../src/programs/entry.js';
import { DEFAULT_SIZE } from '../src/screen/view.js';
import { Journal } from '../src/storage/journal.js';
import { OutputFiles } from '../src/storage/output-file.js';

const TURN_MS = 0.05;
const LOOK_MS = 3;

export class FakeClock {
  time = 1000;
  timers = new Set();
  now = () => this.time;
  date = () => this.time;

  after(ms, act) {
    const timer = { due: this.time + (ms < 0.01 ? TURN_MS : Math.ceil(ms)), act };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Fires timer after timer, until `work` has settled. */
  async run(work) {
    let done = false;
    const result = work.finally(() => {
      done = true;
    });
    result.catch(() => {});
    for (await new Promise(setImmediate); !done; await new Promise(setImmediate)) {
      if (!this.fireNext()) throw new Error('The engine waits for nothing that will come');
    }
    return result;
  }

  /** Fires each timer that comes due on the way, and lets what it has started go on before the next. */
  async advance(ms) {
    const end = this.time + ms;
    while (this.fireNext(end)) await new Promise(setImmediate);
    this.time = end;
  }

  fireNext(latest = Infinity) {
    const [next] = [...this.timers].sort((one, other) => one.due - other.due);
    if (!next || next.due > latest) return false;
    this.timers.delete(next);
    this.time = Math.max(this.time, next.due);
    next.act();
    return true;
  }
}

const ACTIONS = ['in', 'retract', 'resize', 'end'];
const LINE_MODE = { canonical: true, echo: true, signals: true, mapsReturn: true };

/** Plays what the program did up to the engine's next action, and goes on once the engine has made it. */
class ReplayDevice {
  queuedBytes = 0;
  get isRelayed() {
    return this.state.probe?.relay === 'local' || this.wasRelayed;
  }
  state = { modes: LINE_MODE, unread: false };
  written = '';
  mistakes = [];

  constructor({ events, traits }, clock, listeners) {
    Object.assign(this, { events: [...events], traits, clock, listeners });
    this.goOnFrom(0);
  }

  goOnFrom(recordedAt) {
    this.offset = this.clock.now() - recordedAt;
    this.schedule();
  }

  schedule() {
    this.cancel?.();
    const [at, kind] = this.events[0] ?? [];
    if (kind === undefined || ACTIONS.includes(kind)) return;
    const timer = { due: at + this.offset, act: () => this.playNext() };
    this.clock.timers.add(timer);
    this.cancel = () => this.clock.timers.delete(timer);
  }

  playNext() {
    const [, kind, value] = this.events.shift();
    // Modes are recorded when they are read, which is after the output that came with the change.
    if (kind === 'out' && this.events[0]?.[1] === 'modes') this.state.modes = this.events.shift()[2];
    if (kind === 'out') this.state.probe = undefined;
    else this.state[kind] = value;
    this.schedule();
    if (kind === 'out') this.listeners.onText(value);
    if (kind === 'exit') this.listeners.onExit(value);
  }

  /** The next recorded action, if it is of this kind and the program has printed all that came before it. */
  take(kind) {
    while (['modes', 'probe', 'unread'].includes(this.events[0]?.[1])) this.playNext();
    if (this.events[0]?.[1] !== kind) return undefined;
    const event = this.events.shift();
    this.wasRelayed = this.isRelayed;
    this.state = { modes: this.state.modes, unread: false };
    this.goOnFrom(event[0]);
    return event;
  }

  write(bytes) {
    this.written += bytes.toString();
    while (this.written) {
      const [, kind, text] =
        this.events.find((event) => !['modes', 'probe', 'unread'].includes(event[1])) ?? [];
      if (kind === 'in' && text.startsWith(this.written) && text !== this.written) return;
      if (kind !== 'in' || !this.written.startsWith(text)) {
        this.mistakes.push(`typed ${JSON.stringify(this.written)} before ${kind} ${JSON.stringify(text)}`);
        this.written = '';
        return;
      }
      this.take('in');
      this.written = this.written.slice(text.length);
    }
  }

  async end() {
    if (!this.take('end')) this.mistakes.push('ended the program early');
    while (this.events.length > 0 && !ACTIONS.includes(this.events[0][1])) this.playNext();
  }

  /** A look takes a moment, and what was recorded in that moment belongs to it. */
  playImminent(kinds) {
    while (
      kinds.includes(this.events[0]?.[1]) &&
      this.events[0][0] + this.offset <= this.clock.now() + LOOK_MS
    )
      this.playNext();
  }

  async probe() {
    if (!this.state.probe) this.playImminent(['modes', 'unread', 'probe']);
    return this.state.probe ?? { state: 'busy', running: true, group: 1 };
  }

  drain() {
    this.playImminent(['out']);
  }

  modes = () => this.state.modes;

  hasUnreadInput = () => this.state.unread;
  retract = () => Buffer.from(this.take('retract')?.[2] ?? '');
  resize = () => this.take('resize');
  setPaused() {}
  close() {}
}

/** Gives each call's result and rules, and where the engine did not do what the trace says. */
export async function replay(trace) {
  // Loading the parser takes real time, in which the fake clock would run on.
  await Promise.all([loadParser(), loadJudge()]);
  const clock = new FakeClock();
  const { rows = DEFAULT_SIZE.rows, cols = DEFAULT_SIZE.cols } = trace.calls[0].options;
  let device = null;
  const open = (listeners) => {
    device = new ReplayDevice(trace, clock, listeners);
    return device;
  };
  const terminal = new Terminal(
    open,
    { size: { rows, cols }, command: trace.command, args: trace.args, hooks: trace.hooks },
    clock,
  );
  const files = new OutputFiles();
  const transcript = new Transcript(terminal, new Journal(files, false));
  const results = [];
  const rules = trace.calls.map(() => []);
  for (const { options } of trace.calls) {
    const isFirst = results.length === 0;
    const context = {
      terminal,
      transcript,
      isFirst,
      onStep: (step) => noteRule(rules[results.length], step),
      isShell: isInteractiveShell({ file: trace.command, args: trace.args }),
      keepOpen: options.keepOpen ?? !isFirst,
    };
    results.push(
      traced(await clock.run(runCall(context, parseRequest(trace.command, trace.args, options).call))),
    );
  }
  files.removeAll();
  return { results, rules, mistakes: device.mistakes };
}
