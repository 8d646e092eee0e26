/** Runs a script in a new terminal, and compares what happens with what is written. */

import { causeIn, NearTarget, openToRead } from '../../engine/copy/near-file.js';
import { quote, ShuckError } from '../../errors.js';
import { RUN_OPTIONS } from '../../options/call-options.js';
import { onOrOff } from '../../options/kinds.js';
import { checkFields } from '../../options/option.js';
import { parseScript, type Written } from '../../script/parse.js';
import { secretsAmong } from '../../storage/evident-secrets.js';
import type { ReplayOptions, ReplayResult } from '../../types.js';
import type { InternalRunner } from '../runner.js';
import { type Difference, differenceIn, hasEnding, hasOutput, stuckAt } from './compare.js';
import { Player, Stuck } from './player.js';
import { checkStep } from './step-options.js';
import { Changes, mayUpdate, rewritten } from './update.js';

const MAX_SCRIPT_BYTES = 32 * 1024 * 1024;
const { cwd, timeoutMs, signal, onProgress } = RUN_OPTIONS;
const OPTIONS = { cwd, timeoutMs, signal, update: { kind: onOrOff, about: '' }, onNotice: onProgress };

async function readScript(file: string): Promise<string> {
  try {
    const { handle, status } = await openToRead(file);
    const text =
      status.size > MAX_SCRIPT_BYTES
        ? Promise.reject(new Error('it is larger than 32 MiB'))
        : handle.readFile('utf8');
    return await text.finally(() => handle.close());
  } catch (error) {
    throw new ShuckError('INVALID_OPTION', `The script ${quote(file)} cannot be read: ${causeIn(error)}`);
  }
}

async function writeScript(file: string, text: string): Promise<void> {
  const target = await NearTarget.open(file, '', `.shuck-${crypto.randomUUID()}`);
  try {
    await target.copy.writeFile(text);
    const damage = await target.commit(0o644);
    if (damage) throw new Error(`The script ${quote(file)} may be damaged: ${damage}`);
  } finally {
    await target.close();
  }
}

async function playAll(steps: Written[], player: Player, changes?: Changes): Promise<Difference | undefined> {
  for (const [index, step] of steps.entries()) {
    const played = await player
      .play(step, steps[index + 1])
      .catch((error) => (error instanceof Stuck ? error : Promise.reject(error)));
    if (played instanceof Stuck) return stuckAt(step, played, player.unread);
    if (changes && mayUpdate(step, played, index === steps.length - 1)) changes.note(step, played);
    else if (!hasOutput(step, played) || !hasEnding(step, played)) return differenceIn(step, played);
  }
  return undefined;
}

export async function replayOn(
  runner: InternalRunner,
  file: string,
  options: ReplayOptions,
): Promise<ReplayResult> {
  checkFields(options, OPTIONS);
  const script = await readScript(file);
  const steps = parseScript(script);
  for (const step of steps) checkStep(step, runner.resolveSecrets);
  const taken = (steps[0]?.settings ?? []).flatMap(
    ({ verb, words: [name = ''] }) => (verb === 'env' && process.env[name]) || [],
  );
  const secrets = [...taken, ...secretsAmong(process.env)];
  const player = new Player(runner, {
    ...options,
    secrets,
    timeoutMs: options.timeoutMs ?? timeoutMs.default,
  });
  const changes = options.update ? new Changes() : undefined;
  const difference = await playAll(steps, player, changes).finally(() => player.close());
  if (difference) return { passed: false, difference };
  if (changes?.texts.size) await writeScript(file, rewritten(script, changes.texts));
  return { passed: true, ...(changes && { updated: changes.texts.size }) };
}
