import { Worker } from 'node:worker_threads';
import { causeOf } from './errors.js';

const MAX_AT_ONCE = 2;
const HEAP_MB = 512;

let running = 0;
const queue = new Set<() => void>();

/** `work` is sent as its source text, so it can use nothing but its two parameters. */
type Work<In, Out> = (input: In, require: NodeJS.Require) => Out | Promise<Out>;

export type Done<Out> = { output: Out } | { failure: string };

export const TOO_MUCH = 'it took too long or too much memory';

function whyFailed(error: unknown): string {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (code === 'ERR_WORKER_OUT_OF_MEMORY') return TOO_MUCH;
  // Node cannot start a thread without one.
  return syscall === 'uv_cwd'
    ? "shuck's own working folder has been deleted, so start it again in one that exists"
    : causeOf(error);
}

function start<In, Out>(work: Work<In, Out>, input: In): Worker {
  const source = `const { workerData, parentPort } = require('node:worker_threads');
    Promise.resolve((${work})(workerData, require)).then((output) => parentPort.postMessage(output));`;
  return new Worker(source, {
    eval: true,
    execArgv: [],
    workerData: input,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
}

/**
 * Runs work that may take long on a thread of its own, where it can be stopped and stalls nobody. It gives the
 * reason if the work fails, is cancelled or is not done in time. Its wait for a free thread counts towards that time.
 */
export async function inWorker<In, Out>(
  work: Work<In, Out>,
  input: In,
  { limitMs, signal }: { limitMs: number; signal?: AbortSignal },
): Promise<Done<Out>> {
  let worker: Worker | undefined;
  let settle: (done: Done<Out>) => void;
  const giveUp = (): void => settle({ failure: TOO_MUCH });
  const fail = (error: unknown): void => settle({ failure: whyFailed(error) });
  const proceed = (): void => {
    queue.delete(proceed);
    try {
      worker = start(work, input)
        .once('message', (output) => settle({ output }))
        .on('error', fail);
      running++;
    } catch (error) {
      fail(error);
    }
  };
  const timer = setTimeout(giveUp, limitMs);
  signal?.addEventListener('abort', giveUp);
  const done = await new Promise<Done<Out>>((resolve) => {
    settle = resolve;
    if (running < MAX_AT_ONCE) proceed();
    else queue.add(proceed);
  });
  clearTimeout(timer);
  signal?.removeEventListener('abort', giveUp);
  queue.delete(proceed);
  if (worker) running--;
  void worker?.terminate();
  if (running < MAX_AT_ONCE) [...queue][0]?.();
  return done;
}
