import { MAX_TIMER_MS } from '../clock.js';
import { ShuckError } from '../errors.js';
import type { Limits } from '../types.js';
import { type Check, check, checkFields, flag, integer, isRecord, isText, texts, word } from './checks.js';

const count = (least: number): Check => integer(least, Number.MAX_SAFE_INTEGER);

const RULES: Record<keyof Limits, Check> = {
  allowCommands: texts,
  allowEnv: texts,
  maxTimeoutMs: integer(1, Number.MAX_SAFE_INTEGER),
  maxRunning: count(1),
  maxQueued: count(0),
  maxSessions: count(0),
  idleTimeoutMs: integer(1, MAX_TIMER_MS),
  hideSessionIds: flag,
  secrets: check('an object of strings', (value) => isRecord(value) && Object.values(value).every(isText)),
  secretsDir: word,
  secretsFor: check(
    'an object of arrays of names',
    (value) => isRecord(value) && !Object.values(value).some(texts),
  ),
  policy: word,
  recordDir: word,
  remoteHooks: flag,
  sandbox: flag,
  sandboxWrite: texts,
  sandboxHide: texts,
  sandboxNet: flag,
};

export function checkLimits(limits: Limits): void {
  checkFields(limits, RULES);
  const { sandbox, sandboxWrite = [], sandboxHide = [], sandboxNet } = limits;
  if (!sandbox && (sandboxNet || sandboxWrite.length + sandboxHide.length > 0))
    throw new ShuckError(
      'INVALID_OPTION',
      'A setting of the sandbox is given, but the sandbox is off, so nothing would be confined. Turn it on',
    );
}
