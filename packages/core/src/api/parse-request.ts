import { homedir } from 'node:os';
import { isAbsolute, resolve, sep } from 'node:path';
import { MAX_TIMER_MS } from '../clock.js';
import { type Call, type Copy, typesSomething } from '../engine/call/call.js';
import { parseCondition } from '../engine/call/conditions.js';
import { inputTooLarge, isWhole } from '../engine/input/given-input.js';
import { parseKey } from '../engine/keyboard/keys.js';
import { ShuckError } from '../errors.js';
import { keyOfId } from '../hosting/host/host.js';
import type { FileRequest, Named, ReadRequest, SessionRequest, Start } from '../hosting/host/requests.js';
import { runningLine } from '../launch/shell-line.js';
import { MAX_INPUT_BYTES, MAX_WAITED_ON } from '../options/call-kinds.js';
import { PROGRAM, RUN_OPTIONS } from '../options/call-options.js';
import { isText } from '../options/kinds.js';
import { checkFields } from '../options/option.js';
import { usualSpelling } from '../os/platform/platform.js';
import { ownFolder } from '../paths.js';
import { refusal } from '../refusals.js';
import type { RunOptions } from '../types.js';

/** The terminals that `sessionId` names, each once. */
const idsIn = (sessionId = ''): string[] =>
  [...new Map(sessionId.split(',', MAX_WAITED_ON * 2).map((id) => [keyOfId(id), id.trim()])).values()].filter(
    Boolean,
  );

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
  const other = (['askUser', 'prompt', 'waitFor', 'stopOn', 'rows', 'cols'] as const).find(
    (name) => options[name],
  );
  return typing ?? other ?? (options.keepOpen === false ? 'keepOpen' : undefined);
}

function conflictInWaiting(options: RunOptions, until: string[]): ShuckError | undefined {
  const { sessionId, name, keepOpen, view } = options;
  const isSeveral = idsIn(sessionId).length > 1;
  const acting = actingOption(options);
  const staysOpen = keepOpen ?? Boolean(sessionId || name);
  if (until.map(parseCondition).some(({ type }) => type === 'now') && !staysOpen)
    return refusal('nowWithoutTerminal');
  if (view === 'commands' && options.onOutput) return refusal('streamedScript');
  if (view !== 'all') return isSeveral && acting ? refusal('onlyWaits', { name: acting }) : undefined;
  if (isSeveral) return refusal('onlyWaits', { name: 'view' });
  const stray = sessionId ? (acting ?? (until.length > 0 && 'until')) : 'a command';
  return stray ? refusal('onlyReads', { name: stray }) : undefined;
}

function conflictInCopying(options: RunOptions): ShuckError | undefined {
  const { put, get, to, sessionId } = options;
  const name = put ? 'put' : get && 'get';
  if (!name) return to ? refusal('targetWithoutCopy') : undefined;
  if (idsIn(sessionId).length !== 1) return refusal('copyWithoutSession', { name });
  const looking = (['until', 'view', 'grep', 'fromLine'] as const).find(
    (one) => Object(options[one]).length !== 0 && options[one],
  );
  const other = (put && get && 'get') || (actingOption(options) ?? looking);
  return other ? refusal('copyWithOther', { name, other }) : undefined;
}

/** Windows takes these too, so a copy has one form of a path for both of its sides. */
const slashed = (path: string): string => path.replaceAll(sep, '/');

/** A link before `..` leads elsewhere than `resolve` would, and a final slash asks for a folder. */
function near(given: string): string {
  const path = slashed(given);
  if (path.startsWith('~/')) return slashed(homedir()) + path.slice(1);
  return isAbsolute(path) ? path : `${slashed(ownFolder())}/${path.replace(/^\.(?:\/+|$)/, '')}`;
}

function copyOf({ put, get, to = '.' }: RunOptions): Copy | undefined {
  if (put) return { type: 'put', from: near(put), to };
  return get ? { type: 'get', from: get, to: near(to) } : undefined;
}

function programOf(
  command: string,
  args: readonly string[],
  options: RunOptions,
): [string, readonly string[]] {
  const { shell, sessionId } = Object(options);
  if (!isText(shell)) return [isText(command) ? usualSpelling(command) : command, args];
  if (command || args?.length > 0 || sessionId) throw refusal('shellAndCommand');
  // A carriage return would be a part of its line's last word.
  return runningLine(shell.replaceAll('\r\n', '\n'));
}

/** What a caller's options ask for. `several` waits on all of these terminals, and reads the first that has something to tell. */
export type Operation =
  | { type: 'list' }
  | { type: 'start'; program: Named & Pick<Start, 'args' | 'name' | 'keepOpen'> }
  | { type: 'several'; ids: string[]; named: Named }
  | WithoutCall<SessionRequest | ReadRequest | FileRequest>;

type WithoutCall<Request> = Request extends unknown ? Omit<Request, 'call'> : never;

function operationOf(command: string, args: readonly string[], options: RunOptions): Operation {
  const { list, outputFile, sessionId, name, keepOpen, askUser, view, cwd, env } = options;
  if (list) return { type: 'list' };
  if (outputFile) return { type: 'read-file', path: outputFile.trim() };
  if (!sessionId)
    return {
      type: 'start',
      program: { command, args, cwd, env, name: name?.trim(), keepOpen: Boolean(name || keepOpen) },
    };
  const ids = idsIn(sessionId);
  const hasUntil = [options.until ?? []].flat().length > 0;
  const [id = sessionId] = ids;
  // A host in another process has another working folder.
  const named = { command, env, cwd: cwd && resolve(ownFolder(), cwd) };
  if (ids.length > 1) return { type: 'several', ids, named };
  if (view === 'all' || (view === 'commands' && !actingOption(options) && !hasUntil))
    return { type: 'read', id };
  return askUser
    ? { type: 'ask', id, named, reason: askUser }
    : { type: keepOpen === false ? 'close' : 'send', id, named };
}

function callOf(options: RunOptions, until: string[]): Call {
  return {
    input: options.input,
    answers: options.answers,
    keys: options.keys?.map(parseKey) ?? [],
    until,
    copy: copyOf(options),
    prompt: options.prompt,
    waitFor: options.waitFor,
    stopOn: options.stopOn,
    stopOnFailure: options.stopOnFailure,
    rows: options.rows,
    cols: options.cols,
    view: options.view,
    grep: options.grep,
    fromLine: options.fromLine,
    onOutput: options.onOutput,
    onPreamble: options.onPreamble,
    onProgress: options.onProgress,
    signal: options.signal,
    caller: '',
    timeoutMs: Math.min(options.timeoutMs ?? RUN_OPTIONS.timeoutMs.default, MAX_TIMER_MS),
    maxOutputBytes: options.maxOutputBytes ?? RUN_OPTIONS.maxOutputBytes.default,
  };
}

/** Throws for options that are wrong, by themselves or together. */
export function parseRequest(
  given: string,
  givenArgs: readonly string[],
  options: RunOptions,
): { operation: Operation; call: Call } {
  const [command, args] = programOf(given ?? '', givenArgs, options);
  const { sessionId, outputFile, list, name } = Object(options);
  const needsCommand = command !== '' || !(sessionId || outputFile || list);
  if (needsCommand && command === '' && isText(name)) throw refusal('nameWithoutCommand', { name });
  checkFields({ command: needsCommand ? command : undefined, args }, PROGRAM);
  const misplaced = ['command', 'args'].find((name) => name in Object(options));
  if (misplaced)
    throw new ShuckError('INVALID_OPTION', `${misplaced} is no option. Call run(command, args, options)`);
  checkFields(options, RUN_OPTIONS);
  const until = [options.until ?? []].flat();
  const conflict =
    conflictIn(command, options) ??
    conflictInCopying(options) ??
    conflictInAsking(options) ??
    conflictInWaiting(options, until);
  if (conflict) throw conflict;
  const { input } = options;
  if (isWhole(input) && Buffer.byteLength(input) > MAX_INPUT_BYTES) {
    throw inputTooLarge();
  }
  return { operation: operationOf(command.trim() || command, args, options), call: callOf(options, until) };
}
