import { Worker } from 'node:worker_threads';

const MAX_AT_ONCE = 2;
const HEAP_MB = 512;

let running = 0;
const queue: (() => void)[] = [];

/** `work` is sent as its source text, so it can use nothing but its two parameters. */
type Work<In, Out> = (input: In, require: NodeJS.Require) => Out | Promise<Out>;

function start<In, Out>(work: Work<In, Out>, input: In, limitMs: number): Promise<Out | 'too-slow'> {
  const source = `const { workerData, parentPort } = require('node:worker_threads');
    Promise.resolve((${work})(workerData, require)).then((output) => parentPort.postMessage(output));`;
  const worker = new Worker(source, {
    eval: true,
    execArgv: [],
    workerData: input,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  let timer: NodeJS.Timeout;
  return new Promise<Out | 'too-slow'>((resolve, reject) => {
    timer = setTimeout(resolve, limitMs, 'too-slow');
    worker.once('message', resolve).once('error', reject);
  }).finally(() => {
    clearTimeout(timer);
    void worker.terminate();
  });
}

/** Runs work that may take long on a thread of its own, where it can be stopped and stalls nobody. */
export async function inWorker<In, Out>(
  work: Work<In, Out>,
  input: In,
  limitMs: number,
): Promise<Out | 'too-slow'> {
  if (running < MAX_AT_ONCE) running++;
  else await new Promise<void>((proceed) => queue.push(proceed));
  try {
    return await start(work, input, limitMs);
  } finally {
    const next = queue.shift();
    if (next) next();
    else running--;
  }
}
