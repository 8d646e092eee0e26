/** Whether a line asks something. Its form decides where it can, so that the language makes no difference. */
import { tailOf } from '../../text.js';
import { ASIDE, offersYesNo, suggestsReplies } from './choices.js';

const INSTRUCTION =
  /\b(?:press(?! (?:ctrl|control|\^))|enter|hit (?:return|any key)|type \S+ to (?:confirm|continue|proceed)|are you sure|(?:do|would) you (?:want|wish|like))\b/i;
/** Greek asks with a semicolon, and Spanish and Armenian say so before the end. */
const QUESTION_MARK = new RegExp(
  String.raw`(?:[?？؟\u037e፧]|\p{sc=Greek}{2}[^;]{0,40};|[¿՞].*)${ASIDE}{0,2}$`,
  'u',
);
const COLON = new RegExp(`[:：]${ASIDE}?$`);

/** It has a question mark, a list of choices or a format hint. */
export const asksByForm = (line: string): boolean =>
  QUESTION_MARK.test(tailOf(line)) || suggestsReplies(line);

/** Logs end lines with a colon too, so that alone does not count here. */
export const asksOutright = (line: string): boolean => asksByForm(line) || INSTRUCTION.test(tailOf(line));

export const asks = (line: string): boolean => COLON.test(tailOf(line)) || asksOutright(line);

/** Its words ask for more than a yes or a no. */
export const asksForText = (line: string): boolean =>
  /\b(?:what|which|who|where|when|why|how|name|title|description|message|command)\b/i.test(tailOf(line));

const SECRET =
  '(?:pass ?(?:word|phrase|code)|(?<![a-z])(?:secret|token|(?:api|secret|secret[ _]access)[ _]?key))';
const ENDING = String.raw`(?: (?:for|of) .*| to \w+| again)?(?: \(.*\))?(?: \[.*\])? ?[:?>›»]?`;
const ASKS_FOR_SECRET = new RegExp(String.raw`${SECRET}${ENDING}$|\[input is masked\]`, 'i');

/** A pin is a chip's leg too, so it takes capitals or a word that says whose it is. */
const ASKS_FOR_PIN = new RegExp(
  String.raw`(?:(?<!(?:GPIO|LED|I/?O) |[A-Za-z])PIN|(?:^|\b(?:[Ee]nter|[Yy]our|[Nn]ew|[Oo]ld|[Cc]urrent|[Cc]onfirm|[Rr]epeat|[Tt]he|[Uu]ser|[Aa]dmin|SIM|[Cc]ard) )[Pp]in)${ENDING}$`,
);

export const asksForSecret = (line: string): boolean =>
  (ASKS_FOR_SECRET.test(tailOf(line)) || ASKS_FOR_PIN.test(tailOf(line))) && !offersYesNo(line);

/** Other digits count, since they may name a machine. */
export const withoutCountdown = (text: string): string =>
  text.replace(/(?<![\w.:-])(?:\d+ ?s(?:ec\w*)?\b|\d+(?::\d\d)+)/g, '');

const RECENT_INPUT = 16 * 1024;

/** Whether words that ask only repeat the input, as `cat -n` would. `input` is in lower case. */
export function repeats(words: string, input: string): boolean {
  const text = tailOf(words).toLowerCase();
  const repeated = (line: string): boolean => line !== '' && text.endsWith(line) && asks(line);
  // A filter that adds to its lines prints them in order, so its last line comes from the end of the input.
  const lastLines = input.slice(-RECENT_INPUT).split('\n');
  return lastLines.some((line) => repeated(line.trim())) || input.includes(text);
}
