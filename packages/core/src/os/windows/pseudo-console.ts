/**
 * node-pty's pseudo console, without its wrapper. That one takes a second to report an exit, and kills by process ids
 * that it has listed earlier. The calls are made on a thread, since closing and resizing wait for the console.
 */
import { createRequire } from 'node:module';
import { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { type MessagePort, Worker } from 'node:worker_threads';
import type { Size } from '../../types.js';

interface Binding {
  startProcess(
    file: string,
    cols: number,
    rows: number,
    debug: boolean,
    pipeName: string,
    inheritsCursor: boolean,
    isBundled: boolean,
  ): { pty: number; input: number; output: number };
  connect(pty: number, line: string, cwd: string, env: string[], isBundled: boolean): { pid: number };
  resize(pty: number, cols: number, rows: number, isBundled: boolean): void;
  kill(pty: number, isBundled: boolean): void;
}

/** It is sent as its source text. `connect` also takes a function to call at the exit.
 * A console may use its pipes as soon as it runs, so they are opened at once, however busy the main thread is. */
function serve(path: string, port: MessagePort, require: NodeJS.Require): void {
  const [binding, { openSync }] = [require(path), require('node:fs')];
  port.on('message', ([id, name, ...args]) => {
    const onExit = name === 'connect' ? [(): void => port.postMessage({ exitOf: args[0] })] : [];
    try {
      const result = binding[name](...args, ...onExit);
      const pipes = result?.conin && {
        output: openSync(result.conout, 'r'),
        input: openSync(result.conin, 'w'),
      };
      port.postMessage({ id, result: { ...result, ...pipes } });
    } catch (error) {
      port.postMessage({ id, failure: String(error) });
    }
  });
}

let worker: Worker | undefined;
let lastId = 0;
/** By a call's id. */
const waiting = new Map<number, (result?: unknown, failure?: string) => void>();
/** By a console's id, what is told when its first process has ended. */
const exits = new Map<number, () => void>();

function startWorker(): Worker {
  const folder = dirname(createRequire(import.meta.url).resolve('node-pty/package.json'));
  const source = `const threads = require('node:worker_threads'); (${serve})(threads.workerData, threads.parentPort, require)`;
  const workerData = join(folder, `prebuilds/win32-${process.arch}/conpty.node`);
  const started = new Worker(source, { eval: true, execArgv: [], workerData, trackUnmanagedFds: false });
  started.on('message', ({ id, result, failure, exitOf }) => {
    waiting.get(id)?.(result, failure);
    waiting.delete(id);
    exits.get(exitOf)?.();
    exits.delete(exitOf);
    if (waiting.size === 0) started.unref();
  });
  started.on('error', (error) => {
    worker = undefined;
    for (const settle of waiting.values()) settle(undefined, String(error));
    for (const onExit of exits.values()) onExit();
    waiting.clear();
    exits.clear();
  });
  return started;
}

function call<Name extends keyof Binding>(
  name: Name,
  ...args: Parameters<Binding[Name]>
): Promise<ReturnType<Binding[Name]>> {
  return new Promise((resolve, reject) => {
    worker ??= startWorker();
    // A closing console takes its pipes with it, and then nothing else keeps this process alive for the answer.
    worker.ref();
    waiting.set(++lastId, (result, failure) =>
      failure ? reject(new Error(failure)) : resolve(result as never),
    );
    worker.postMessage([lastId, name, ...args]);
  });
}

/** node-pty brings Microsoft's newer console, which passes text on as it was printed. The system's own repaints it. */
let mayUseBundled = true;

export class PseudoConsole {
  private constructor(
    private readonly id: number,
    readonly isBundled: boolean,
    readonly input: Socket,
    readonly output: Socket,
  ) {}

  static async open(size: Size): Promise<PseudoConsole> {
    const [isBundled, name] = [mayUseBundled, `shuck-${crypto.randomUUID()}`];
    const opening = call(
      'startProcess',
      process.execPath,
      size.cols,
      size.rows,
      false,
      name,
      false,
      isBundled,
    );
    const opened = await opening.catch((error) => (isBundled ? undefined : Promise.reject(error)));
    if (!opened) {
      mayUseBundled = false;
      return PseudoConsole.open(size);
    }
    const input = new Socket({ fd: opened.input, readable: false }).on('error', () => {});
    const output = new Socket({ fd: opened.output, writable: false }).on('error', () => {});
    return new PseudoConsole(opened.pty, isBundled, input.unref(), output);
  }

  /** Gives the process's id. */
  async run(line: string, env: Record<string, string>, onExit: () => void): Promise<number> {
    const pairs = Object.entries(env).map((pair) => pair.join('='));
    exits.set(this.id, onExit);
    // It must not hold a folder that someone wants to delete.
    return (await call('connect', this.id, line, dirname(process.execPath), pairs, this.isBundled)).pid;
  }

  resize({ cols, rows }: Size): void {
    call('resize', this.id, cols, rows, this.isBundled).catch(() => {});
  }

  /** node-pty can do this only while the first process lives. It ends all that still use the console. */
  async close(): Promise<void> {
    await call('kill', this.id, this.isBundled).catch(() => {});
    this.input.destroy();
    this.output.destroy();
  }
}
