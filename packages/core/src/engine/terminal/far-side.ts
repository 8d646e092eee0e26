import { type Clock, sleep } from '../../clock.js';
import { namesConsole } from '../../programs/programs-in-line.js';
import type { Size } from '../../types.js';
import type { Observation, Situation } from '../detect/situation.js';
import { LOOK_MS, TERMINAL_MS } from '../detect/timings.js';
import { cursorLineOf } from '../echo/shown.js';
import { INTERRUPT } from '../keyboard/encode.js';
import {
  endsInFarPipe,
  type FarEnd,
  isAtRest,
  isLeftByClosing,
  mustStayOpen,
  type Place,
  placeOf,
} from './ending.js';
import type { Parts } from './observe.js';

interface Surroundings extends Pick<Parts, 'screen' | 'shells' | 'turnLog' | 'isLive'> {
  clock: Clock;
  waitingFor(): Situation | undefined;
  write(keys: string): void;
}

/** Applies ending.ts to one terminal, as of its last look. */
export class FarSide {
  /** Set once a relay has been ended while its program was not at rest. */
  end: FarEnd | undefined;
  private seen: Observation | undefined;

  constructor(private readonly terminal: Surroundings) {}

  note(seen: Observation): void {
    // A relay that is busy passing output on does not listen at that moment.
    const isPassing =
      seen.evidence.hasClient &&
      seen.evidence.state === 'busy' &&
      this.seen?.evidence.group === seen.evidence.group;
    if (!isPassing) this.seen = seen;
  }

  mustStayOpenAt(situation: Situation | undefined): boolean {
    return (
      situation !== undefined && this.seen !== undefined && mustStayOpen(this.place, situation, this.seen)
    );
  }

  isLeftByClosingAt(situation: Situation | undefined): boolean {
    return this.seen !== undefined && isLeftByClosing(this.place, situation, this.seen);
  }

  get isConsole(): boolean {
    return this.place === 'console' || this.seen?.reader.isConsole === true;
  }

  get isRelayed(): boolean {
    return this.place !== 'here';
  }

  /** A console is told no size, so its editor assumes the classic one. */
  get editorSize(): Size {
    const { screen, shells } = this.terminal;
    const { rows, cols } = screen.size;
    const isConsole =
      this.seen?.evidence.relay && !screen.display.alternate && shells.layers.commandLines.some(namesConsole);
    return isConsole ? { rows: Math.min(rows, 24), cols: Math.min(cols, 80) } : screen.size;
  }

  /** For just before the relay is ended. Nothing if there is nothing to wait for. */
  interrupt(): Promise<void> | undefined {
    const { place, seen } = this;
    if (!seen || place === 'here' || isAtRest(this.terminal.waitingFor(), seen)) return undefined;
    this.end = ({ console: 'left', 'far-pipe': 'no-terminal', 'far-terminal': 'hung-up' } as const)[place];
    return place === 'far-terminal' ? this.pressInterrupt() : undefined;
  }

  private get place(): Place {
    const { seen, terminal } = this;
    if (!seen?.evidence.relay && !seen?.evidence.hasClient) return 'here';
    return placeOf(seen, terminal.shells.layers.commandLines, () => terminal.screen.text());
  }

  private async pressInterrupt(): Promise<void> {
    const { screen, shells, turnLog, clock, isLive, write } = this.terminal;
    const [startedAt, { marked }] = [clock.now(), turnLog.latest];
    const isInVain = endsInFarPipe(shells.layers.commandLines);
    const isBack = (): boolean => {
      const prompt = shells.layers.top?.prompt;
      const hasPrinted = turnLog.lastActivityAt > startedAt;
      const isMarked = turnLog.latest.marked !== undefined && turnLog.latest.marked !== marked;
      return !isLive() || isMarked || (hasPrinted && prompt === cursorLineOf(screen).trim());
    };
    write(INTERRUPT);
    while (!isBack() && clock.now() - startedAt < TERMINAL_MS.farInterrupt) await sleep(clock, LOOK_MS.flood);
    if (isInVain) this.end = 'no-terminal';
    else if (isBack()) this.end = 'interrupted';
  }
}
