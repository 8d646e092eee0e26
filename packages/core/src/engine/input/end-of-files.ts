import { asksToLeave } from '../../programs/shell-prompts.js';
import type { Observation, Situation } from '../detect/situation.js';
import { goesOnAfterEndOfFile } from '../terminal/ending.js';
import type { Terminal } from '../terminal/terminal.js';
import { isAnothers } from './left-by-others.js';

/** For one reader. ssh stands for every REPL on its far side, and a script may read many times without asking. */
const MOST = { prompt: 4, filter: 32, asText: 1 };

/** Those that one call sends, and whether a further one would do no more than end the input. */
export class EndOfFiles {
  private sent = { reader: 0, count: 0 };
  private wasToldToLeave = false;

  constructor(private readonly terminal: Terminal) {}

  mayGo(situation: Situation, seen: Observation): boolean {
    const { terminal } = this;
    const { evidence, turn } = seen;
    if (terminal.isInTransaction || isAnothers(terminal, situation) || goesOnAfterEndOfFile(situation, seen))
      return false;
    if (terminal.farSide.isLeftByClosingAt(situation)) return false;
    if (turn.sent === 'enter') this.wasToldToLeave = asksToLeave(turn.typed);
    // A bell says that the key does nothing there. But one that was told to leave may be slow, and each try gives it time.
    if (turn.sent === 'end-of-file' && turn.onlyRang && !this.wasToldToLeave) return false;
    const reader = evidence.reader ?? evidence.group;
    if (reader !== this.sent.reader) this.sent = { reader, count: 0 };
    const ofFilter = terminal.traits.endIsText ? MOST.asText : MOST.filter;
    return this.sent.count < (situation.kind === 'filter' ? ofFilter : MOST.prompt);
  }

  noteSent(): void {
    this.sent.count++;
  }

  /** The last one was taken back before the program had read it. */
  noteWithdrawn(): void {
    this.sent.count--;
  }
}
