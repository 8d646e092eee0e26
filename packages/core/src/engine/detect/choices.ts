/** The replies that a question lists, told from a format hint or a default that is written in the same way. */
import { remembering, tailOf } from '../../text.js';

/** Words in brackets after a question, such as its default. */
export const ASIDE: string = String.raw`(?: ?(?:\[[^\]]*\]|\([^)]*\)|（[^）]*）))`;

const YES_NO = /\by(?:es)?\]? ?(?:\/|or) ?\[?no?\b/i;
const YES_OR_NO = /^(?:yes|no|ja|nein|nee|oui|non|s[ií]|sim|n[aã]o|да|нет|tak|nie)$/i;

/** A long word needs a question mark or a colon after it, since a log may end in `(application/json)`. */
const CHOICE = String.raw`(?:[\p{L}\p{M}]{1,8}|[\p{L}\p{M}]{9,12}(?=.*[?？:：])|\?)`;
const LATER_CHOICE = String.raw`(?: ?[/|／] ?\[?[\p{L}\p{M}?]{1,12}\]?)`;
const NUMBERS = String.raw`(?: ?[/|／] ?\d[\d ,-]{0,12})`;
const LETTER = String.raw`(?:\p{L}\p{M}*|[?/])`;

/** Made on first use, since classes of all the world's letters would add to every command's start. */
function atEnd(list: string): () => RegExp {
  let made: RegExp | undefined;
  return () => (made ??= new RegExp(String.raw`${list}${ASIDE}?[\s?？:：>.█]*$`, 'u'));
}

/** `[s/N]` and `(yes/no/[fingerprint])`, but also `(dd/mm/yyyy)` and `[Europe/Berlin]`. */
const SLASHED = atEnd(String.raw`([[(（<]) ?(\[?${CHOICE}\]?${LATER_CHOICE}+${NUMBERS}?) ?[\])）>]`);
/** `[y,n,q,?]`, `(o ou n)`, and `Yes/No?` with no brackets. */
const OTHER_LISTS = [
  String.raw`[[(（] ?(${LETTER}(?:[,、] ?${LETTER})+) ?[\])）]`,
  String.raw`[[(（](${LETTER}) \p{L}{1,5} (${LETTER})[\])）]`,
  `(?:^|[?？] )(${CHOICE})((?:/${CHOICE})+)`,
].map(atEnd);
/** `[Ynesfdaq?]`, but also `[guest]`. */
const RUN_OF_LETTERS = atEnd(String.raw`[[(]([a-zA-Z]{2,20}\??)[\])]`);
/** `[y]es`, `(a)bort` and `s)kip`. */
const KEYED_WORD = /(?:[[(]|^|\s)(\p{L})!?[\])]\p{L}+/gu;

const itemsOf = (list: string): string[] => list.match(/[\p{L}\p{M}\d?]+|(?<=[,、] ?)\//gu) ?? [];

export const isYesOrNo = (word: string): boolean => YES_OR_NO.test(word);

export const offersYesNo = (line: string): boolean => YES_NO.test(line);

/** The parts of a date, a unit such as km/h, or N/A. */
function isFormat(list: string): boolean {
  const repeatedLetters = itemsOf(list).filter((item) => /^(\p{L})\1+$/iu.test(item));
  return repeatedLetters.length > 1 || /^(?:d\/m\/y+|m\/d\/y+|y+\/m\/d|n\/a|\p{L}{2,3}\/[hs])$/iu.test(list);
}

/** Words with slashes between them may be one value, such as a time zone or a branch. No one sign settles it. */
function isDefault(bracket: string, list: string, line: string): boolean {
  const items = list.split('/');
  const areWords = items.every((item) => /^[\p{L}\p{M}]{2,}$/u.test(item) && !isYesOrNo(item));
  const namesOne = items.some((item) => line.includes(`[${item}]`) || line.includes(`(${item})`));
  const signs = [
    bracket === '[',
    items.length === 2,
    items.every((item) => /^\p{Lu}\p{Ll}/u.test(item)),
    !/[?？]/.test(line),
  ];
  return areWords && !namesOne && signs.filter(Boolean).length >= 3;
}

/** Keys come once each. Unlike a word they start with yes and no, end with the key for help, or come in both cases. */
function areKeys(letters: string): boolean {
  const inBothCases = letters.length - new Set(letters.toLowerCase()).size;
  return new Set(letters).size === letters.length && (/^yn|\?$/i.test(letters) || inBothCases > 1);
}

function listedIn(text: string): string[] {
  const keyed = [...text.matchAll(KEYED_WORD)].flatMap(([word, key = '']) => [
    key,
    word.replace(/\P{L}/gu, ''),
  ]);
  const letters = RUN_OF_LETTERS().exec(text)?.[1] ?? '';
  const keys = areKeys(letters) ? [...letters] : [];
  if (keyed.length >= 4) return [...keyed, ...keys];
  const [, bracket = '', slashed] = SLASHED().exec(text) ?? [];
  if (slashed) return isFormat(slashed) || isDefault(bracket, slashed, text) ? [] : itemsOf(slashed);
  for (const list of OTHER_LISTS) {
    const [, ...found] = list().exec(text) ?? [];
    if (found.length > 0) return itemsOf(found.join(' '));
  }
  return keys.length === 0 && offersYesNo(text) ? ['yes', 'no'] : keys;
}

const listed = remembering((line) => listedIn(tailOf(line)));

/** The replies that a line offers, in lower case. Empty if it offers none. */
export const choicesIn = (line: string): string[] => [
  ...new Set(listed(line).map((choice) => choice.toLowerCase())),
];

/** It lists choices, or ends in a hint or a default of that form. */
export const suggestsReplies = (line: string): boolean =>
  listed(line).length > 0 || SLASHED().test(tailOf(line));
