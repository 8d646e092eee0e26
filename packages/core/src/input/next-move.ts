import type { Past, Situation } from '../detect/situation.js';
import { BLOCK_PROMPT, HARMLESS_EXIT_QUESTION } from '../programs/prompts.js';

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

const keyIn = (hand: Hand): Move | undefined => (hand.key && !hand.bytes ? 'key' : undefined);

/** What the caller gave for a reader of lines. */
function givenIn(hand: Hand): Move | undefined {
  if (hand.line) return 'line';
  return hand.moreInput ? 'wait' : keyIn(hand);
}

function atContinuation(prompt: string, hand: Hand, typed: string): Move {
  // An open terminal can get the rest of the statement later, and an empty line may spoil it.
  const endsBlock = BLOCK_PROMPT.test(prompt) && !/[:\\]\s*$/.test(typed);
  const mayHelp = prompt !== '' && !hand.bytes && (!hand.keepOpen || endsBlock);
  return givenIn(hand) ?? (hand.enter && mayHelp ? 'enter' : 'stop');
}

function atQuestion(prompt: string, doubtful: boolean, hand: Hand, sent: Past['sent']): Move {
  if (hand.answer) return 'answer';
  if (sent === 'end-of-file' && HARMLESS_EXIT_QUESTION.test(prompt) && hand.endOfFile) return 'end-of-file';
  return givenIn(hand) ?? (hand.awaiting && doubtful ? 'wait' : 'stop');
}

function atMenu(sideways: boolean, hand: Hand): Move {
  if (hand.answer) return 'answer';
  return (sideways ? givenIn(hand) : keyIn(hand)) ?? 'stop';
}

/** The table of what each kind of reader gets. No path through it makes up an answer. */
export function nextMove(
  situation: Situation,
  doubtful: boolean,
  hand: Hand,
  past: Pick<Past, 'sent' | 'typed'>,
): Move {
  switch (situation.kind) {
    case 'filter':
      return hand.bytes ? 'feed' : (givenIn(hand) ?? whenInputRunsOut(hand));
    case 'command':
      return givenIn(hand) ?? (hand.bytes ? 'stop' : whenInputRunsOut(hand));
    case 'continuation':
      return atContinuation(situation.prompt, hand, past.typed);
    case 'question':
    case 'password':
      return atQuestion(situation.prompt, doubtful, hand, past.sent);
    case 'menu':
      return atMenu(situation.sideways, hand);
    case 'screen':
      return keyIn(hand) ?? (hand.awaiting && !hand.bytes ? 'wait' : 'stop');
  }
}
