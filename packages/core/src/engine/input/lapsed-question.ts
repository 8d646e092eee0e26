/** A question may give up between two calls. The reply that was meant for it must not go to whatever reads next. */

import { type Notice, notice } from '../../notices.js';
import { asks } from '../detect/asking.js';
import type { Question, Situation } from '../detect/situation.js';
import { readsAsCommand } from './line-guard.js';

/** A question may count down as it waits. */
const wordsOf = ({ question }: Pick<Question, 'question'>): string => question.replace(/[\d\s]+/g, '');

/** Why `line` is not typed, if the caller was last told of a question, and `now` is something else. */
export function whyLapsed(line: string, reported: Question | undefined, now: Situation): Notice | undefined {
  const wasSurelyAsked =
    reported &&
    !reported.mayBeAtWork &&
    !reported.isIdle &&
    (reported.kind === 'password' || asks(reported.question));
  if (!wasSurelyAsked) return undefined;
  const [before, after] = [wordsOf(reported), 'question' in now ? wordsOf(now) : ''];
  // Asked again or redrawn, it may have more or less on its line.
  const isSame = after !== '' && (after.includes(before) || before.includes(after));
  const isSamePrompt = 'prompt' in now && now.prompt === reported.prompt;
  if (isSame || isSamePrompt || (now.kind === 'command' && readsAsCommand(line.trim(), true)))
    return undefined;
  return notice('questionGone', reported.prompt);
}
