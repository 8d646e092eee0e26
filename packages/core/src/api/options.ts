import { resolve } from 'node:path';
import { type Call, typesSomething } from '../call/call.js';
import { parseCondition } from '../call/conditions.js';
import { MAX_TIMER_MS } from '../clock.js';
import { ShuckError } from '../errors.js';
import { inputTooLarge, MAX_INPUT_BYTES } from '../input/input-queue.js';
import { ownFolder } from '../paths.js';
import { refusal } from '../refusals.js';
import { keyOfId } from '../sessions/host.js';
import { parseKey } from '../terminal/keys.js';
import { patternOf } from '../text.js';
import type { RunOptions } from '../types.js';
import {
  type Check,
  check,
  checkFields,
  flag,
  integer,
  isRecord,
  isSystemText,
  isText,
  texts,
  word,
} from './checks.js';

export const MAX_OUTPUT_BYTES: number = 128 * 1024 * 1024;
const MAX_SIDE = 1000;
const MAX_KEYS = 10_000;
const MAX_ANSWERS = 1000;
const MAX_WAIT_FOR = 10_000;
const MAX_STOP_ON = 100;
const MAX_PATTERN = 1000;
const MAX_REASON = 1000;
const MAX_CONDITIONS = 16;
const MAX_WAITED_ON = 64;
const VIEWS: unknown[] = ['transcript', 'image', 'changes', 'all'];

const isAwaitable = (value: unknown): boolean =>
  isText(value) && value !== '' && value.length <= MAX_WAIT_FOR;
const isStream = (value: unknown): boolean => Symbol.asyncIterator in Object(value);
const fits = (texts: string[]): boolean => Buffer.byteLength(texts.join('')) <= MAX_INPUT_BYTES;

/** The terminals that `sessionId` names, each once. */
export const idsIn = (sessionId = ''): string[] =>
  [...new Map(sessionId.split(',', MAX_WAITED_ON * 2).map((id) => [keyOfId(id), id.trim()])).values()].filter(
    Boolean,
  );

const callback = check('a function', (value) => typeof value === 'function');

const CHECKS: Record<keyof RunOptions, Check> = {
  input: check(
    'a string, bytes, or a stream of them',
    (value) => isText(value) || value instanceof Uint8Array || isStream(value),
  ),
  answers: check(
    `an object of at most ${MAX_ANSWERS} parts of questions, none empty, each with a reply of one line`,
    (value) =>
      isRecord(value) &&
      Object.keys(value).length <= MAX_ANSWERS &&
      Object.entries(value).every(
        ([part, reply]) => part.trim() && isText(reply) && !/[\r\n][^\r\n]/.test(reply),
      ) &&
      fits(Object.values(value)),
  ),
  keys: check(
    `a list of at most ${MAX_KEYS} strings, and 8 MiB in all`,
    (value) => Array.isArray(value) && value.length <= MAX_KEYS && [...value].every(isText) && fits(value),
  ),
  waitFor: check(`a string of 1 to ${MAX_WAIT_FOR} characters`, isAwaitable),
  stopOn: check(
    `a list of at most ${MAX_STOP_ON} strings, each of 1 to ${MAX_WAIT_FOR} characters`,
    (value) => Array.isArray(value) && value.length <= MAX_STOP_ON && [...value].every(isAwaitable),
  ),
  until: check(
    `a condition, or a list of at most ${MAX_CONDITIONS}, each of at most ${MAX_PATTERN} characters`,
    (value) => {
      const all = [value].flat();
      return all.length <= MAX_CONDITIONS && all.every((one) => isText(one) && one.length <= MAX_PATTERN);
    },
  ),
  stopOnFailure: flag,
  shell: word,
  timeoutMs: check('a positive number of milliseconds', (value) => typeof value === 'number' && value > 0),
  cwd: word,
  env: check(
    'an object of strings, with no NUL byte in them and no "=" in a name',
    (value) =>
      isRecord(value) &&
      Object.entries(value).every(([key, text]) => /^[^=\0]+$/.test(key) && isSystemText(text)),
  ),
  maxOutputBytes: integer(0, MAX_OUTPUT_BYTES),
  view: check('"transcript", "image", "changes" or "all", or left out', (value) => VIEWS.includes(value)),
  grep: (value) => {
    if (!isText(value) || value.length > MAX_PATTERN)
      return `a regular expression of at most ${MAX_PATTERN} characters`;
    try {
      return void patternOf(value);
    } catch (error) {
      return `a regular expression (${(error as Error).message.replace(/.*: /s, '')}). Put a backslash before a sign to find that sign`;
    }
  },
  fromLine: check(
    'a whole number from 1 on, or a negative one for the last lines',
    (value) => Number.isSafeInteger(value) && value !== 0,
  ),
  outputFile: word,
  list: flag,
  secrets: check(
    `an object of at most ${MAX_ANSWERS} parts of questions, none empty, each with the name of a secret`,
    (value) =>
      isRecord(value) &&
      Object.keys(value).length <= MAX_ANSWERS &&
      Object.entries(value).every(([part, name]) => part.trim() && isText(name)),
  ),
  askUser: check(
    `a reason of 1 to ${MAX_REASON} characters`,
    (value) => isText(value) && value.trim() !== '' && value.length <= MAX_REASON,
  ),
  name: check(
    '1 to 64 letters, digits, ".", "_" or "-"',
    (value) => isText(value) && /^[\w.-]{1,64}$/.test(value.trim()),
  ),
  rows: integer(2, MAX_SIDE),
  cols: integer(2, MAX_SIDE),
  keepOpen: flag,
  sessionId: (value) =>
    word(value) ??
    (idsIn(String(value)).length > MAX_WAITED_ON ? `at most ${MAX_WAITED_ON} terminals` : undefined),
  signal: check('an AbortSignal', (value) => value instanceof AbortSignal),
  onOutput: callback,
  onPreamble: callback,
  onProgress: callback,
};

/** What is wrong with these fields together, if anything. */
function conflictIn(command: string, options: RunOptions): ShuckError | undefined {
  const { name, sessionId, keepOpen, outputFile, list } = options;
  if (name && sessionId && name.trim().toLowerCase() !== sessionId.trim().toLowerCase())
    return refusal('nameAndSession');
  if (name && !sessionId && keepOpen === false) return refusal('namedAndClosed');
  if (!list && !outputFile) return undefined;
  const runsSomething = command || sessionId || name || (list && outputFile) || typesSomething(options);
  return runsSomething ? refusal('runsNothing', { name: list ? 'list' : 'outputFile' }) : undefined;
}

function conflictInAsking(options: RunOptions): ShuckError | undefined {
  if (!options.askUser) return undefined;
  if (!options.sessionId) return refusal('askWithoutSession');
  return typesSomething(options) || options.keepOpen === false ? refusal('askWithInput') : undefined;
}

/** The first option with which a call would act on a terminal. */
function actingOption(options: RunOptions): string | undefined {
  const typing = (['input', 'keys', 'answers', 'secrets'] as const).find((name) =>
    typesSomething({ [name]: options[name] }),
  );
  const other = (['askUser', 'waitFor', 'stopOn', 'rows', 'cols'] as const).find((name) => options[name]);
  return typing ?? other ?? (options.keepOpen === false ? 'keepOpen' : undefined);
}

function conflictInWaiting(options: RunOptions, until: string[]): ShuckError | undefined {
  const { sessionId, name, keepOpen, view } = options;
  const isSeveral = idsIn(sessionId).length > 1;
  const acting = actingOption(options);
  const staysOpen = keepOpen ?? Boolean(sessionId || name);
  if (until.map(parseCondition).some(({ type }) => type === 'now') && !staysOpen)
    return refusal('nowWithoutTerminal');
  if (view !== 'all') return isSeveral && acting ? refusal('onlyWaits', { name: acting }) : undefined;
  if (isSeveral) return refusal('onlyWaits', { name: 'view' });
  const stray = sessionId ? (acting ?? (until.length > 0 && 'until')) : 'a command';
  return stray ? refusal('onlyReads', { name: stray }) : undefined;
}

function tidied({ name, sessionId, cwd, outputFile }: RunOptions): RunOptions {
  return {
    ...(name && !sessionId && { name: name.trim(), keepOpen: true }),
    ...(sessionId && { sessionId: idsIn(sessionId).join() || sessionId }),
    // A host in another process has another working folder.
    ...(cwd && sessionId && { cwd: resolve(ownFolder(), cwd) }),
    ...(outputFile && { outputFile: outputFile.trim() }),
  };
}

function programOf(
  command: string,
  args: readonly string[],
  options: RunOptions,
): [string, readonly string[]] {
  const { shell, sessionId } = Object(options);
  if (!isText(shell)) return [command, args];
  if (command || args?.length > 0 || sessionId) throw refusal('shellAndCommand');
  // A carriage return would be a part of its line's last word.
  return ['bash', ['-c', shell.replaceAll('\r\n', '\n')]];
}

export function checkCall(given: string, givenArgs: readonly string[], options: RunOptions): Call {
  const [command, args] = programOf(given ?? '', givenArgs, options);
  const { sessionId, outputFile, list } = Object(options);
  const needsCommand = command !== '' || !(sessionId || outputFile || list);
  checkFields({ command: needsCommand ? command : undefined, args }, { command: word, args: texts });
  const misplaced = ['command', 'args'].find((name) => name in Object(options));
  if (misplaced)
    throw new ShuckError('INVALID_OPTION', `${misplaced} is no option. Call run(command, args, options)`);
  checkFields(options, CHECKS);
  const until = [options.until ?? []].flat();
  const conflict =
    conflictIn(command, options) ?? conflictInAsking(options) ?? conflictInWaiting(options, until);
  if (conflict) throw conflict;
  const { input } = options;
  if ((isText(input) || input instanceof Uint8Array) && Buffer.byteLength(input) > MAX_INPUT_BYTES) {
    throw inputTooLarge();
  }
  return {
    ...options,
    ...tidied(options),
    command: command.trim() || command,
    args,
    until,
    caller: '',
    keys: (options.keys ?? []).map(parseKey),
    timeoutMs: Math.min(options.timeoutMs ?? 30_000, MAX_TIMER_MS),
    maxOutputBytes: options.maxOutputBytes ?? 16 * 1024 * 1024,
  };
}
