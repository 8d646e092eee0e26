import type { ThreadCall } from './blocked-call.js';

/**
 * What one thread is blocked on.
 * `terminal` is the terminal alone; `terminal-too` is the terminal among other things, or only for a moment;
 * `other-input` is a socket, a pipe or a set of them; `idle` is a lock, a child or a timer.
 */
export type ThreadWait = 'terminal' | 'terminal-too' | 'other-input' | 'idle' | 'running' | 'unknown';

/** A wait that gives up sooner than this is a program checking for keys between bouts of work. */
const SHORTEST_REAL_WAIT_MS = 1500;
/** It stands for none at all too, which a trace could not hold. */
const LONGEST_TIMER_MS = 60_000;
/** An event loop wakes itself through these. */
const OWN_WAKE_UP = /^anon_inode:\[(?:eventfd|signalfd|io_uring)\]$/;

/** Inside the sandbox the terminal is called /dev/console. */
export const isTerminal = (source: string | undefined, terminal: string): boolean =>
  source === terminal || source === '/dev/tty' || source === '/dev/console';

/** `terminal` is a path such as /dev/pts/3. */
export function threadWait(call: ThreadCall, terminal: string): ThreadWait {
  if (typeof call === 'string') return call;
  const { syscall, sources, timeoutMs } = call;
  if (syscall === 'socket') return 'other-input';
  if (sources.length === 0) return 'idle';
  const terminals = sources.filter((source) => isTerminal(source, terminal));
  if (terminals.length === 0) return 'other-input';
  // Whatever it holds, an epoll set belongs to an event loop.
  const alone =
    !syscall?.startsWith('epoll') &&
    timeoutMs >= SHORTEST_REAL_WAIT_MS &&
    terminals.length === sources.length;
  return alone ? 'terminal' : 'terminal-too';
}

/** `opened` is what each of the process's descriptors is open on. A pipe that stands twice in it is its own. */
export function onlyTerminalWakes(
  call: ThreadCall,
  terminal: string,
  opened: readonly (string | undefined)[],
): boolean {
  if (typeof call === 'string' || call.timeoutMs !== Infinity) return false;
  const isOwnPipe = (source: string): boolean =>
    source.startsWith('pipe:') && opened.indexOf(source) !== opened.lastIndexOf(source);
  return call.sources.every(
    (source) => isTerminal(source, terminal) || OWN_WAKE_UP.test(source) || isOwnPipe(source),
  );
}

/** From the calls of all of a process's threads. Nothing if it watches a socket or another terminal, as any relay does. */
export function soonestTimerOf(calls: ThreadCall[], terminal: string): number | undefined {
  const isFarEnd = (source: string): boolean =>
    /^socket:|^\/dev\//.test(source) && !isTerminal(source, terminal);
  const mayRelay = (call: ThreadCall): boolean =>
    typeof call !== 'string' && (call.syscall === 'socket' || call.sources.some(isFarEnd));
  const limitOf = (call: ThreadCall): number =>
    typeof call === 'string' || call.sources.includes('anon_inode:[timerfd]') ? 0 : call.timeoutMs;
  return calls.some(mayRelay) ? undefined : Math.min(...calls.map(limitOf), LONGEST_TIMER_MS);
}
