/** A line that is about to be entered, as the policy needs it: with its statement, and with what will read it. */

import type { Reader, Ruling } from '../../policy/judge.js';
import { ownLanguageAt } from '../../programs/languages.js';
import { dialectAt } from '../../programs/sql.js';
import type { Preview } from '../commands/line-model.js';
import type { Strokes } from '../keyboard/typing.js';
import type { ReaderView } from '../shells/layer.js';

export interface Entering {
  /** With the earlier lines of its statement. Absent if nothing says what it is. */
  statement?: string;
  /** Without them. */
  line: string;
  reader: Reader;
  /** Another text that it may amount to. */
  guess?: string;
  isContinued?: boolean;
  /** `prompt`: that is surely one for commands. `pipe`: a reader of commands shows none now. A `question` may be for a password. */
  goesTo?: 'prompt' | 'pipe' | 'question';
  /** The owner has approved its earlier lines, for this reason. */
  approvedFor?: Ruling;
}

function goesTo(isProven: boolean, isAhead = false): Entering['goesTo'] {
  if (!isProven) return 'question';
  return isAhead ? 'pipe' : 'prompt';
}

export function enteringOf(preview: Preview, { at: situation, isAhead }: Strokes, top: ReaderView): Entering {
  const { text: line, at, guess } = preview;
  if (!at) {
    const isAsked = situation !== undefined && situation.kind !== 'password' && 'question' in situation;
    return { statement: line, line, reader: 'reply', guess, goesTo: isAsked ? 'question' : undefined };
  }
  const isProven = at.kind === 'continuation' || at.trust === 'sure';
  const { earlier, firstPrompt = at.prompt } = preview;
  const own = ownLanguageAt(firstPrompt, top.hooks?.dialect, top.name);
  const shell = isProven && top.isShell ? (own ?? 'shell') : ownLanguageAt(firstPrompt);
  return {
    statement: preview.isKnown ? (earlier && `${earlier}\n`) + line : undefined,
    line,
    reader: shell ?? dialectAt(firstPrompt, top.name) ?? 'other',
    isContinued: earlier !== '',
    goesTo: goesTo(isProven, isAhead),
  };
}
