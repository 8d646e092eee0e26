/** How the clients and REPLs that have no statuses say that a line has failed. */
import { MYSQL_SIGN, SQLITE_SIGN } from './prompts.js';

export interface ErrorForm {
  /** It matches the reader's prompt, or its name. */
  sign: RegExp;
  /** It matches a line of output. */
  error: RegExp;
  /** An error ends the command there, so the lines before the last are the debugged program's. */
  comesLast?: boolean;
  /** A line that runs a shell's command, of whose failure nothing is said. */
  escape?: RegExp;
  /** Commands, each with a line that it prints if it works. Any other output of theirs is an error. */
  successes?: [command: RegExp, output: RegExp][];
}

/** gdb gives its errors no common mark, so these are the words with which they begin. */
const GDB_ERRORS = [
  'No (?:symbol (?!table info|matches)|stack\\.|frame|source file|line \\d|registers|(?:struct |union |enum )?type named|default|breakpoint number|executable|core file|current process|thread selected|function contains)',
  'Use the "',
  '(?:Undefined|Ambiguous) (?:[\\w-]+ )*command',
  'The program (?:is not being run|has no registers now)',
  'Function ".*" not defined',
  "(?:Cannot|Can't|Couldn't|Don't know how to|You can't|Unable to|Attempt to) [a-z]",
  '(?:Invalid|Unknown|Unmatched|Unterminated|Bad|Malformed|Too few|Too many) [a-z]',
  '(?:A syntax error|Argument required|Argument to|Junk at end|Division by zero|There is no member|Left operand of|History has not yet|Line number \\d+ out of range|Structure has no component)',
  '(?:Python Exception|Error (?:in|while)|During startup|Command aborted|Not confirmed)',
  '(?:Undefined item|Ambiguous item|Failed to|Requires an argument|integer \\S+ out of range|"\\w+"(?:,| or) .* expected)',
  '0x.*:\\sCannot access memory',
  '(?:Initial frame selected|Bottom \\(innermost\\) frame selected|Target \\S+ does not support|Wrong number of|Unrecognized|Inferior ID \\d+ not known|Expected|Missing|Incomplete|Numeric constant|Non-terminated)',
  '".*" (?:not meaningful|is not a core dump)',
  '\\S+: (?:No such file or directory|Connection refused|Connection timed out|Permission denied)\\.$',
];

const GDB_SUCCESSES: ErrorForm['successes'] = [
  [/^(?:p|print|inspect)\b/, /\$\d+ =/],
  [/^(?:r|run|starti?)(?: |$)/, /^Starting program: (?! *$)/],
  [/^(?:ptype|whatis)\b/, /\btype = /],
  [/^(?:t?b|br|t?break|t?hbreak|[ra]?watch|catch|dprintf)\s/, /(?:point|Dprintf) \d+/],
  [/^(?:bt|backtrace|where|f|frame|up|down)\b/, /^#\d+ /],
  [/^x[\s/]/, /^(?:=>)? *0x[\da-f]+.*:\s/],
  [
    /^(?:set\s+var(?:iable)?|set\s*(?=\$)|d|delete|enable|disable|undisplay|dump|append)\b/,
    /^warning: |\? \(y or n\)/,
  ],
];

const READERS: ErrorForm[] = [
  {
    // The server's word for an error is in its own language, but always has two blanks after it.
    sign: /^(?:[\w.-]|\[hidden\])+[=(*'"$-][*!?]?[#>]$|^psql$/,
    escape: /^\s*\\!/,
    error:
      /^(?:psql:.*:\d+: )?(?!NOTICE|WARNING|INFO|LOG|DEBUG|DETAIL|HINT|CONTEXT|QUERY|LOCATION)\p{Lu}{4,}: {2}\S|^psql:.* error: |^(?:error: )?(?:invalid command \\|\\\w+: (?!extra argument)|server closed the connection|program ".*" failed|(?:no rows|more than one row) returned for |unrecognized value |Did not find any \w+ named |could not |connection to server .*failed|You are currently not connected|\S+: (?:No such file or directory|Permission denied)$)/u,
  },
  {
    sign: MYSQL_SIGN,
    escape: /^\s*(?:\\!|system\s)/,
    error: /^ERROR(?: \d+(?: \(\w+\))?)?(?: at line \d+(?: in file: .*)?)?:(?: |$)|^Failed to open file '/,
  },
  {
    sign: SQLITE_SIGN,
    error:
      /^(?:Parse error|Runtime error|Error)(?: near line \d+)?: |^Usage:? \.\w|^System command returns |^\S+:\d+: (?:INSERT failed|expected \d+ columns)/,
  },
  {
    sign: /^(?:[\w.:-]+:\d+|not connected|redis \S+)(?:\[\d+\])?(?:\(TX\))?>$|^(?:redis|valkey)-cli$/,
    error:
      /^(?: *\d+\) )*\(error\) |^Invalid argument\(s\)$|^Could not connect to |^(?:ERR|WRONG(?:TYPE|PASS)|NO(?:AUTH|PERM|SCRIPT|GROUP)|EXECABORT|READONLY|OOM|BUSY\w*|MOVED|CROSSSLOT) /,
  },
  { sign: /^\(i?[Pp]db\)$|^i?pdb>$/, error: /^\*\*\* |^Traceback \(most recent call last\):$/ },
  {
    sign: /^>>>$|^In \[\d+\]:$/,
    error:
      /Traceback \(most recent call last\):?$|^ {2}(?:File "<[\w-]+>"|Cell In ?\[\d+\]|Input In \[\d+\]), line \d+$|^UsageError: /,
  },
  {
    sign: /^node$/,
    error:
      /^Uncaught(?::?$| )|(?<!['"` ])Uncaught(?::?$| (?:['"`[{\d-]|\w+(?: \[\w+\])?(?:: | ?[{(]|$)))|(?<!['"`])Uncaught \w*Error(?: \[\w+\])?: |^Invalid REPL keyword$|^Failed to load: /,
  },
  {
    sign: /^\(gdb\)$/,
    comesLast: true,
    successes: GDB_SUCCESSES,
    escape: /^\s*(?:!|shell\s|make\b)/,
    error: new RegExp(`^(?:${GDB_ERRORS.join('|')})`),
  },
];

/** Nothing for a reader whose errors are not known. The prompt comes first, since a name may be that of a wrapper. */
export function errorFormAt(prompt: string, name = ''): ErrorForm | undefined {
  return READERS.find(({ sign }) => sign.test(prompt)) ?? READERS.find(({ sign }) => sign.test(name));
}

/** For a line of any reader. It errs on the side of an error. */
export const mayBeError = (line: string): boolean =>
  /error\b|exception\b|\bfailed\b/i.test(line) || READERS.some(({ error }) => error.test(line));
