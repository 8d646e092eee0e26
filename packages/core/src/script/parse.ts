/** Reads a script as people save it. All of it is checked before anything runs. */
import { quote, ShuckError } from '../errors.js';
import { type Action, type Ending, SCRIPT_FORMAT, type Verb, WORDS } from './steps.js';

export interface Written extends Action {
  /** From 1. */
  number: number;
  settings: (Action & { number: number })[];
  output: string[];
  ending: Ending;
  /** The numbers of the lines that hold its output and its ending. */
  resultLines: number[];
  /** Its last line before those. */
  lastLine: number;
}

const WORD = /\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)'|([^\s"']\S*))(?=\s|$)/gy;
const OF_LAUNCH_ONLY = ['format', 'cwd', 'env'];
const OF_LAUNCH = [...OF_LAUNCH_ONLY, 'size', 'prompt'];

export const linesOf = (script: string): string[] => script.replace(/^\ufeff/, '').split(/\r\n?|\n/);

export const badLine = (number: number, why: string): ShuckError =>
  new ShuckError('INVALID_OPTION', `Line ${number} of the script ${why}. Nothing was run`);

function wordsOf(text: string, number: number): string[] {
  const found = [...text.matchAll(WORD)];
  try {
    if (found.reduce((length, [word]) => length + word.length, 0) === text.length)
      return found.map(([, double, single, bare]) => (double ? JSON.parse(double) : (single ?? bare)));
  } catch {}
  throw badLine(
    number,
    'has a quote that does not end with its word, or a backslash that JSON does not know',
  );
}

function actionOf(name: string, rest: string, number: number): Action {
  if (!Object.hasOwn(WORDS, name))
    throw badLine(
      number,
      `starts with ${quote(name)}. A line to type starts with ">", and output with two spaces`,
    );
  const [verb, words] = [name as Verb, wordsOf(rest, number)];
  const [least, most] = WORDS[verb];
  if (words.length < least || words.length > most)
    throw badLine(
      number,
      `has ${words.length} words after ${verb}, which takes ${most > least ? `${least} or more` : least}. Put quotes around a text with blanks`,
    );
  if (verb === 'format' && words[0] !== String(SCRIPT_FORMAT))
    throw badLine(
      number,
      `names the format ${words[0]}, and this version of shuck reads only ${SCRIPT_FORMAT}`,
    );
  return { verb, words };
}

function endingOf(name: string, rest: string, number: number): Ending | undefined {
  if (name === 'running' && !rest) return { isRunning: true };
  if (name === 'unfinished' && !rest) return { isUnfinished: true };
  if (name !== 'status' && name !== 'exit') return undefined;
  if (!/^\s*\d{1,10}$/.test(rest)) throw badLine(number, `needs a number after ${name}`);
  return { [name]: Number(rest) };
}

function addAction(steps: Written[], action: Action, number: number): void {
  const [launch] = steps;
  if ((action.verb === 'run') === (launch !== undefined))
    throw badLine(number, launch ? 'is a second run' : 'comes before run, which starts the program');
  const mayBeSetting = launch && steps.length === 1 && launch.resultLines.length === 0;
  if (mayBeSetting && OF_LAUNCH.includes(action.verb)) {
    launch.settings.push({ ...action, number });
    launch.lastLine = number;
  } else if (OF_LAUNCH_ONLY.includes(action.verb)) throw badLine(number, 'has to stand right after run');
  else
    steps.push({
      ...action,
      number,
      lastLine: number,
      settings: [],
      output: [],
      ending: {},
      resultLines: [],
    });
}

/** Empty lines count only between two lines of output. */
function addOutput(step: Written, lines: string[], number: number): void {
  const before = step.resultLines.at(-1) ?? number;
  for (let at = before + 1; at < number && step.output.length > 0; at++)
    if (!lines[at - 1]) {
      step.output.push('');
      step.resultLines.push(at);
    }
  step.output.push(lines[number - 1]?.slice(2) ?? '');
  step.resultLines.push(number);
}

function readLine(steps: Written[], lines: string[], number: number): void {
  const [line = '', step] = [lines[number - 1], steps.at(-1)];
  const [, word = '', rest = ''] = /^(\S*)(.*)$/s.exec(line) ?? [];
  const name = word.toLowerCase();
  const ending = endingOf(name, rest, number);
  if (line.startsWith('>')) addAction(steps, { verb: 'line', words: [line.replace(/^> ?/, '')] }, number);
  else if (name && !ending) addAction(steps, actionOf(name, rest, number), number);
  else if (!step) throw badLine(number, 'comes before run, which starts the program');
  else if (ending) {
    Object.assign(step.ending, ending);
    step.resultLines.push(number);
  } else if (line.startsWith('  ')) addOutput(step, lines, number);
  else throw badLine(number, 'is indented, but not by the two spaces that output has');
}

/** The first step is the launch. */
export function parseScript(script: string): Written[] {
  const lines = linesOf(script).map((line) => line.trimEnd());
  if (lines[0]?.includes('\0')) throw badLine(1, 'is not UTF-8, so save the file as that');
  const steps: Written[] = [];
  for (const [index, line] of lines.entries())
    if (line && !line.startsWith('#')) readLine(steps, lines, index + 1);
  if (steps.length === 0) throw badLine(1, 'should be run and the program to start');
  return steps;
}
