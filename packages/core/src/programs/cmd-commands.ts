/** Every command that a line for cmd.exe would run. */
import { type ShellText, UNKNOWN } from './shell-commands.js';
import { windowsCommand } from './windows-commands.js';

const TOKEN = /"[^"\n]*"?|\^\n?[\s\S]?|\d?>&\d|[&|]{1,2}|[\n()]|[^\S\n]+|[^\s"^&|()]/g;
const VARIABLE = /%[^%\s]+%|![^!\s]+!|%%?~?\w+/g;
/** What stands before a command and runs nothing. */
const BEFORE_COMMAND =
  /^(?:[\s@,;=]+|(?:else|do|call)(?=\s|$)|\d?[<>]{1,2} ?(?:"[^"]*"|\S+)|if(?: \/i)?(?: not)? (?:(?:exist|defined|errorlevel) (?:"[^"]*"|\S)+|(?:"[^"]*"|[^\s=])+(?: ?== ?| (?:equ|neq|lss|leq|gtr|geq) )(?:"[^"]*"|\S)+))*/i;
const RUNS_NOTHING = /^(?:rem\b|:|for .* in ?$|$)/i;

/** Its statements, still with their quotes. A bracket groups only where a command could start, or where one is open. */
function statementsIn(text: string): { statement: string; isPiped: boolean }[] {
  const statements = [{ statement: '', isPiped: false }];
  let [depth, isInSet] = [0, false];
  for (const [token] of text.matchAll(TOKEN)) {
    const last = statements.at(-1) as (typeof statements)[0];
    const opens =
      token === '(' && RUNS_NOTHING.test(last.statement.slice(0, 2000).replace(BEFORE_COMMAND, ''));
    const closes = token === ')' && depth > 0;
    // The set of a loop is a command only if it stands in single quotes or backquotes.
    if (closes && isInSet) last.statement = /^ ?['`](.*)['`] ?$/.exec(last.statement)?.[1] ?? '';
    if (opens || closes) isInSet = opens && / in ?$/i.test(last.statement);
    depth += Number(opens) - Number(closes);
    if (opens || closes || /^[&|\n]/.test(token)) statements.push({ statement: '', isPiped: token === '|' });
    else last.statement += token.replace(/^\^\n?/, '').replace(/^\s+$/, ' ');
  }
  return statements;
}

/** A switch may follow a command of cmd's own with no blank, as in `del/s`. */
const wordsOf = (command: string): string[] =>
  (
    command.replace(/^([a-z]+)[,;=]*(?=\/\w\b)|^([a-z]+)[,;=]+/i, '$1$2 ').match(/(?:"[^"]*"?|\S)+/g) ?? []
  ).map((word) => word.replaceAll('"', ''));

export function readCmd(text: string): ShellText {
  const found: ShellText = { commands: [], isUnreadable: false, lacks: text.endsWith('^') };
  let printed = UNKNOWN;
  for (const { statement, isPiped } of statementsIn(text.replaceAll('\r', ''))) {
    const command = statement.replace(BEFORE_COMMAND, '');
    if (RUNS_NOTHING.test(command)) continue;
    const written = wordsOf(command);
    const words = written.map((word) => word.replace(VARIABLE, UNKNOWN));
    found.commands.push({ ...windowsCommand(words, written, false), input: isPiped ? printed : undefined });
    found.isUnreadable ||= /^(?:if|for)\b/i.test(command);
    printed = /^echo$/i.test(words[0] ?? '') ? words.slice(1).join(' ') : UNKNOWN;
  }
  return found;
}
