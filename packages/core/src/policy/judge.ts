/** What the owner's policies say of a launch or a line. It is loaded, with the shell parser, only where there is a policy. */
import { fishAsBash } from '../programs/fish-text.js';
import type { Language } from '../programs/languages.js';
import { ANY_UNKNOWN, UNKNOWN, UNKNOWN_WORD, whatShellTextLacks } from '../programs/shell-commands.js';
import {
  type CommandRule,
  commandRuleOf,
  couldMatchText,
  couldMean,
  means,
  meansByArguments,
  type Reading,
  readingOf,
} from './command-rule.js';
import { MAX_LENGTH, type Part, partsOfCommand, partsOfLine, READERS, type Reader } from './parts.js';
import { matches, squeezed } from './patterns.js';
import type { Decision, Policy } from './policy-file.js';

export type { Reader } from './parts.js';

const STRICTNESS: Decision[] = ['allow', 'ask', 'deny'];
const EACH_UNKNOWN = new RegExp(ANY_UNKNOWN, 'g');

export interface Ruling {
  decision: Decision;
  command: string;
  /**
   * - `could-match`: what is not known of the command might make the rule match.
   * - `argument`: it stands among the arguments of a program that may run it.
   */
  by: 'rule' | 'could-match' | 'argument' | 'unreadable' | 'default';
  rule?: string;
  file: string;
  /** The other commands of its line that are not allowed. */
  others?: string[];
}

interface Rule {
  rule: string;
  pieces: string[];
  meaning?: CommandRule;
  /** With its program in lower case. */
  caseless?: string[];
}

const compiled = new Map<string, Record<Decision, Rule[]>>();

function rulesOf(policy: Policy): Record<Decision, Rule[]> {
  const loose = (rule: string): Rule[] => {
    const text = squeezed(rule).replace(/ ?;$/, '');
    const texts = new Set([text, text.replace(/^[^\s*]*\/(?=[^\s*])/, '')]);
    return [...texts].map((one) => ({
      rule,
      pieces: one.toLowerCase().split('*'),
      meaning: commandRuleOf(one),
    }));
  };
  const rules = compiled.get(policy.version) ?? {
    deny: policy.deny.flatMap(loose),
    ask: policy.ask.flatMap(loose),
    allow: policy.allow.map((rule) => ({
      rule,
      pieces: squeezed(rule).split('*'),
      caseless: squeezed(rule)
        .replace(/^\S+/, (name) => name.toLowerCase())
        .split('*'),
    })),
  };
  if (compiled.size > 16) compiled.clear();
  compiled.set(policy.version, rules);
  return rules;
}

const loosely = (texts: string[]): string[] => [
  ...new Set(texts.map((text) => squeezed(text).toLowerCase())),
];

/** A part, as `deny` and `ask` compare it. */
interface Compared extends Part {
  texts: string[];
  readings: Reading[];
}

function surelyMatches(
  { rule, pieces, meaning }: Rule,
  { texts, readings, isAssignment }: Compared,
): boolean {
  if (isAssignment && !rule.includes('=') && pieces[0] !== '') return false;
  return (
    texts.some((text) => matches(pieces, text)) ||
    (meaning !== undefined && readings.some((reading) => means(meaning, reading)))
  );
}

/** A variable names its program, and its arguments are known well enough to tell which that is. */
const goesByArguments = ([program, ...args]: string[], { isFedUnknown }: Part): boolean =>
  program === UNKNOWN_WORD &&
  !isFedUnknown &&
  args.length > 0 &&
  !args.some((arg) => arg.startsWith(UNKNOWN)) &&
  !ANY_UNKNOWN.test(args.at(-1)?.charAt(0) ?? '');

function couldMatch({ pieces, meaning }: Rule, part: Compared): boolean {
  const { forms, words: [words = []] = [], readings } = part;
  if (goesByArguments(words, part) && pieces[0] !== '')
    return meaning !== undefined && meansByArguments(meaning, words.slice(1));
  // Only a command of Windows has readings under other names.
  if (meaning && readings.length > 0 && !ANY_UNKNOWN.test(words[0] ?? ''))
    return readings.slice(0, part.ignoresCase ? undefined : 1).some((reading) => couldMean(meaning, reading));
  // A variable may hold the program's first arguments too.
  return loosely(forms).some((form) => couldMatchText(pieces, words[0] === UNKNOWN_WORD ? UNKNOWN : form));
}

function firstPossible(rules: Rule[][], part: Compared): Rule | undefined {
  const isOpen = part.isUnreadable || part.forms.some((form) => ANY_UNKNOWN.test(form));
  return isOpen ? rules.flat().find((one) => part.isUnreadable || couldMatch(one, part)) : undefined;
}

function rule(part: Compared, policy: Policy): Ruling | undefined {
  const { exact, standing, isUnreadable, ignoresCase } = part;
  const { deny, ask, allow } = rulesOf(policy);
  const about = { command: exact.at(-1)?.replace(EACH_UNKNOWN, '…') ?? '', file: policy.file };
  const denied = deny.find((one) => surelyMatches(one, part));
  const sure = denied ?? ask.find((one) => surelyMatches(one, part));
  if (sure && standing === 'argument') return { ...about, decision: 'ask', by: 'argument', rule: sure.rule };
  if (sure) return { ...about, decision: denied ? 'deny' : 'ask', by: 'rule', rule: sure.rule };
  if (standing !== 'sure') return undefined;
  const allowed = isUnreadable
    ? undefined
    : allow.find((one) => exact.some((text) => matches((ignoresCase && one.caseless) || one.pieces, text)));
  if (!allowed && policy.default === 'deny') return { ...about, decision: 'deny', by: 'default' };
  const possible = firstPossible([deny, ask], part);
  if (possible)
    return {
      ...about,
      decision: 'ask',
      by: isUnreadable ? 'unreadable' : 'could-match',
      rule: possible.rule,
    };
  return allowed
    ? { ...about, decision: 'allow', by: 'rule', rule: allowed.rule }
    : { ...about, decision: policy.default, by: 'default' };
}

const compared = (part: Part): Compared => ({
  ...part,
  texts: loosely([...part.exact, ...part.forms]),
  readings: part.words?.map(readingOf) ?? [],
});

const rulingsOn = (parts: Part[], policies: readonly Policy[]): Ruling[] =>
  parts
    .map(compared)
    .flatMap((part) => policies.flatMap((policy) => rule(part, policy) ?? []))
    .sort((one, other) => STRICTNESS.indexOf(other.decision) - STRICTNESS.indexOf(one.decision));

/** A ruling on each command in it by each policy, the strictest first. */
export const judgeLine = (text: string, reader: Reader, policies: readonly Policy[]): Ruling[] =>
  rulingsOn(partsOfLine(text.replace(EACH_UNKNOWN, '\ufffd'), reader), policies);

export const judgeLaunch = (words: string[], policies: readonly Policy[]): Ruling[] =>
  rulingsOn(partsOfCommand({ words }), policies);

/** For text of which nothing is known, as when a key recalls a line and enters it at once. */
export const judgeUnknown = (policies: readonly Policy[]): Ruling[] => judgeLaunch([UNKNOWN], policies);

/** Whether a shell would wait for more lines. For an open here-document, its delimiter. */
export function whatItLacks(text: string, reader: Language): string | boolean {
  if (text.length > MAX_LENGTH) return false;
  if (reader === 'pwsh' || reader === 'cmd') return READERS[reader](text).lacks;
  const { text: asBash, isOpen } = reader === 'fish' ? fishAsBash(text) : { text, isOpen: false };
  return isOpen || whatShellTextLacks(asBash);
}
