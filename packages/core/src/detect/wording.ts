import { ARROW_PROMPT, BARE_CONTINUATION, CONTINUATION_PROMPTS } from '../known-programs.js';

/** Prompts are short. Only the end of a longer line is read, which also bounds the patterns' work. */
export const tailOf = (line: string): string => line.trimEnd().slice(-500).trim();

const YES_NO = /\by(?:es)?\]? ?(?:\/|or) ?\[?no?\b/i;
const INSTRUCTION =
  /\b(?:press(?! (?:ctrl|control|\^))|enter|hit (?:return|any key)|type \S+ to (?:confirm|continue|proceed)|are you sure|(?:do|would) you (?:want|wish|like))\b/i;
const DEFAULT = String.raw`(?: ?(?:\[[^\]]*\]|\([^)]*\)))?`;
const QUESTION_MARK = new RegExp(`[?？]${DEFAULT}$`);
const COLON = new RegExp(`[:：]${DEFAULT}$`);

/** Logs end lines with a colon too, so that alone does not count here. */
export function asksOutright(line: string): boolean {
  const text = tailOf(line);
  return QUESTION_MARK.test(text) || YES_NO.test(text) || INSTRUCTION.test(text);
}

export const asks = (line: string): boolean => asksOutright(line) || COLON.test(tailOf(line));

const SECRET =
  '(?:pass ?(?:word|phrase|code)|(?<![a-z])(?:secret|token|pin|(?:api|secret|secret[ _]access)[ _]?key))';
const ASKS_FOR_SECRET = new RegExp(
  String.raw`${SECRET}(?: (?:for|of) .*| to \w+| again)?(?: \(.*\))?(?: \[.*\])? ?[:?>›»]?$|\[input is masked\]`,
  'i',
);

export const asksForSecret = (line: string): boolean =>
  ASKS_FOR_SECRET.test(tailOf(line)) && !YES_NO.test(line);

/** A line that ends like this reports work in progress. */
export const showsProgress = (line: string): boolean => /(?:\.{2,}|…|\d ?%\]?|[#=]{3}>?)$/.test(tailOf(line));

export function isCommandPrompt(line: string): boolean {
  const text = tailOf(line);
  if (/^\([\w+.-]+\)$|^In \[\d+\]:$/.test(text)) return !/^\((?:y|n|yes|no)\)$/i.test(text);
  if (ARROW_PROMPT.test(text)) return true;
  if (!/[>$#%❯]$/.test(text) || /(?:^|[\s[(])[\d.]+ ?%$|[#=]{2}[#>]$/.test(text)) return false;
  // "Your name >" and "Really? >" end like prompts, and end-of-file must not answer them.
  const isSentence =
    /^\p{L}+(?: [\p{L}']+)+ ?:? ?\S$/u.test(text) || /[?:] ?\S$/.test(text.replace(/\w:[$#]$/, ''));
  return (
    !isSentence && !YES_NO.test(text) && !/^(?:enter|press)\b/i.test(text) && !ASKS_FOR_SECRET.test(text)
  );
}

export const isBarePrompt = (line: string): boolean => /^[>❯]{1,2}$/.test(line.trim());

export function isContinuation(line: string, straightAfterPrompt: boolean): boolean {
  const text = line.trimEnd();
  if (text.length > 200) return false;
  return (
    CONTINUATION_PROMPTS.some((form) => form.test(text)) ||
    (straightAfterPrompt && BARE_CONTINUATION.test(text))
  );
}

const RECENT_INPUT = 16 * 1024;

/** Whether words that ask only repeat the input, as `cat -n` would. `input` is in lower case. */
export function repeats(words: string, input: string): boolean {
  const text = tailOf(words).toLowerCase();
  const repeated = (line: string): boolean => line !== '' && text.endsWith(line) && asks(line);
  // A filter that adds to its lines prints them in order, so its last line comes from the end of the input.
  const lastLines = input.slice(-RECENT_INPUT).split('\n');
  return lastLines.some((line) => repeated(line.trim())) || input.includes(text);
}

/** Where the prompt starts on a line that may begin with output. */
export function promptStart(line: string, known: string[], beforeEditor: string | undefined): number {
  if (beforeEditor !== undefined && line.startsWith(beforeEditor) && line.slice(beforeEditor.length).trim()) {
    return beforeEditor.length;
  }
  const endings = known.filter((prompt) => line.trimEnd().endsWith(prompt));
  const longest = Math.max(0, ...endings.map((prompt) => prompt.length));
  return longest > 0 ? line.trimEnd().length - longest : 0;
}
