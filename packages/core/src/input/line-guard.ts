/** Keeps the next command from being spent on a question that nobody expected. */
import { choicesIn } from '../detect/asking.js';
import { endsInPersonsText, type Observation } from '../detect/situation.js';
import { COMMON_COMMANDS } from '../programs/common-commands.js';
import type { Profile } from '../programs/profile.js';
import { plain } from './answers.js';

/** The question that a line of input is about to go to. */
export interface Asking {
  prompt: string;
  isPassword: boolean;
  takesOneKey: boolean;
  /** It is the question that was last replied to. */
  comesAgain: boolean;
  reader?: Profile;
  /** The lines are meant for a shell, and not for some other REPL. */
  inShell: boolean;
}

const YES_OR_NO = /^(?:yes|no|ja|nein|nee|oui|non|s[ií]|sim|n[aã]o|да|нет|tak|nie)$/;
const ONLY_PAUSES = /^\W*(?:press|hit) \W?(?:return|enter|any key)\W? to (?:continue|proceed)\W*$/i;
const SHELL_SYNTAX =
  /^(?:\.{0,2}\/\S+ |\.\/\S|\w+=\S+ \S)|\s(?:\|\|?|&&|>>?|2>)\s|\$\(.*\)|^[\w.-]+(?: \S+)* --?[a-z]/i;
const STATEMENT =
  /^[\w.]+\(.*\);?$|^[\w.]+ [-+]?= \S|^\\\w|^\.\w+(?: |$)|^(?:import|from|def|class|const|let|var) \w.*|^\w+ .*;$|^(?:commit|rollback|begin);?$/i;

function isOneOf(reply: string, choices: string[]): boolean {
  const isSpeltOut = (choice: string): boolean => YES_OR_NO.test(reply) && reply.startsWith(choice);
  return choices.some((choice) => choice.startsWith(reply) || isSpeltOut(choice));
}

export function readsAsCommand(line: string, inShell: boolean): boolean {
  if (!inShell) return STATEMENT.test(line);
  const [first = '', ...rest] = line.split(/\s+/);
  const { alone, withArguments } = COMMON_COMMANDS;
  return SHELL_SYNTAX.test(line) || alone.has(first) || (rest.length > 0 && withArguments.has(first));
}

/** Why `line` would not arrive as it was written, and what to do, if it would not. */
export function whyGarbled(
  line: string,
  { past, view, display, modes, reader }: Observation,
): string | undefined {
  if (endsInPersonsText(past, view.line))
    return 'a person has left text on the line, which it would join. To clear that, send the key Ctrl+U by itself';
  const completes = !modes.canonical && !display.bracketedPaste && reader.alwaysCompletes;
  return completes && line.includes('\t')
    ? 'this program would complete a word at its tab. Write spaces or \\t instead'
    : undefined;
}

/** Why `line` is evidently no reply to this question, if it is not. */
export function whyNoReply(line: string, asking: Asking): string | undefined {
  const reply = plain(line);
  if (asking.comesAgain) return 'the question came again, so the last reply was refused';
  if (ONLY_PAUSES.test(asking.prompt) && reply.length > 1) return 'the program only waits for Enter';
  const takesYesOrNo = asking.reader?.asksYesOrNo && !asking.isPassword;
  const listed = asking.isPassword ? [] : choicesIn(asking.prompt);
  const choices = listed.length === 0 && takesYesOrNo ? ['yes', 'no'] : listed;
  if (choices.length > 0)
    return isOneOf(reply, choices) ? undefined : 'it is none of the choices that the question offers';
  if (asking.takesOneKey && [...reply].length > 1 && !YES_OR_NO.test(reply))
    return 'the question takes a single key';
  return readsAsCommand(line.trim(), asking.inShell)
    ? 'it reads as a command, and not as a reply'
    : undefined;
}
