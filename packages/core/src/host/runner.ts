import { type Answer, exchange } from '../call/exchange.js';
import { type Call, checkCall } from '../call/options.js';
import { MAX_TIMER_MS, systemClock } from '../clock.js';
import { ShuckError } from '../errors.js';
import { planLaunch } from '../launch/launch.js';
import { allowlistWarnings, checkEnv, checkLimits } from '../launch/policy.js';
import { isInteractiveShell } from '../launch/shells.js';
import type { OpenDevice } from '../os/device.js';
import { Pty } from '../os/pty.js';
import { OutputFiles } from '../output/output-file.js';
import { Transcript } from '../output/transcript.js';
import { DEFAULT_SIZE } from '../screen/page.js';
import { Terminal as LiveTerminal } from '../terminal/terminal.js';
import type { Instruments } from '../trace/debugging.js';
import type { Limits, RunOptions, RunResult } from '../types.js';
import { openTerminal, type StartOptions, type Terminal } from './handle.js';
import { closeSession, Registry, type Session } from './registry.js';
import { Slots } from './slots.js';

/** `run` and `start` under an operator's limits, with open terminals of their own. */
export interface Runner {
  run(command: string, args?: readonly string[], options?: RunOptions): Promise<RunResult>;
  start(command: string, args?: readonly string[], options?: StartOptions): Promise<Terminal>;
  /**
   * Takes no more calls, gives running ones `graceMs` to finish, then ends every program and removes the
   * output files.
   */
  close(graceMs?: number): Promise<void>;
  readonly limits: Readonly<Limits>;
  /** What the operator should know about these limits. */
  readonly warnings: readonly string[];
}

const closedError = (): ShuckError =>
  new ShuckError(
    'LIMIT_REACHED',
    'shuck is shutting down, and has ended or refused this call. Try again later',
  );

export const createRunner = (limits: Limits = {}): Runner => createInstrumentedRunner(limits, {});

export function createInstrumentedRunner(
  given: Limits,
  { onStep, wrapDevice, onTerminal }: Instruments,
): Runner {
  checkLimits(given);
  const limits = structuredClone(given);
  const { maxRunning = 64, maxQueued = 256, maxTimeoutMs = Infinity } = limits;
  const slots = new Slots(maxRunning, maxQueued, `The limit of ${maxRunning} running programs is reached`);
  const sessions = new Registry(limits);
  const files = new OutputFiles();
  const calls = new Map<AbortController, Promise<unknown>>();
  let closed = false;

  function talk(id: string, call: Call): Promise<Answer> {
    return sessions.use(id, call, async (session, giveWay) => {
      const keepOpen = call.keepOpen ?? true;
      const setting = { ...session, keepOpen, isFirst: !call.sessionId, giveWay, onStep };
      const answer = await exchange(setting, call).catch(async (error) => {
        if (session.terminal.wasEnded) await sessions.remove(id);
        throw error;
      });
      if (keepOpen && answer.exitCode === null) return { ...answer, sessionId: id };
      await sessions.remove(id);
      return answer;
    });
  }

  async function begin(call: Call): Promise<Answer> {
    const launch = await planLaunch(call, limits);
    call.signal?.throwIfAborted();
    const size = { rows: call.rows ?? DEFAULT_SIZE.rows, cols: call.cols ?? DEFAULT_SIZE.cols };
    const open = (): Session => {
      const openPty: OpenDevice = (events) => new Pty(launch, size, events);
      const terminal = new LiveTerminal(
        wrapDevice?.(openPty) ?? openPty,
        { size, args: call.args },
        systemClock,
      );
      onTerminal?.(terminal);
      return {
        terminal,
        isShell: isInteractiveShell({ file: call.command, args: call.args }),
        transcript: new Transcript(terminal, files),
      };
    };
    if (call.keepOpen) {
      const id = sessions.add(call, open);
      // Nobody would learn the id of a terminal whose first call failed.
      return talk(id, call).catch((error) => sessions.remove(id).then(() => Promise.reject(error)));
    }
    const session = open();
    return exchange({ ...session, keepOpen: false, isFirst: true, onStep }, call).finally(() =>
      closeSession(session),
    );
  }

  async function run(
    command: string,
    args: readonly string[] = [],
    options: RunOptions = {},
  ): Promise<RunResult> {
    const startedAt = performance.now();
    const asked = checkCall(command, args, options);
    checkEnv(Object.keys(asked.env ?? {}), limits);
    asked.signal?.throwIfAborted();
    if (closed) throw closedError();
    const controller = new AbortController();
    const abort = (): void => controller.abort(asked.signal?.reason);
    const call = { ...asked, timeoutMs: Math.min(asked.timeoutMs, maxTimeoutMs), signal: controller.signal };
    asked.signal?.addEventListener('abort', abort);
    try {
      const running = call.sessionId ? talk(call.sessionId, call) : slots.use(call, () => begin(call));
      calls.set(controller, running);
      const { stdout, exitCode, ...rest } = await running;
      const wasCapped = rest.timedOut && asked.timeoutMs > maxTimeoutMs;
      const durationMs = Math.round(performance.now() - startedAt);
      return { stdout, exitCode, durationMs, ...rest, ...(wasCapped && { timeoutCapMs: maxTimeoutMs }) };
    } finally {
      calls.delete(controller);
      asked.signal?.removeEventListener('abort', abort);
    }
  }

  async function close(graceMs = 0): Promise<void> {
    closed = true;
    const timer = setTimeout(
      () => {
        for (const controller of calls.keys()) controller.abort(closedError());
      },
      Math.min(graceMs, MAX_TIMER_MS),
    );
    await Promise.allSettled(calls.values());
    clearTimeout(timer);
    await sessions.removeAll();
    files.removeAll();
  }

  return {
    run,
    start: (command, args = [], options = {}) => openTerminal(run, command, args, options),
    close,
    limits,
    warnings: allowlistWarnings(limits),
  };
}
