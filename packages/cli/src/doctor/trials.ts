/** What the doctor tries. Node plays each program, so nothing else has to be installed. */
import { SHELL_LANGUAGE } from '@shuck/core/internal';
import { runningLine } from '@shuck/core/sharing';

/** One run of the command, and the fields that its result must have. */
export interface Step {
  args: string[];
  expected: Record<string, unknown>;
}

export interface Trial {
  name: string;
  steps: Step[];
}

const node = (script: string): string[] => [process.execPath, '-e', script];

/** On Windows, Node passes the end-of-file on as the character Ctrl+Z. */
const UPPER_CASE =
  'process.stdin.on("data", (data) => data[0] === 26 ? process.exit() : console.log(String(data).trim().toUpperCase()))';
const SILENT_WORK = 'process.stdout.write("Checking: "); setTimeout(() => console.log("done"), 1200)';
const QUESTION =
  'process.stdout.write("Go on? [y/n] "); fs.readSync(0, Buffer.alloc(9)); console.log("went on")';
/** It prints the password, which the result has to hide. */
const PASSWORD =
  'process.stdin.setRawMode(true); process.stdout.write("Password:"); let typed = "";' +
  'process.stdin.on("data", (keys) => { typed += keys; if (typed.includes("\\r")) { console.log("\\n" + typed.trim()); process.exit(); } })';
const ENDLESS = 'console.log("started"); setInterval(() => {}, 1000)';

const REPL = node('repl.start({ preview: false })');
const FAILING_SHELL =
  SHELL_LANGUAGE === 'bash' ? ['(exit 7)', '/bin/sh'] : ['cmd /c exit 7', runningLine('')[0], '-NoProfile'];

export const TRIAL_SECRET = { SHUCK_SECRET_TRIAL: 'made-up-4-trial' };

const trial = (name: string, args: string[], expected: Step['expected']): Trial => ({
  name,
  steps: [{ args, expected }],
});

export const TRIALS: Trial[] = [
  trial('a plain command', node('console.log("hello"); process.exit(3)'), {
    stdout: 'hello\n',
    exit_code: 3,
  }),
  trial('a filter', ['--input', 'one\ntwo\n', ...node(UPPER_CASE)], { stdout: 'ONE\nTWO\n', exit_code: 0 }),
  trial('a REPL', ['--input', '6 * 7', ...REPL], { stdout: '42\n', exit_code: 0 }),
  trial('silent work', node(SILENT_WORK), { stdout: 'Checking: done\n', exit_code: 0 }),
  trial('a question', node(QUESTION), {
    waiting: { kind: 'question', prompt: 'Go on? [y/n]' },
    exit_code: null,
  }),
  trial('a password', ['--secret', 'password=TRIAL', ...node(PASSWORD)], {
    stdout: 'Password:\n[hidden]\n',
    exit_code: 0,
  }),
  trial("a shell's status", ['--name', 'shell', '--input', ...FAILING_SHELL], { last_exit_code: 7 }),
  {
    name: 'a named terminal',
    steps: [
      { args: ['--name', 'repl', '--input', 'x = 6', ...REPL], expected: { session_id: 'repl' } },
      { args: ['--session', 'repl', '--input', 'x * 7'], expected: { stdout: '42\n' } },
    ],
  },
  trial('a timeout', ['--timeout', '1', ...node(ENDLESS)], { timed_out: true, exit_code: null }),
];
