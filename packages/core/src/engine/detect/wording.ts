/** What prompts look like. */
import { BARE_CONTINUATION, CONTINUATION_PROMPTS, ODD_PROMPTS } from '../../programs/prompts.js';
import { remembering, tailOf } from '../../text.js';
import { asksForSecret } from './asking.js';
import { suggestsReplies } from './choices.js';

/** A line that ends like this reports work in progress. */
export const showsProgress = (line: string): boolean => /(?:\.{2,}|…|\d ?%\]?|[#=]{3}>?)$/.test(tailOf(line));

export const isCommandPrompt: (line: string) => boolean = remembering((line) => {
  const text = tailOf(line);
  if (/^\([\w+.-]+\)$/.test(text)) return !/^\((?:y|n|yes|no)\)$/i.test(text);
  if (ODD_PROMPTS.some((form) => form.test(text))) return true;
  if (!/[>$#%❯]$/.test(text) || /(?:^|[\s[(])[\d.]+ ?%$|[#=]{2}[#>]$/.test(text)) return false;
  // "Your name >" and "Really? >" end like prompts, and end-of-file must not answer them.
  const isSentence =
    /^\p{L}+(?: [\p{L}']+)+ ?:? ?\S$/u.test(text) ||
    /[?:] ?\S$|\p{L}\? +\S/u.test(text.replace(/\w:[$#]$/, ''));
  const offers = suggestsReplies(text) && !/[$#%]$/.test(text);
  return !isSentence && !offers && !/^(?:enter|press)\b/i.test(text) && !asksForSecret(text);
});

export const isBarePrompt = (line: string): boolean => /^[>❯]{1,2}$/.test(line.trim());

export function isContinuation(line: string, straightAfterPrompt: boolean): boolean {
  const text = line.trimEnd();
  if (text.length > 200) return false;
  return (
    CONTINUATION_PROMPTS.some((form) => form.test(text)) ||
    (straightAfterPrompt && BARE_CONTINUATION.test(text))
  );
}

/** Where the prompt starts on a line that may begin with output. */
export function promptStart(line: string, known: string[], beforeEditor: string | undefined): number {
  if (beforeEditor !== undefined && line.startsWith(beforeEditor) && line.slice(beforeEditor.length).trim()) {
    return beforeEditor.length;
  }
  // "Last name:" ends like the prompt "name:", and is a question all the same.
  const endings = known.filter((prompt) => line.trimEnd().endsWith(prompt) && isCommandPrompt(prompt));
  const longest = Math.max(0, ...endings.map((prompt) => prompt.length));
  return longest > 0 ? outputBeforeIn(line, longest).length : 0;
}

/** What stands before a prompt of this length. A star there belongs to it, as a device's sign for unsaved changes. */
export const outputBeforeIn = (line: string, length: number): string =>
  line.trimEnd().slice(0, -length).replace(/^\*$/, '');

const shapeOf = (prompt: string): string =>
  prompt
    .replace(/[~/][^\s$#%>:\])]*/g, '/')
    .replace(/ ?\[\d+\]/g, '')
    .replace(/\d+/g, '0');

/** Many REPLs go on with a statement at their usual prompt, with another sign at its end. */
export function hasContinuingSign(prompt: string, usual: string): boolean {
  const stem = (text: string): string => shapeOf(text.slice(0, -1));
  return /\p{L}.*[*"'`|+.-]$/u.test(prompt) && /[>$#%❯]$/.test(usual) && stem(prompt) === stem(usual);
}

/** Whether `prompt` is the one at which `line` was typed, changed at most in a count, a folder or a name in that line. */
export function isSamePrompt(prompt: string, before: { prompt: string; line: string }): boolean {
  if (prompt === before.prompt) return true;
  const [now = [], then = []] = [prompt, before.prompt].map((text) =>
    shapeOf(text).split(/([\p{L}\p{N}_.-]+)/u),
  );
  const changed = now.filter((part, at) => part !== then[at]);
  if (now.length !== then.length || changed.length > 1) return false;
  // Only a command takes a name with it: a reply that is the name alone may be repeated in the next question.
  const names = before.line
    .split(/[^\p{L}\p{N}_.-]+/u)
    .filter(Boolean)
    .slice(1);
  return changed.every((part) => names.map(shapeOf).includes(part));
}
