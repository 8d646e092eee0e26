/** What the owner's policies say of a launch or a line. It is loaded, with the shell parser, only where there is a policy. */
import { fishAsBash } from '../programs/fish-text.js';
import { baseName } from '../programs/profile.js';
import { readShellText, type ShellCommand, UNKNOWN, whatShellTextLacks } from '../programs/shell-commands.js';
import { shellEscapeIn, withoutLeadingOptions, wrappedBy } from '../programs/wrapped.js';
import { matches, overlap, squeezed } from './patterns.js';
import type { Decision, Policy } from './policy-file.js';

const MAX_DEPTH = 12;
const MAX_LENGTH = 1024 * 1024;
const STRICTNESS: Decision[] = ['allow', 'ask', 'deny'];
const ASSIGNMENT = /^\w+ ?=(?!=)/;
const SQL_COMMENT = /\/\*.*?(?:\*\/|$)|--\s[^\n]*/gs;

/** `other`: a prompt that is no shell's. `reply`: a question, a screen or a busy program. `data`: a filter. */
export type Reader = 'shell' | 'fish' | 'other' | 'reply' | 'data';

/** One command or statement. */
interface Part {
  /** As `allow` has to match it. */
  exact: string[];
  /** The other ways in which `deny` and `ask` may, with the program's base name. */
  forms: string[];
  /** It is only one reading of the text, so it counts if a rule surely matches it, and not otherwise. */
  isGuess: boolean;
  isUnreadable?: boolean;
  /** Only a pattern with an equals sign, or one that starts with a star, is meant for it. */
  isAssignment?: boolean;
}

export interface Ruling {
  decision: Decision;
  command: string;
  /** `could-match`: what is not known of the command might make the rule match. */
  by: 'rule' | 'could-match' | 'unreadable' | 'default';
  rule?: string;
  file: string;
}

function partsOfCommand(command: ShellCommand, isGuess: boolean, depth: number): Part[] {
  const { words, written = words } = command;
  const exact = [...new Set([words, written].map((all) => squeezed(all.join(' '))))];
  // An unquoted variable may be empty, and then is no word at all.
  const present = words.filter((word) => word !== UNKNOWN);
  const forms = [words, written, present, ...withoutLeadingOptions(words)].map(([program = '', ...args]) =>
    [baseName(program), ...args].join(' '),
  );
  const wrapped = depth < MAX_DEPTH ? wrappedBy(command) : [{ words: [UNKNOWN] }];
  const inner = (depth > MAX_DEPTH ? [] : wrapped).flatMap((one) => {
    if ('words' in one) return partsOfCommand(one, isGuess, depth + 1);
    return 'line' in one
      ? partsOfShellText(one.isFish ? fishAsBash(one.line).text : one.line, isGuess, depth + 1)
      : partsOfStatement(one.statement, isGuess, depth + 1);
  });
  return [{ exact, forms, isGuess }, ...inner];
}

function partsOfShellText(text: string, isGuess: boolean, depth: number): Part[] {
  const { commands, isUnreadable } =
    text.length > MAX_LENGTH ? { commands: [], isUnreadable: true } : readShellText(text);
  const parts = commands.flatMap((command) => partsOfCommand(command, isGuess, depth));
  return isUnreadable ? [...parts, { exact: [squeezed(text)], forms: [text], isGuess, isUnreadable }] : parts;
}

function partsOfStatement(text: string, isGuess: boolean, depth: number): Part[] {
  const piecesOf = (whole: string): string[] => whole.split(';').map(squeezed).filter(Boolean);
  const part = (piece: string, isOnlyGuess: boolean): Part => ({
    exact: [piece],
    forms: [piece],
    isGuess: isOnlyGuess,
  });
  const pieces = piecesOf(text);
  // A comment may stand before a statement, and some readers end one with its line.
  const others = new Set([
    ...piecesOf(text.replace(SQL_COMMENT, ' ')),
    ...text.split('\n').flatMap(piecesOf),
  ]);
  for (const piece of pieces) others.delete(piece);
  const escaped = depth < MAX_DEPTH ? shellEscapeIn(text) : undefined;
  return [
    ...pieces.map((piece) => part(piece, isGuess)),
    ...[...others].map((piece) => part(piece, true)),
    ...(escaped ? partsOfShellText(escaped, true, depth + 1) : []),
  ];
}

/** A reader that is not known to be a shell may be one all the same. */
function partsOfLine(text: string, reader: Reader): Part[] {
  if (reader === 'shell') return partsOfShellText(text, false, 0);
  if (reader === 'fish')
    return partsOfShellText(text.length > MAX_LENGTH ? text : fishAsBash(text).text, false, 0);
  const asShell = reader === 'data' ? [] : partsOfShellText(text, true, 0);
  // In a REPL, "drop = 3" only sets a variable.
  return [...partsOfStatement(text, reader !== 'other', 0), ...asShell].map((part) =>
    ASSIGNMENT.test(part.exact[0] ?? '') ? { ...part, isAssignment: true } : part,
  );
}

interface Rule {
  rule: string;
  pieces: string[];
}

const compiled = new Map<string, Record<Decision, Rule[]>>();

function rulesOf(policy: Policy): Record<Decision, Rule[]> {
  const loose = (rule: string): Rule[] => {
    const text = squeezed(rule).toLowerCase().replace(/ ?;$/, '');
    const texts = new Set([text, text.replace(/^[^\s*]*\/(?=[^\s*])/, '')]);
    return [...texts].map((one) => ({ rule, pieces: one.split('*') }));
  };
  const rules = compiled.get(policy.version) ?? {
    deny: policy.deny.flatMap(loose),
    ask: policy.ask.flatMap(loose),
    allow: policy.allow.map((rule) => ({ rule, pieces: squeezed(rule).split('*') })),
  };
  if (compiled.size > 16) compiled.clear();
  compiled.set(policy.version, rules);
  return rules;
}

function rule(
  { exact, forms, isGuess, isUnreadable, isAssignment }: Part,
  policy: Policy,
): Ruling | undefined {
  const { deny, ask, allow } = rulesOf(policy);
  const about = { command: exact.at(-1)?.replaceAll(UNKNOWN, '…') ?? '', file: policy.file };
  const loosely = (all: string[]): string[] => [...new Set(all.map((form) => squeezed(form).toLowerCase()))];
  const texts = loosely([...exact, ...forms]);
  const among = (rules: Rule[], all: string[]): Rule | undefined =>
    rules.find(({ pieces }) => all.some((text) => matches(pieces, text)));
  const meant = (rules: Rule[]): Rule[] =>
    isAssignment ? rules.filter((one) => one.rule.includes('=') || one.pieces[0] === '') : rules;
  const denied = among(meant(deny), texts);
  const sure = denied ?? among(meant(ask), texts);
  if (sure) return { ...about, decision: denied ? 'deny' : 'ask', by: 'rule', rule: sure.rule };
  if (isGuess) return undefined;
  const allowed = isUnreadable ? undefined : among(allow, exact);
  if (!allowed && policy.default === 'deny') return { ...about, decision: 'deny', by: 'default' };
  const open = loosely(forms)
    .filter((text) => text.includes(UNKNOWN))
    .map((text) => text.split(UNKNOWN));
  const possible = [...deny, ...ask].find(
    ({ pieces }) => isUnreadable || open.some((text) => overlap(pieces, text)),
  );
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

const rulingsOn = (parts: Part[], policies: readonly Policy[]): Ruling[] =>
  parts
    .flatMap((part) => policies.flatMap((policy) => rule(part, policy) ?? []))
    .sort((one, other) => STRICTNESS.indexOf(other.decision) - STRICTNESS.indexOf(one.decision));

/** A ruling on each command in it by each policy, the strictest first. */
export const judgeLine = (text: string, reader: Reader, policies: readonly Policy[]): Ruling[] =>
  rulingsOn(partsOfLine(text.replaceAll(UNKNOWN, '\ufffd'), reader), policies);

export const judgeLaunch = (words: string[], policies: readonly Policy[]): Ruling[] =>
  rulingsOn(partsOfCommand({ words }, false, 0), policies);

/** For text of which nothing is known, as when a key recalls a line and enters it at once. */
export const judgeUnknown = (policies: readonly Policy[]): Ruling[] => judgeLaunch([UNKNOWN], policies);

/** Whether a shell would wait for more lines. For an open here-document, its delimiter. */
export function whatItLacks(text: string, reader: 'shell' | 'fish'): string | boolean {
  if (text.length > MAX_LENGTH) return false;
  const { text: asBash, isOpen } = reader === 'fish' ? fishAsBash(text) : { text, isOpen: false };
  return isOpen || whatShellTextLacks(asBash);
}
