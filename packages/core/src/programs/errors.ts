/** How the clients and REPLs that have no statuses say that a line has failed. */

interface Reader {
  /** It matches the reader's prompt, or its name. */
  sign: RegExp;
  /** It matches a line of output from its start. */
  error: RegExp;
}

/** gdb gives its errors no common mark, so these are the words with which they begin. */
const GDB_ERRORS = [
  'No (?:symbol (?!table info)|stack\\.|frame|source file|line \\d|registers|(?:struct |union |enum )?type named|default|breakpoint number|executable|core file|current process|thread selected|function contains)',
  '(?:Undefined|Ambiguous) (?:[\\w-]+ )*command',
  'The program (?:is not being run|has no registers now)',
  'Function ".*" not defined',
  "(?:Cannot|Can't|Couldn't|Don't know how to|You can't|Unable to|Attempt to) [a-z]",
  '(?:Invalid|Unknown|Unmatched|Unterminated|Bad|Malformed|Too few|Too many) [a-z]',
  '(?:A syntax error|Argument required|Argument to|Junk at end|Division by zero|There is no member|Left operand of|History has not yet|Line number \\d+ out of range|Structure has no component)',
  '(?:Python Exception|Error (?:in|while)|During startup|Command aborted|Not confirmed)',
  '".*" (?:not meaningful|is not a core dump)',
  '\\S+: (?:No such file or directory|Connection refused|Connection timed out|Permission denied)\\.$',
];

const READERS: Reader[] = [
  {
    // The server's word for an error is in its own language, but always has two blanks after it.
    sign: /^(?:[\w.-]|\[hidden\])+[=(*'"$-][*!?]?[#>]$|^psql$/,
    error:
      /^(?:psql:.*:\d+: )?(?!NOTICE|WARNING|INFO|LOG|DEBUG|DETAIL|HINT|CONTEXT|QUERY|LOCATION)\p{Lu}{4,}: {2}\S|^psql:.* error: |^(?:error: )?(?:invalid command \\|\\\w+: (?!extra argument)|server closed the connection|connection to server .*failed|You are currently not connected|\S+: (?:No such file or directory|Permission denied)$)/u,
  },
  {
    sign: /^(?:mysql|MariaDB .*|MySQL .*)>$|^(?:mysql|mariadb)$/,
    error: /^ERROR(?: \d+(?: \(\w+\))?)?(?: at line \d+(?: in file: .*)?)?:(?: |$)|^Failed to open file '/,
  },
  {
    sign: /^sqlite(?:>|3?$)/,
    error:
      /^(?:Parse error|Runtime error|Error)(?: near line \d+)?: |^Usage:? \.\w|^\S+:\d+: (?:INSERT failed|expected \d+ columns)/,
  },
  {
    sign: /^(?:[\w.:-]+:\d+|not connected|redis \S+)(?:\[\d+\])?(?:\(TX\))?>$|^(?:redis|valkey)-cli$/,
    error: /^(?: *\d+\) )*\(error\) |^Invalid argument\(s\)$|^Could not connect to /,
  },
  { sign: /^\(i?[Pp]db\)$|^i?pdb>$/, error: /^\*\*\* |^Traceback \(most recent call last\):$/ },
  {
    sign: /^>>>$|^In \[\d+\]:$/,
    error:
      /^(?:\w+ +| *\+ Exception Group )?Traceback \(most recent call last\):?$|^ {2}(?:File "<[\w-]+>"|Cell In ?\[\d+\]|Input In \[\d+\]), line \d+$|^UsageError: /,
  },
  { sign: /^node$/, error: /^Uncaught(?::?$| )|^Invalid REPL keyword$|^Failed to load: / },
  { sign: /^\(gdb\)$/, error: new RegExp(`^(?:${GDB_ERRORS.join('|')})`) },
];

/** Nothing for a reader whose errors are not known. The prompt comes first, since a name may be that of a wrapper. */
export function errorFormAt(prompt: string, names: readonly string[]): RegExp | undefined {
  const named = (): Reader | undefined => READERS.find(({ sign }) => names.some((name) => sign.test(name)));
  return (READERS.find(({ sign }) => sign.test(prompt)) ?? named())?.error;
}
