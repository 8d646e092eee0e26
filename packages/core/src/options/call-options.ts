import { SHELL_LANGUAGE } from '../os/platform/platform.js';
import type { RunOptions } from '../types.js';
import * as kinds from './call-kinds.js';
import { onOrOff, seconds, text, texts, whole, word } from './kinds.js';
import { flag, type Table, type TableOf } from './option.js';

const MIB = 1024 * 1024;
const MAX_OUTPUT_BYTES = 128 * MIB;
const TIMEOUT_SECS = 30;
const side = whole(2, 1000);
const NO_FIELD = { field: false } as const;

/** The library takes these two before its options, and the command after its flags. */
export const PROGRAM = {
  command: { kind: word, about: 'A program on PATH, or a path.', hint: 'Program name or path' },
  args: {
    kind: texts,
    about: 'Its arguments. No shell parses them.',
    defaultInWords: '`[]`',
    fieldDefault: [],
  },
} satisfies Table;

export const RUN_OPTIONS = {
  shell: flag(
    '--shell LINE',
    word,
    'A line for `bash -c`, or on Windows for PowerShell, in place of a command.',
    {
      details: 'An allowlist must hold that shell.',
      hint: `A ${SHELL_LANGUAGE} line, in place of command and args`,
    },
  ),
  input: flag('--input TEXT', kinds.input, "A line for each prompt, or a filter's data.", {
    outerKind: text,
    details: 'Up to 8 MiB. A newline alone is one Enter.',
    hint: 'Typed a line per prompt; exact data for a filter',
  }),
  answers: flag('--answer PART=REPLY', kinds.answers, 'The reply to the question that holds `PART`.', {
    example: "'overwrite=n'",
    hint: 'Part of a question -> reply, or menu item ("a, b" ticks several)',
  }),
  secrets: flag('--secret PART=NAME', kinds.secrets, 'The named secret for the prompt that holds `PART`.', {
    example: 'password=DB',
    hint: "Part of a password prompt -> a secret's name",
  }),
  keys: flag(
    '--keys KEY,KEY',
    kinds.keys,
    'Keys to press after the input. In the flag, `text:` and `paste:` take the rest, commas too.',
    {
      hint: 'After input: Enter, Escape, Up, F5, Ctrl+C, paste:TEXT, wait:SECS, click:TEXT; else text',
    },
  ),
  prompt: flag('--prompt REGEX', kinds.pattern, "The reader's prompt, in place of every guess.", {
    details: 'It holds for the terminal until another is given.',
    hint: "Regex for a device's or REPL's prompt; input goes only there",
  }),
  until: flag(
    '--until WHAT',
    kinds.conditions,
    'Waits for `exit`, `now`, `match:REGEX`, `gone:TEXT` or `quiet:SECS`.',
    { hint: 'exit, now, match:REGEX, gone:TEXT, quiet:SECS' },
  ),
  waitFor: flag('--wait-for TEXT', kinds.awaited, 'Returns once the output holds this text.', {
    details: 'The echo does not count.',
  }),
  stopOn: flag(
    '--stop-on TEXT',
    kinds.allAwaited,
    'Stops typing and returns once the output holds one such text.',
    {
      hint: 'Type no more once the output holds one',
    },
  ),
  stopOnFailure: flag('--stop-on-failure', onOrOff, 'Types nothing more after a line fails.', {
    details: 'Where that [cannot be told](calls.md#stopping-at-a-failure), it stops after the first line.',
  }),
  timeoutMs: flag('--timeout SECS', kinds.milliseconds, 'The time limit for a busy program.', {
    outerKind: seconds(1),
    default: TIMEOUT_SECS * 1000,
    details: 'A queued call may first wait as long. The command also reads `SHUCK_TIMEOUT`.',
    field: 'timeout_secs',
    fieldDefault: TIMEOUT_SECS,
  }),
  cwd: flag('--cwd DIR', word, 'The working folder.', {
    defaultInWords: "shuck's own",
    details: "If shuck's own is deleted, give a full path. Searches and pictures then fail.",
  }),
  env: flag('--env NAME=VALUE', kinds.variables, "Variables to add to the program's environment."),
  rows: flag('--rows N', side, "The terminal's height.", { default: 50 }),
  cols: flag('--cols N', side, "The terminal's width.", { default: 200 }),
  maxOutputBytes: flag(
    '--max-output BYTES',
    whole(0, MAX_OUTPUT_BYTES),
    'Keeps only the head and the tail, and names a file with all.',
    {
      outerKind: whole(1, MAX_OUTPUT_BYTES),
      default: 16 * MIB,
      defaultInWords: 'tool 30000, library 16 MiB',
      details: 'Up to 128 MiB.',
      fieldDefault: 30_000,
      hint: 'Past it: head, tail, output_file',
    },
  ),
  view: flag(
    '--view VIEW',
    kinds.view,
    "`all` reads again, `commands` gives a script, and `changes` a screen's changed rows.",
    { outerKind: kinds.viewInAnyCase, details: '`transcript` and `image` are as the flags below.' },
  ),
  grep: flag('--grep REGEX', kinds.pattern, 'Gives the numbered lines that match, with two around each.', {
    hint: 'Lines around matches of this regex',
  }),
  fromLine: flag(
    '--from-line N',
    kinds.lineNumber,
    'Gives the lines from this one on. -5 means the last five.',
    { hint: 'Negative: the last lines' },
  ),
  outputFile: flag(
    '--output-file FILE',
    word,
    "Runs nothing, and reads or searches an earlier result's file.",
    { hint: "Read or grep an earlier result's file" },
  ),
  name: flag('--name NAME', kinds.name, 'Keeps the terminal open under this name.'),
  keepOpen: {
    kind: onOrOff,
    about: '`true` keeps a terminal open without a name. `false` closes one.',
    hint: 'true: get a session_id. false: close it',
    flagInstead: '--name',
  },
  sessionId: flag(
    '--session NAME',
    kinds.terminals,
    'Goes on with an open terminal. `a,b,c` waits on several.',
    { details: 'The command says on standard error which one answered.' },
  ),
  list: { kind: onOrOff, about: 'Runs nothing, and lists the open terminals.', flagInstead: '--list' },
  askUser: flag('--ask-user WHY', kinds.reason, 'Asks a person to take the open terminal.', {
    hint: 'Why a person should take this session, as for a password',
  }),
  put: flag('--put FILE', kinds.path, "Copies a file to the open terminal's shell.", {
    hint: "Copy this file to the session's shell, past any hops",
  }),
  get: flag('--get FILE', kinds.path, "Copies a file from the open terminal's shell.", {
    hint: 'Copy from there',
  }),
  to: flag('--to PATH', kinds.path, 'The file or the folder that a copy writes.', {
    defaultInWords: 'the working folder',
    hint: 'Target of put or get',
  }),
  signal: { kind: kinds.signal, about: 'Aborts the call.' },
  onOutput: {
    kind: kinds.callback,
    about: 'Gets the output as it becomes final.',
  },
  onPreamble: { kind: kinds.callback, about: 'Gets the preamble once that is known.' },
  onProgress: { kind: kinds.callback, about: 'Gets the latest line about once a second.' },
} satisfies TableOf<RunOptions>;

/** How the tool and the command present a call. The library has none of these. */
export const PRESENTATION = {
  asJson: flag('--json', onOrOff, 'Gives the result as JSON.', {
    default: false,
    field: 'json_output',
    fieldDefault: false,
  }),
  transcript: flag('--transcript', onOrOff, 'Keeps the greeting, prompts and typed lines.', NO_FIELD),
  image: flag('--image FILE', word, 'Saves the screen as a PNG.', NO_FIELD),
  update: flag('--update', onOrOff, 'With `--replay`, writes the new outputs into the script.', NO_FIELD),
  explain: flag('--explain', onOrOff, 'Prints each verdict, its rule and the move made.', NO_FIELD),
  trace: flag('--trace FILE', word, 'Saves the run, without passwords, for a bug report.', {
    ...NO_FIELD,
    details: 'The format may change.',
  }),
} satisfies Table;

export const CALL_OPTIONS: Table = { ...PROGRAM, ...RUN_OPTIONS, ...PRESENTATION };
