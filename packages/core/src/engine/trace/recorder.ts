import { type Device, type FullDevice, type OpenDevice, withUnknowns } from '../../os/device.js';
import { Screen } from '../../screen/screen.js';
import { HIDDEN } from '../../text.js';
import type { RunOptions } from '../../types.js';
import { asksForSecret } from '../detect/asking.js';
import { apartFromEnter, LEAVES_FIELD } from '../keyboard/editing.js';
import { parseKey } from '../keyboard/keys.js';
import { Redactor } from '../secrets/redactor.js';
import { SecretPieces } from '../secrets/secret-pieces.js';
import type { Terminal } from '../terminal/terminal.js';
import { type Trace, type TracedResult, type TraceEvent, traced } from './trace.js';

/** Past this a trace is of no use as a test, and only its start is kept. */
const MAX_CHARACTERS = 16 * 1024 * 1024;
const SHORTEST_UNUSED = 6;
const ROUNDING_MS = 0.1;

/** Lines that were never typed may be passwords that nobody came to ask for. */
function withoutUntyped(input: string, unsentLines = 0): string {
  const lines = input.split(/(?<=\n)/);
  return lines
    .map((line, at) => (at < lines.length - unsentLines ? line : line.replace(/.+/, HIDDEN)))
    .join('');
}

/** The keys of one secret become one, so that their number tells nothing. */
function withoutSecretKeys(keys: readonly string[], { secrets }: Terminal, unsentKeys = 0): string[] {
  const hidden = keys.map((spelling, at) => {
    const { bytes, isText } = parseKey(spelling);
    const pieces = apartFromEnter(bytes).filter((piece) => !LEAVES_FIELD.test(piece));
    const isSecret = secrets.typed.typings.some(({ strokes }) =>
      pieces.some((piece) => strokes.includes(piece)),
    );
    return isText && (isSecret || at >= keys.length - unsentKeys) ? HIDDEN : spelling;
  });
  return hidden.filter(
    (key, at) => key !== HIDDEN || hidden[at - 1] !== HIDDEN || at >= keys.length - unsentKeys,
  );
}

/** Notes all that passes between one terminal and its device. */
export class Recorder {
  readonly rules: string[] = [];
  private readonly events: TraceEvent[] = [];
  private readonly last = new Map<string, string>();
  private size = 0;
  private startedAt = 0;

  wrap(open: OpenDevice): OpenDevice {
    return ({ onText, onExit, ...others }) => {
      this.startedAt = performance.now();
      const device = open({
        ...others,
        onText: (text) => onText(this.note('out', text)),
        onExit: (exit) => onExit(this.note('exit', exit)),
      });
      return this.watched(withUnknowns(device));
    };
  }

  /** The trace of a run of one call, with no secret in it, and with neither its folder nor its environment. */
  finish(
    terminal: Terminal,
    run: Pick<Trace, 'command' | 'args' | 'hooks'>,
    options: RunOptions,
    result: TracedResult,
  ): Trace {
    const redactor = new Redactor();
    const { answers = {}, keys, prompt, waitFor, stopOn, timeoutMs, view, rows, cols, input } = options;
    const typed = this.events.map(([, kind, value]) => (kind === 'in' ? value : '')).join('');
    // An answer that was never typed may be a password that nobody came to ask for.
    const isSecret = ([part, reply]: [string, string]): boolean =>
      asksForSecret(part) ||
      /pass/i.test(part) ||
      (reply.length >= SHORTEST_UNUSED && !typed.includes(reply) && !result.stdout?.includes(reply));
    const secretAnswers = Object.entries(answers).filter(isSecret);
    for (const secret of [...terminal.secrets.redactor.all, ...secretAnswers.map(([, reply]) => reply)])
      redactor.add(secret);
    const { all, anywhere } = terminal.secrets.redactor;
    for (const word of all.filter((secret) => !anywhere.includes(secret))) redactor.hideOnlyAsWord(word);
    const text = input === undefined ? undefined : withoutUntyped(String(input), result.unsentLines);
    const call = {
      options: {
        input: text,
        answers,
        keys: keys && withoutSecretKeys(keys, terminal, result.unsentKeys),
        prompt,
        waitFor,
        stopOn,
        timeoutMs,
        view,
        rows,
        cols,
      },
      result: traced(result),
      rules: this.rules,
    };
    const hidden = <T>(value: T): T =>
      JSON.parse(JSON.stringify(value), (_key, item) =>
        typeof item === 'string' ? redactor.hide(item) : item,
      );
    return {
      ...hidden({ ...run, calls: [call] }),
      traits: terminal.traits,
      events: this.eventsWithout(redactor, terminal),
    };
  }

  private eventsWithout(redactor: Redactor, terminal: Terminal): TraceEvent[] {
    const screen = new Screen({ size: terminal.screen.size, onFinal() {}, onCleared() {} });
    const pieces = new SecretPieces(redactor, screen);
    const all = this.withoutSecretTyping(terminal);
    const lastOutput = all.findLast(([, kind]) => kind === 'out');
    const events = all.map((event): TraceEvent => {
      const [at, kind, value] = event;
      if (kind === 'in' || kind === 'retract')
        return [
          at,
          kind,
          redactor.hide(
            value.replace(/\x16(?=.)|\x04(?=.)/gs, (byte) => (redactor.all.length > 0 ? '' : byte)),
          ),
        ];
      if (kind !== 'out') return event;
      const text = redactor.push(value);
      const rest =
        event === lastOutput ? redactor.release(terminal.wasEnded && redactor.held?.next === 'nothing') : '';
      return [at, kind, terminal.secrets.redactor.stars.hide(pieces.draw(text + rest))];
    });
    screen.dispose();
    return events;
  }

  /** Of the time in which a secret was typed in a field, one event is left, and its stars go. */
  private withoutSecretTyping({ secrets }: Terminal): TraceEvent[] {
    const begun = new Set<object>();
    return this.events.flatMap((event): TraceEvent[] => {
      const time = this.startedAt + event[0];
      const typing = secrets.typed.typings.find(({ from, to }) => time >= from - ROUNDING_MS && time <= to);
      const [at, kind, value] = event;
      if (!typing || value === '\r') return [event];
      if (kind === 'out') return typing.star && value.includes(typing.star) ? [] : [event];
      if (begun.has(typing)) return [];
      if (kind === 'in') begun.add(typing);
      return [kind === 'in' ? [at, kind, HIDDEN] : event];
    });
  }

  private watched(device: FullDevice): Device {
    const watchers: Partial<Device> = {
      modes: () => this.noteChange('modes', device.modes()),
      hasUnreadInput: () => this.noteChange('unread', device.hasUnreadInput()),
      probe: async (...request) => {
        const evidence = await device.probe(...request);
        return evidence && this.noteChange('probe', evidence);
      },
      write: (bytes) => {
        this.note('in', bytes.toString());
        device.write(bytes);
      },
      retract: () => {
        const unread = device.retract();
        this.note('retract', unread.toString());
        return unread;
      },
      resize: (size) => {
        this.note('resize', undefined);
        device.resize(size);
      },
      end: (noHandlerMayRun) => {
        this.note('end', undefined);
        return device.end(noHandlerMayRun);
      },
    };
    return new Proxy(device, {
      get(target, name: keyof Device) {
        const member = watchers[name] ?? target[name];
        return typeof member === 'function' ? member.bind(target) : member;
      },
    });
  }

  private noteChange<T>(kind: 'modes' | 'unread' | 'probe', value: T): T {
    const text = JSON.stringify(value);
    if (this.last.get(kind) !== text) this.add(kind, value);
    this.last.set(kind, text);
    return value;
  }

  /** After any of these, a replay takes the program for busy until a probe says otherwise. */
  private note<T>(kind: TraceEvent[1], value: T): T {
    this.last.delete('probe');
    if (kind !== 'out') this.last.delete('unread');
    if (value !== '' || kind === 'retract') this.add(kind, value);
    return value;
  }

  private add(kind: TraceEvent[1], value: unknown): void {
    this.size += typeof value === 'string' ? value.length + 16 : 128;
    const at = Math.round((performance.now() - this.startedAt) * 10) / 10;
    if (this.size <= MAX_CHARACTERS)
      this.events.push((value === undefined ? [at, kind] : [at, kind, value]) as TraceEvent);
  }
}
