import { BLOCK_PROMPT } from '../../programs/prompts.js';
import type { Question, Situation, Turn } from '../detect/situation.js';

/** `rest` returns from a terminal that stays open; `stop` reports that the program lacks something; `hooks` types a hidden line; `page` turns one. */
export type Move =
  'hooks' | 'page' | 'answer' | 'line' | 'feed' | 'key' | 'enter' | 'end-of-file' | 'wait' | 'rest' | 'stop';

/** What the call still has to give, and how it wants to end. */
export interface Available {
  answer: boolean;
  line: boolean;
  bytes: boolean;
  /** The input is a stream that has not ended, and is still worth waiting for. */
  moreInput: boolean;
  key: boolean;
  keepOpen: boolean;
  /** The call's goal is still to come, or end-of-file is withheld. */
  awaiting: boolean;
  /** The one Enter at a continuation prompt has not been used. */
  enter: boolean;
  /** The program has not yet ignored end-of-file too often. */
  endOfFile: boolean;
}

function whenInputRunsOut(available: Available): Move {
  if (available.awaiting) return 'wait';
  if (available.keepOpen) return 'rest';
  return available.endOfFile ? 'end-of-file' : 'stop';
}

const keyIn = (available: Available): Move | undefined =>
  available.key && !available.bytes ? 'key' : undefined;

/** What the caller gave for a reader of lines. */
function givenIn(available: Available): Move | undefined {
  if (available.line) return 'line';
  return available.moreInput ? 'wait' : keyIn(available);
}

function atContinuation(prompt: string, available: Available, typed: string): Move {
  // An open terminal can get the rest of the statement later, and an empty line may spoil it.
  const endsBlock = BLOCK_PROMPT.test(prompt) && !/[:\\]\s*$/.test(typed);
  const mayHelp = prompt !== '' && !available.bytes && (!available.keepOpen || endsBlock);
  return givenIn(available) ?? (available.enter && mayHelp ? 'enter' : 'stop');
}

function atQuestion(asked: Question, doubtful: boolean, available: Available): Move {
  const { confirmsExit, isDevicesPager, endsByItself, readsData, isIdle } = asked;
  if (available.answer) return 'answer';
  if (isDevicesPager) return keyIn(available) ?? 'page';
  if (endsByItself) return givenIn(available) ?? 'wait';
  // A device's text ends with a sign of its own, and not with end-of-file.
  if (readsData && isIdle)
    return givenIn(available) ?? (available.bytes ? 'stop' : whenInputRunsOut(available));
  if (confirmsExit && available.endOfFile) return 'end-of-file';
  return givenIn(available) ?? (available.awaiting && doubtful ? 'wait' : 'stop');
}

function atMenu(sideways: boolean, available: Available): Move {
  if (available.answer) return 'answer';
  return (sideways ? givenIn(available) : keyIn(available)) ?? 'stop';
}

/** The table of what each kind of reader gets. No path through it makes up an answer. */
export function nextMove(
  situation: Situation,
  doubtful: boolean,
  available: Available,
  turn: Pick<Turn, 'typed'>,
): Move {
  switch (situation.kind) {
    case 'filter':
      return available.bytes ? 'feed' : (givenIn(available) ?? whenInputRunsOut(available));
    case 'command':
      return givenIn(available) ?? (available.bytes ? 'stop' : whenInputRunsOut(available));
    case 'continuation':
      return atContinuation(situation.prompt, available, turn.typed);
    case 'question':
    case 'password':
      return atQuestion(situation, doubtful, available);
    case 'menu':
      return atMenu(situation.sideways, available);
    case 'screen':
      return keyIn(available) ?? (available.awaiting && !available.bytes ? 'wait' : 'stop');
  }
}
