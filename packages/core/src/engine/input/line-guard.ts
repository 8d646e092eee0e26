/** Keeps the next command from being spent on a question that nobody expected. */

import { type Notice, notice, type WhyNoReply } from '../../notices.js';
import { COMMON_COMMANDS } from '../../programs/common-commands.js';
import { DEVICE_COMMAND, LOGIN, SHORT_COMMAND } from '../../programs/devices.js';
import type { Profile } from '../../programs/profile.js';
import { asksByForm, asksForText } from '../detect/asking.js';
import { choicesIn, isYesOrNo } from '../detect/choices.js';
import { endsInPersonsText, type Observation } from '../detect/situation.js';
import { plain } from './answers.js';
import type { Takes } from './one-key.js';

/** The question that a line of input is about to go to. */
export interface Asking {
  prompt: string;
  isPassword: boolean;
  takes: Takes;
  /** It is the question that was last replied to. */
  comesAgain: boolean;
  reader?: Profile;
  /** The lines above that belong to it. */
  block?: string[];
  /** Set once the lines are known to be commands, so that a question comes as a surprise. */
  commands?: Commands;
}

/** What the lines of a call have been so far. */
export interface Commands {
  /** They are meant for a shell, and not for some other REPL. */
  inShell: boolean;
  atDevice?: boolean;
  last?: string;
  /** The words with which they have started. */
  verbs?: ReadonlySet<string>;
}

const ONLY_PAUSES = /^\W*(?:press|hit) \W?(?:return|enter|any key)\W? to (?:continue|proceed)\W*$/i;
const SHELL_SYNTAX =
  /^(?:\.{0,2}\/\S+ |\.\/\S|\w+=\S+ \S)|\s(?:\|\|?|&&|>>?|2>)\s|\$\(.*\)|^[\w.-]+(?: \S+)* --?[a-z]/i;
const POWERSHELL_SYNTAX =
  /^(?:Get|Set|New|Remove|Add|Clear|Copy|Move|Rename|Start|Stop|Restart|Invoke|Test|Write|Import|Export|Install|Select|Push|Pop|Enable|Disable|Update)-[A-Z][A-Za-z]+(?: |$)|^\$[\w:]+ ?= ?\S/;
const STATEMENT =
  /^[\w.]+\(.*\);?$|^[\w.]+ [-+]?= \S|^\\\w|^\.\w+(?: |$)|^(?:import|from|def|class|const|let|var) \w.*|^\w+ .*;$|^(?:commit|rollback|begin);?$/i;

const REPL_COMMAND = /^(?:quit|exit|bye|(?:get|put|mget|mput|cd|lcd|ls|open|print|break) \S+)$/;

export const verbOf = (line: string): string => /^\s*([a-z][\w-]*)(?: |$)/.exec(line)?.[1] ?? '';

const isWord = (choice: string): boolean => choice.length > 1 && !isYesOrNo(choice);

/** A choice may be cut short or spelt out. A slash among keys starts a search, and a number stands for any number. */
function isOneOf(word: string, choices: string[]): boolean {
  const isSpeltOut = (choice: string): boolean =>
    word.startsWith(choice) && (choice === '/' || isWord(choice) || isYesOrNo(word));
  const isNumber = (text: string): boolean => /^\d/.test(text);
  return choices.some(
    (choice) => choice.startsWith(word) || isSpeltOut(choice) || (isNumber(choice) && isNumber(word)),
  );
}

export function readsAsCommand(line: string, inShell: boolean): boolean {
  if (!inShell) return STATEMENT.test(line);
  const [first = '', ...rest] = line.split(/\s+/);
  const { alone, withArguments } = COMMON_COMMANDS;
  return (
    SHELL_SYNTAX.test(line) ||
    POWERSHELL_SYNTAX.test(line) ||
    alone.has(first) ||
    (rest.length > 0 && withArguments.has(first))
  );
}

/** Why `line` would not arrive as it was written, and what to do, if it would not. */
export function whyGarbled(
  line: string,
  { turn, view, display, modes, reader, layer }: Observation,
): Notice | undefined {
  if (endsInPersonsText(turn, view.line)) return notice('textLeft', true);
  const completes =
    !modes.canonical && !display.bracketedPaste && (reader.alwaysCompletes || layer.alwaysCompletes);
  return completes && line.includes('\t') ? notice('tabCompletes') : undefined;
}

/** Some languages end each statement with a sign, as Prolog and Erlang do with a full stop. */
function isLikeCommands(line: string, { inShell, last = '', verbs }: Commands): boolean {
  if (!inShell && (verbs?.has(verbOf(line)) || REPL_COMMAND.test(line))) return true;
  const sign = /[.;]$/.exec(last.trim())?.[0];
  const endsAlike = !inShell && sign !== undefined && line.endsWith(sign);
  return endsAlike || readsAsCommand(line, inShell);
}

/** Two words such as `(owner/repo)` or `(first/last)` may be a hint. A path or a name in reply says that they are. */
function fillsIn(line: string, choices: string[]): boolean {
  const mayBeHint = choices.length === 2 && choices.every(isWord);
  return mayBeHint && /^(?:[\w-]+\/\S+$|\p{Lu}\p{Ll})/u.test(line);
}

/** Programs often read only a reply's first letter, so `yarn test` would say yes. */
function whyNoChoice(line: string, choices: string[], { commands }: Asking): WhyNoReply | undefined {
  const [word = '', ...more] = plain(line).split(' ');
  if (fillsIn(line, choices)) return undefined;
  if (more.length > 0) {
    if (!isOneOf(word.replace(/(?<=.)[,.!]$/, ''), choices)) return 'noChoice';
    return isLikeCommands(line, commands ?? { inShell: true }) ? 'isCommand' : undefined;
  }
  if (isOneOf(word, choices)) return undefined;
  return commands || choices.some((choice) => choice[0] === word[0]) ? 'noChoice' : undefined;
}

/** Where the modes leave it open, a question is taken to want yes or no unless its words ask for more. */
function mayBeSpentOnKey(line: string, prompt: string): boolean {
  const isClosed =
    /\p{L}/u.test(prompt) && asksByForm(prompt) && !asksForText(prompt) && !/[:：]$/.test(prompt);
  return isClosed && (/^[a-z]\S* /.test(line) || readsAsCommand(line, true));
}

/** A question that lists no keys is taken to know those for yes and no. */
function whyNoKey(line: string, { prompt, takes, commands }: Asking): WhyNoReply | undefined {
  if (takes === 'line' || [...line].length <= 1 || isYesOrNo(line)) return undefined;
  if (commands && takes !== 'unknown') return 'oneKey';
  if (takes === 'key') return /^[yn]|\s/i.test(line) ? 'oneKey' : undefined;
  return mayBeSpentOnKey(line, prompt) ? 'mayTakeOneKey' : undefined;
}

/** A line with no words of its own only ends the question above it. */
const choicesOf = ({ prompt, block = [] }: Asking): string[] =>
  /\p{L}/u.test(prompt) ? choicesIn(prompt) : choicesIn(block[0] ?? prompt);

/** No list has all of a device's commands. But its questions take one word: a name, a number or a path. */
const isDevicesCommand = (line: string, { commands, isPassword }: Asking): boolean =>
  DEVICE_COMMAND.test(line) ||
  (commands?.atDevice === true && (SHORT_COMMAND.test(line) || (!isPassword && /^[a-z]\S* /i.test(line))));

/** Why `line` is evidently no reply to this question, if it is not. */
export function whyNoReply(given: string, asking: Asking): WhyNoReply | undefined {
  const { prompt, isPassword, commands } = asking;
  const line = given.trim();
  if (commands && asking.comesAgain) return 'cameAgain';
  if (commands && ONLY_PAUSES.test(prompt) && line.length > 1) return 'onlyPauses';
  const isAtDevice = commands ? !commands.inShell : isPassword || LOGIN.test(prompt);
  if (isAtDevice && asking.reader?.isRemoteRelay && isDevicesCommand(line, asking)) return 'isCommand';
  const listed = isPassword ? [] : choicesOf(asking);
  const choices = listed.length === 0 && asking.reader?.asksYesOrNo && !isPassword ? ['yes', 'no'] : listed;
  if (choices.length > 0) return whyNoChoice(line, choices, asking);
  return whyNoKey(line, asking) ?? (commands && isLikeCommands(line, commands) ? 'isCommand' : undefined);
}
