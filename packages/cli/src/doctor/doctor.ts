import { existsSync, mkdtempSync, rmdirSync } from 'node:fs';
import { release, type } from 'node:os';
import { dirname, join } from 'node:path';
import { ShuckError } from '@shuck/core';
import { causeOf, messageOf, RUN_OPTIONS } from '@shuck/core/internal';
import { homePath, policySources, probeName, readPolicies, socketFolder, visible } from '@shuck/core/sharing';
import manifest from '../../package.json' with { type: 'json' };
import type { Given } from '../flags.js';
import { runnerFor } from '../limits.js';
import { stdout } from '../own-streams.js';
import { VOCABULARY } from '../report.js';
import { exitOn, onTermination } from '../termination.js';
import { readOptions } from '../values.js';
import { type Check, runTrials } from './run-trials.js';

/** From the deepest up. */
const missingFolders = (path: string): string[] =>
  existsSync(path) ? [] : [path, ...missingFolders(dirname(path))];

/** shuck's own errors end in their cure. */
function failed(name: string, message: string): Check {
  const [, problem = `${message}.`, cure = 'Mend that'] = /^(.*\.) (.*)$/s.exec(message) ?? [];
  return { name, ok: false, problem, cure: `${cure}.` };
}

/** The trials run without them, so they would pass where every call is refused. */
async function checkSettings(): Promise<Check> {
  const name = 'the settings and the policy can be read';
  try {
    readOptions(RUN_OPTIONS, {}, { SHUCK_TIMEOUT: process.env.SHUCK_TIMEOUT });
    const { limits } = await runnerFor({});
    readPolicies(policySources(true, limits.policy));
    return { name, ok: true };
  } catch (error) {
    return failed(name, messageOf(error, VOCABULARY));
  }
}

function checkHome(): Check {
  const name = 'SHUCK_HOME can be written';
  const missing = missingFolders(join(homePath(), 'run'));
  try {
    for (const folder of [socketFolder(true), homePath()]) rmdirSync(mkdtempSync(join(folder, 'doctor-')));
    return { name, ok: true };
  } catch (error) {
    const cause = `${JSON.stringify(homePath())} cannot be written (${causeOf(error)}). Set SHUCK_HOME to a folder of your own`;
    return failed(name, error instanceof ShuckError ? error.message : cause);
  } finally {
    for (const folder of missing.filter(existsSync)) rmdirSync(folder);
  }
}

function lineOf({ name, ok, problem, cure }: Check): string {
  return ok ? `ok      ${name}\n` : visible(`FAILED  ${name}: ${problem}\n        ${cure}\n`);
}

/** Tries shuck on this machine. */
export async function doctor(given: Given): Promise<number> {
  const interrupted = new AbortController();
  onTermination((signal) => interrupted.abort(signal));
  const checks = [...(await runTrials(interrupted.signal)), checkHome(), await checkSettings()];
  if (interrupted.signal.aborted) exitOn(interrupted.signal.reason);
  const ok = checks.every((check) => check.ok);
  const { node, uv } = process.versions;
  const versions = {
    shuck: manifest.version,
    node,
    libuv: uv,
    system: `${type()} ${release()} ${process.arch}`,
  };
  const probe = probeName();
  const heading = `shuck ${versions.shuck}, Node ${node}, libuv ${uv}, ${versions.system}, the ${probe} probe\n`;
  stdout.write(
    given.json
      ? `${JSON.stringify({ ok, versions, probe, checks })}\n`
      : heading + checks.map(lineOf).join(''),
  );
  return ok ? 0 : 1;
}
