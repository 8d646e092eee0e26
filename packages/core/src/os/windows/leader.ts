/**
 * The first process in each pseudo console. Only one that runs in a console can see its modes and its input, so this
 * starts the program, holds its job, and is the probe.
 */
import { connect } from 'node:net';
import { fileURLToPath } from 'node:url';
import { Console } from './console.js';
import { Job } from './job.js';
import { othersAmong } from './processes.js';
import {
  type Ended,
  LEADER_ROLE,
  type Leader,
  linesFrom,
  type Request,
  SYNC_MARK,
  send,
} from './protocol.js';

/** Whichever file a bundler has put it in. */
export const LEADER_FILE: string = fileURLToPath(import.meta.url);

/** shuck cannot end while one of its leaders runs, and it may be ending before it has heard of this one. */
const START_LIMIT_MS = 20_000;
/** Other requests must not wait long for a filter's data. */
const FEEDING_MS = 30;

function leaderOf(console: Console, onEnded: (ended: Ended) => void): Leader {
  const unstarted = setTimeout(() => process.exit(1), START_LIMIT_MS);
  const job = new Job();
  let isEnding = false;
  return {
    start(launch) {
      clearTimeout(unstarted);
      try {
        void job.start(launch, console.standardHandles).then((code) => {
          if (!isEnding) job.release();
          onEnded({ code, isHeld: !isEnding && othersAmong(console.pids()).length > 0 });
        });
        console.ignoreInterrupts();
        return null;
      } catch (error) {
        return (error as Error).message;
      }
    },
    type: (keys) => console.type(keys).then(() => console.state()),
    async feed(lines) {
      const until = performance.now() + FEEDING_MS;
      for (const [count, line] of lines.entries()) {
        if (performance.now() > until || !(await console.isRead())) return count;
        await console.feed(line);
      }
      return lines.length;
    },
    interrupt: () => console.interrupt(),
    isRead: () => console.isRead(),
    state: () => console.state(),
    discardInput: () => console.discardInput(),
    async look() {
      const [before, pids] = [console.state(), console.pids()];
      const wasRead = await console.isRead();
      const state = console.state();
      // Otherwise the reader may be one that has come or gone since.
      const isRead = wasRead && state.mode === before.mode && `${console.pids()}` === `${pids}`;
      return { ...state, isRead, processes: othersAmong(pids) };
    },
    sync(number) {
      console.mark(`${SYNC_MARK} ${number}`);
      return true;
    },
    jobs: () => othersAmong(job.pids()),
    async end() {
      isEnding = true;
      await job.end();
    },
  };
}

function main(pipe: string, token: string): void {
  // Ctrl+Break is meant for the program, as Ctrl+C is.
  process.on('SIGBREAK', () => {});
  const console = new Console();
  // Only a console that has gone has no modes at its start.
  if (!console.state().mode) return;
  // An exit would wait for the thread that waits for the program.
  const socket = connect(pipe).on('close', () => process.kill(process.pid));
  const leader = leaderOf(console, (ended) => send(socket, { ended }));
  let served: Promise<unknown> = Promise.resolve();
  send(socket, { token });
  linesFrom(socket).on('line', (line: string) => {
    const [name, argument] = JSON.parse(line) as Request;
    served = served.then(async () => send(socket, { answer: await leader[name](argument as never) }));
  });
}

if (process.argv[2] === LEADER_ROLE && process.argv[1] === LEADER_FILE)
  main(process.env.SHUCK_PIPE ?? '', process.env.SHUCK_PIPE_TOKEN ?? '');
