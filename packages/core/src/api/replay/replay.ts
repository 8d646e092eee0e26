/** Runs a script in a new terminal, and compares what happens with what is written. */
import { causeIn, NearTarget, openToRead } from '../../engine/copy/near-file.js';
import { quote, ShuckError } from '../../errors.js';
import { RUN_OPTIONS } from '../../options/call-options.js';
import { onOrOff } from '../../options/kinds.js';
import { checkFields } from '../../options/option.js';
import { matches, matchesLine, partsOf, startsWith, withPlainDots } from '../../script/match.js';
import { linesOf, parseScript, type Written } from '../../script/parse.js';
import { type Ending, spell, spellEnding } from '../../script/steps.js';
import { secretsAmong } from '../../storage/evident-secrets.js';
import type { ReplayOptions, ReplayResult } from '../../types.js';
import type { InternalRunner } from '../runner.js';
import { type Played, Player, Stuck } from './player.js';
import { checkStep } from './step-options.js';

const MAX_SCRIPT_BYTES = 32 * 1024 * 1024;
const { cwd, timeoutMs, signal, onProgress } = RUN_OPTIONS;
const OPTIONS = { cwd, timeoutMs, signal, update: { kind: onOrOff, about: '' }, onNotice: onProgress };

type Difference = NonNullable<ReplayResult['difference']>;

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

const resultText = (output: string[], ending: Ending): string =>
  output.map((line) => `${line && '  '}${line}\n`).join('') + spellEnding(ending);

function hasOutput({ ending }: Written, { expected, output, isOpen }: Played): boolean {
  return ending.isRunning ? startsWith(expected, output) : isOpen || matches(expected, output);
}

/** A program that has ended well need not be said to. One that was left running may have ended since. */
function hasEnding({ ending }: Written, { ending: { status, exit, isUnfinished } }: Played): boolean {
  if (ending.isRunning) return true;
  const hasExit = ending.exit === exit || (ending.exit ?? 0) === exit;
  return (
    (ending.status || undefined) === status && hasExit && (!isUnfinished || ending.isUnfinished === true)
  );
}

/** A line that still holds keeps its wildcards. */
function keepingWildcards(old: string[], output: string[]): string[] {
  const patterns = old.filter((line) => partsOf(line).length > 1 && line.trim() !== '...');
  return output.map((line) => patterns.find((one) => matchesLine(one, line)) ?? withPlainDots(line));
}

function differenceIn(step: Written, played: Played): Difference {
  const { output, resultLines, ending, number } = step;
  const isOfOutput = !hasOutput(step, played);
  const first = output.findIndex((line, at) => !matchesLine(line, played.output[at] ?? '\0'));
  const line = isOfOutput ? resultLines[first] : resultLines[output.length];
  return {
    line: line ?? number,
    message: `The ${isOfOutput ? 'output' : 'status'} of ${quote(spell(step).trim())} differs`,
    expected: resultText(played.expected, ending),
    actual: resultText(played.output.map(withPlainDots), played.ending),
  };
}

/** Comments stay, and so do the steps whose results still hold, with their wildcards. */
function rewritten(script: string, changed: Map<Written, string>): string {
  const lines: string[][] = linesOf(script).map((line) => [line]);
  for (const [{ resultLines, lastLine }, text] of changed) {
    for (const number of resultLines) lines[number - 1] = [];
    lines[lastLine - 1] = [...(lines[lastLine - 1] ?? []), ...text.split('\n').slice(0, -1)];
  }
  return (
    (script.startsWith('\ufeff') ? '\ufeff' : '') + lines.flat().join(/\r\n?|\n/.exec(script)?.[0] ?? '\n')
  );
}

/** The new results of the steps that differ. */
class Changes {
  readonly texts = new Map<Written, string>();
  /** Those whose output is compared together with a later step's. */
  private open: Written[] = [];

  note(step: Written, played: Played): void {
    const isSame = hasOutput(step, played);
    if (!isSame) for (const earlier of this.open) this.texts.set(earlier, resultText([], earlier.ending));
    const output = isSame ? step.output : keepingWildcards(step.output, played.output);
    if (!isSame || !hasEnding(step, played)) this.texts.set(step, resultText(output, played.ending));
    this.open = played.isOpen ? [...this.open, step] : [];
  }
}

const stuckAt = (step: Written, { message }: Stuck, output: string[]): Difference => ({
  line: step.number,
  message: `${quote(spell(step).trim())} has failed. ${message}`,
  expected: resultText(step.output, step.ending),
  actual: resultText(output.map(withPlainDots), {}),
});

async function playAll(steps: Written[], player: Player, changes?: Changes): Promise<Difference | undefined> {
  for (const [index, step] of steps.entries()) {
    const played = await player
      .play(step, steps[index + 1])
      .catch((error) => (error instanceof Stuck ? error : Promise.reject(error)));
    if (played instanceof Stuck) return stuckAt(step, played, player.unread);
    if (changes) changes.note(step, played);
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
