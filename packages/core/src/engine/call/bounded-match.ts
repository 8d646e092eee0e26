/** A caller's pattern may take for ever, and every terminal shares this thread. */
import { createContext, Script } from 'node:vm';
import { type Done, inWorker } from '../../in-worker.js';

const HERE_MS = 15;
const IN_WORKER_MS = 2000;
const MAX_REMEMBERED = 32;
const MAX_MATCHED = 500;

interface Job {
  pattern: RegExp;
  text: string;
}

const firstMatch = ({ pattern, text }: Job): string | undefined => pattern.exec(text)?.[0];

/** A wait on many terminals has one pattern, which must not be tried here for each. */
let costly: string[] = [];
let sandbox: { script: Script; context: Record<string, unknown> } | undefined;

function matchHere(job: Job): Done<string | undefined> | undefined {
  const { source } = job.pattern;
  if (costly.includes(source)) return undefined;
  sandbox ??= { script: new Script('work()'), context: createContext({}) };
  sandbox.context.work = () => firstMatch(job);
  try {
    return { output: sandbox.script.runInContext(sandbox.context, { timeout: HERE_MS }) };
  } catch {
    costly = [...costly.slice(-MAX_REMEMBERED), source];
    return undefined;
  } finally {
    sandbox.context.work = undefined;
  }
}

/** Tries a pattern here, where that is quick. Once it has not been, it runs on a thread that can be stopped. */
export async function boundedMatch(
  pattern: RegExp,
  text: string,
  signal?: AbortSignal,
): Promise<Done<string | undefined>> {
  const job = { pattern, text };
  const done = matchHere(job) ?? (await inWorker(firstMatch, job, { limitMs: IN_WORKER_MS, signal }));
  return 'output' in done ? { output: done.output?.slice(0, MAX_MATCHED) } : done;
}
