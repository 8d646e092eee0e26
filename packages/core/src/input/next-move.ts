import { BLOCK_PROMPT, HARMLESS_EXIT_QUESTION } from '../waiting/known-programs.js';
import type { Past, Situation } from '../waiting/situation.js';

/** `rest` returns from a terminal that stays open; `stop` reports that the program lacks something. */
export type Move = 'answer' | 'line' | 'feed' | 'key' | 'enter' | 'end-of-file' | 'wait' | 'rest' | 'stop';

/** What the call still has to give, and how it wants to end. */
export interface Hand {
  answer: boolean;
  line: boolean;
  bytes: boolean;
  /** The input is a stream that has not ended, and is still worth waiting for. */
  moreInput: boolean;
  key: boolean;
  keepOpen: boolean;
  /** The text of `waitFor` has not come yet. */
  awaiting: boolean;
  /** The one Enter at a continuation prompt has not been used. */
  enter: boolean;
  /** The program has not yet ignored end-of-file too often. */
  endOfFile: boolean;
}

function whenInputRunsOut(hand: Hand): Move {
  if (hand.awaiting) return 'wait';
  if (hand.keepOpen) return 'rest';
  return hand.endOfFile ? 'end-of-file' : 'stop';
}

/** The table of what each kind of reader gets. No path through it makes up an answer. */
export function nextMove(
  situation: Situation,
  doubtful: boolean,
  hand: Hand,
  past: Pick<Past, 'sent' | 'typed'>,
): Move {
  const given = hand.line ? 'line' : hand.moreInput ? 'wait' : hand.key && !hand.bytes ? 'key' : undefined;
  const key = hand.key && !hand.bytes ? 'key' : undefined;
  switch (situation.kind) {
    case 'filter':
      return hand.bytes ? 'feed' : (given ?? whenInputRunsOut(hand));
    case 'command':
      return given ?? whenInputRunsOut(hand);
    case 'continuation': {
      // An open terminal can get the rest of the statement later, and an empty line may spoil it.
      const endsBlock = BLOCK_PROMPT.test(situation.prompt) && !/[:\\]\s*$/.test(past.typed);
      return given ?? (hand.enter && (!hand.keepOpen || endsBlock) ? 'enter' : 'stop');
    }
    case 'question':
    case 'password': {
      const leaving = past.sent === 'end-of-file' && HARMLESS_EXIT_QUESTION.test(situation.prompt);
      if (hand.answer) return 'answer';
      if (leaving && hand.endOfFile) return 'end-of-file';
      return given ?? (hand.awaiting && doubtful ? 'wait' : 'stop');
    }
    case 'menu':
      return hand.answer ? 'answer' : ((situation.sideways ? given : key) ?? 'stop');
    case 'screen':
      return key ?? (hand.awaiting && !hand.bytes ? 'wait' : 'stop');
  }
}
