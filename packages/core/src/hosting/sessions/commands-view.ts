/** What `view: "commands"` gives: the steps of one call, or those of a whole terminal. */
import { type Call, type CallResult, typesSomething } from '../../engine/call/call.js';
import { withoutLongSecrets } from '../../script/match.js';
import type { Action, Step } from '../../script/steps.js';
import { scriptOf } from '../../script/write.js';
import {
  looksLikeKey,
  namesSecret,
  secretsAmong,
  withoutEvidentSecrets,
} from '../../storage/evident-secrets.js';
import type { OutputFiles } from '../../storage/output-file.js';
import type { Cut } from '../../storage/span.js';
import { openSource, type TextSource } from '../host/scrollback.js';
import type { LaunchedProgram } from './session.js';
import { capOf, type KeptText, keptSource, readFile } from './whole-text.js';

/** No other view shows a launch's variables. One that is left without its value takes that from the next run's environment. */
function withoutSecretValue(setting: Action, found: string[]): Action {
  const [, name = '', value = ''] = /^(.*?)=(.*)$/s.exec(setting.words[0] ?? '') ?? [];
  if (setting.verb !== 'env' || !value) return setting;
  if (namesSecret(name) || looksLikeKey(value)) found.push(value);
  else if (withoutEvidentSecrets(value, found) === value) return setting;
  return { verb: 'env', words: [name] };
}

/** In code, what follows `token =` is mostly a name. So there only a string counts, or a word with a digit. */
function literalSecretsIn(line: string): string[] {
  const values: string[] = [];
  withoutEvidentSecrets(line, values);
  return values.filter((value) => /\d/.test(value) || /['":]/.test(line.charAt(line.indexOf(value) - 1)));
}

function withoutEvident(step: Step, found: string[]): Step {
  const { verb, words, settings, isForShell } = step;
  if (isForShell) return { ...step, words: words.map((word) => withoutEvidentSecrets(word, found)) };
  if (verb === 'line') found.push(...literalSecretsIn(words[0] ?? ''));
  if (verb !== 'run') return step;
  found.push(...secretsAmong(step.env));
  // An option and its value are two words, and `-pSECRET` is one only after its program.
  const hidden = words.map((word, at) => {
    const before = `${words[0]} ${words[at - 1] ?? ''} `;
    const whole = withoutEvidentSecrets(before + word, found);
    return whole.startsWith(before) ? whole.slice(before.length) : withoutEvidentSecrets(word, found);
  });
  return { ...step, words: hidden, settings: settings?.map((one) => withoutSecretValue(one, found)) };
}

async function cutOf(
  steps: Step[],
  text: TextSource,
  from: number,
  to: number,
  { cap, files }: { cap: number; files: OutputFiles },
): Promise<Cut> {
  const found: string[] = [];
  const hidden = steps.map((step) => withoutEvident(step, found));
  const secrets = [...new Set(found)];
  const safe = hidden.map((step) => ({
    ...step,
    words: step.words.map((word) => withoutLongSecrets(word, secrets)),
  }));
  const pieces = (): AsyncIterable<string> => scriptOf(safe, text, from, to, secrets);
  let [whole, length] = ['', 0];
  for await (const piece of pieces()) {
    [whole, length] = [whole + piece, length + Buffer.byteLength(piece)];
    if (length > cap) break;
  }
  if (length <= cap) return { text: whole };
  async function* bytes(): AsyncIterable<Buffer> {
    for await (const piece of pieces()) yield Buffer.from(piece);
  }
  const saved = await files.save(bytes());
  if ('path' in saved) return readFile(saved.path, cap);
  const head = Buffer.from(whole).toString('utf8', 0, cap);
  return { text: head, omittedBytes: Math.max(to - from - cap, 1) };
}

export function ofOpen({ transcript }: LaunchedProgram, rest: string, cap: number): Promise<Cut> {
  const { journal, steps } = transcript;
  const all = steps.since(0);
  // A screen that a call has returned is in the journal, and still stands there.
  const text = openSource(journal, steps.hasScreen ? '' : rest);
  return cutOf(all, text, 0, text.end, { cap, files: journal.files });
}

export const ofKept = (kept: KeptText, cap: number, files: OutputFiles): Promise<Cut> =>
  cutOf(kept.steps, keptSource(kept), 0, kept.end, { cap, files });

/** `stepsBefore` is the number of the call's first step. A call that only launches is shown with its launch. */
export async function ofCall(
  { transcript: { journal, steps, lastResult } }: LaunchedProgram,
  call: Call,
  stepsBefore: number,
  { stdout, omittedBytes, outputFile, droppedBytes, ...result }: CallResult,
): Promise<CallResult> {
  const isWhole = !typesSomething(call) && stepsBefore === 1 && steps.count === 1;
  const { from = journal.end, to = journal.end } = lastResult ?? {};
  const all = steps
    .since(isWhole ? 0 : stepsBefore)
    .map((step) => (isWhole ? step : { ...step, exit: undefined }));
  if (!isWhole && all.at(-1)?.verb === 'eof' && (all.at(-1)?.start ?? 0) >= to) all.pop();
  const limits = { cap: capOf(call), files: journal.files };
  const { text, ...cut } = await cutOf(all, openSource(journal, ''), from, to, limits);
  return { stdout: text, ...result, ...cut };
}
