/** Runs each trial as a command of its own, so that a freeze is a failed check and not the doctor's end. */
import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { causeOf, SECRET_PREFIX, variableOf } from '@shuck/core/internal';
import { START_COST } from '@shuck/core/sharing';
import { FLAGS } from '../flags.js';
import { OWN_SCRIPT } from '../own-program.js';
import { type Step, TRIAL_SECRET, TRIALS, type Trial } from './trials.js';

export interface Check {
  name: string;
  ok: boolean;
  problem?: string;
  cure?: string;
}

type Failure = Pick<Check, 'problem' | 'cure'>;

const LIMIT_MS = 12_000 * START_COST;
/** It ends a trial that goes wrong while there is still time for its result. */
const CALL_TIMEOUT_SECS = 8 * START_COST;
const MAX_PROBLEM = 400;
/** A longer one would leave a socket in it no room. */
const LONGEST_TEMPORARY_FOLDER = 56;

const CURES = {
  report: 'Report this as a bug, with this output.',
  slow: 'If the machine is very busy, try again. Otherwise report this as a bug, with this output.',
  broken: 'Check that node starts by itself, with NODE_OPTIONS unset. Then install shuck again.',
};

/** The user's own settings and secrets have no part in a trial. */
function environmentIn(home: string): NodeJS.ProcessEnv {
  const settings = [...Object.keys(FLAGS), 'token'].map(variableOf);
  const kept = Object.entries(process.env).filter(
    ([name]) => !settings.includes(name) && !name.startsWith(SECRET_PREFIX),
  );
  const own = { SHUCK_HOME: home, TMPDIR: home, TEMP: home, SHUCK_TIMEOUT: String(CALL_TIMEOUT_SECS) };
  return { ...Object.fromEntries(kept), ...own, ...TRIAL_SECRET };
}

function failureOf(stdout: string, stderr: string, { expected }: Step): Failure | undefined {
  let result: Record<string, unknown>;
  try {
    result = JSON.parse(stdout);
  } catch {
    // shuck's own errors end in their cure.
    const [, own] = /^shuck: (.*)/m.exec(stderr) ?? [];
    const [, problem = own, cure] = /^(.*)\. ([A-Z].*)$/.exec(own ?? '') ?? [];
    const crash = /^\w*Error\b.*/m.exec(stderr)?.[0] ?? (stderr.trim() || 'It gave no result');
    return { problem: `${problem ?? crash}.`, cure: cure ? `${cure}.` : CURES.broken };
  }
  const wrong = Object.keys(expected).find((field) => !isDeepStrictEqual(result[field], expected[field]));
  if (wrong === undefined) return undefined;
  const [got, wanted] = [result[wrong] ?? null, expected[wrong]].map((value) => JSON.stringify(value));
  return result.timed_out
    ? { problem: 'The call timed out.', cure: CURES.slow }
    : { problem: `${wrong} was ${got}, and not ${wanted}.`, cure: CURES.report };
}

function runStep(step: Step, home: string, signal: AbortSignal): Promise<Failure | undefined> {
  const frozen = { problem: `It did not return within ${LIMIT_MS / 1000} seconds.`, cure: CURES.slow };
  if (signal.aborted) return Promise.resolve(frozen);
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [OWN_SCRIPT, '--json', ...step.args],
      { cwd: home, env: environmentIn(home) },
      (_error, stdout, stderr) => resolve(child.killed ? frozen : failureOf(stdout, stderr, step)),
    );
    child.stdin?.on('error', () => {}).end();
    // A frozen process takes no other signal.
    signal.addEventListener('abort', () => child.kill('SIGKILL'));
  });
}

async function runTrial({ name, steps }: Trial, home: string, signal: AbortSignal): Promise<Check> {
  for (const step of steps) {
    const failure = await runStep(step, home, signal);
    if (failure) return { name, ok: false, ...failure, problem: failure.problem?.slice(0, MAX_PROBLEM) };
  }
  return { name, ok: true };
}

/** Its terminals' programs end with it. One that is only starting will find its folder gone, and leave. */
function killHostIn(home: string): void {
  try {
    const pid = Number(readFileSync(join(home, 'run/host.lock'), 'utf8'));
    if (pid > 0) process.kill(pid, 'SIGKILL');
  } catch {
    // None has started.
  }
}

/** They run side by side, in a folder that is removed afterwards. */
export async function runTrials(interrupted: AbortSignal): Promise<Check[]> {
  const parent = tmpdir().length > LONGEST_TEMPORARY_FOLDER && existsSync('/tmp') ? '/tmp' : tmpdir();
  let home: string;
  try {
    home = mkdtempSync(join(parent, 'shuck-doctor-'));
  } catch (error) {
    const problem = `No folder can be made in ${JSON.stringify(parent)} (${causeOf(error)}).`;
    return [{ name: 'a temporary folder', ok: false, problem, cure: 'Set TMPDIR to a folder of your own.' }];
  }
  const deadline = AbortSignal.timeout(LIMIT_MS);
  try {
    return await Promise.all(
      TRIALS.map((trial) => runTrial(trial, home, AbortSignal.any([interrupted, deadline]))),
    );
  } finally {
    killHostIn(home);
    // On Windows, a killed program holds its folder for a moment.
    await rm(home, { recursive: true, force: true, maxRetries: 15 });
  }
}
