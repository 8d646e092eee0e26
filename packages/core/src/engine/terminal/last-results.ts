/** What each caller's last result has shown. Its next input was written for that, whatever others have done since. */
import { setRecent } from '../../recent.js';
import type { Command } from '../commands/commands.js';
import type { Question, Situation } from '../detect/situation.js';
import type { Layer } from '../shells/layer.js';
import type { LayerEnd } from '../shells/layers.js';

const MAX_CALLERS = 32;

export interface LastResult {
  question?: Question;
  /** The layer that was on top, and the command that it was running. */
  layer?: Layer;
  command?: Command;
  /** An end of a layer that only another caller has been told of since. */
  missedEnd?: LayerEnd;
}

export class LastResults {
  private readonly byCaller = new Map<string, LastResult>();

  of(caller: string): Readonly<LastResult> {
    return this.byCaller.get(caller) ?? {};
  }

  note(caller: string, situation: Situation | undefined, layer: Layer | undefined): void {
    const question = situation?.kind === 'question' || situation?.kind === 'password' ? situation : undefined;
    setRecent(this.byCaller, caller, { question, layer, command: layer?.command }, MAX_CALLERS);
  }

  /** For before the `note` of the caller that is told of it. */
  noteEndTold(end: LayerEnd): void {
    for (const result of this.byCaller.values()) result.missedEnd ??= end;
  }
}
