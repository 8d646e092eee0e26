import { ShuckError } from '../errors.js';
import type { Input, RunOptions, RunResult } from '../types.js';

export type StartOptions = Omit<RunOptions, 'keepOpen' | 'sessionId' | 'list' | 'outputFile'>;
export type SendOptions = Omit<StartOptions, 'cwd' | 'env' | 'name' | 'shell'>;

/** A program that stays open. Each call returns what is new, once the program is ready again. */
export interface TerminalHandle extends AsyncDisposable {
  /** The result of starting it: its greeting, and what it waits for. */
  readonly started: RunResult;
  send(input: Input, options?: Omit<SendOptions, 'input'>): Promise<RunResult>;
  keys(keys: readonly string[], options?: Omit<SendOptions, 'keys'>): Promise<RunResult>;
  /** Types nothing of its own: for output since the last call, `waitFor`, `answers` or a new size. */
  read(options?: SendOptions): Promise<RunResult>;
  /** Leaves a prompt with end-of-file, and ends anything else. Once it has ended, gives its last result. */
  close(options?: SendOptions): Promise<RunResult>;
}

type Run = (command: string, args: readonly string[], options: RunOptions) => Promise<RunResult>;

export async function openTerminal(
  run: Run,
  command: string,
  args: readonly string[],
  options: StartOptions,
): Promise<TerminalHandle> {
  const started = await run(command, args, { ...options, keepOpen: true });
  const { sessionId } = started;
  const { timeoutMs, maxOutputBytes, view, onOutput } = options;
  let last = started;
  let closing: Promise<RunResult> | undefined;

  async function call(more: RunOptions): Promise<RunResult> {
    if (!last.sessionId) {
      throw new ShuckError(
        'NO_SESSION',
        `${command} has ended (exit code ${last.exitCode}). Call start again`,
      );
    }
    last = await run(command, [], { timeoutMs, maxOutputBytes, view, onOutput, ...more, sessionId });
    return last;
  }

  function close(more: SendOptions = {}): Promise<RunResult> {
    closing ??= call({ ...more, keepOpen: false }).catch((error) => {
      if (error instanceof ShuckError && error.code === 'NO_SESSION')
        return last.sessionId ? { stdout: '', exitCode: null, durationMs: 0, timedOut: false } : last;
      closing = undefined;
      throw error;
    });
    return closing;
  }

  return {
    started,
    send: (input, more) => call({ ...more, input }),
    keys: (keys, more) => call({ ...more, keys }),
    read: (more) => call({ ...more }),
    close,
    [Symbol.asyncDispose]: async () => void (await close()),
  };
}
