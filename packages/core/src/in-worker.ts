import { Worker } from 'node:worker_threads';

const MAX_AT_ONCE = 2;
const HEAP_MB = 512;

let running = 0;
const queue = new Set<() => void>();

/** `work` is sent as its source text, so it can use nothing but its two parameters. */
type Work<In, Out> = (input: In, require: NodeJS.Require) => Out | Promise<Out>;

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
 * Runs work that may take long on a thread of its own, where it can be stopped and stalls nobody. It gives nothing
 * if the work fails, is cancelled or is not done in time. Its wait for a free thread counts towards that time.
 */
export async function inWorker<In, Out>(
  work: Work<In, Out>,
  input: In,
  { limitMs, signal }: { limitMs: number; signal?: AbortSignal },
): Promise<Out | undefined> {
  let worker: Worker | undefined;
  let settle: (output?: Out) => void;
  const giveUp = (): void => settle();
  const proceed = (): void => {
    queue.delete(proceed);
    try {
      worker = start(work, input).once('message', settle).on('error', giveUp);
      running++;
    } catch {
      giveUp();
    }
  };
  const timer = setTimeout(giveUp, limitMs);
  signal?.addEventListener('abort', giveUp);
  const output = await new Promise<Out | undefined>((resolve) => {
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
  return output;
}
