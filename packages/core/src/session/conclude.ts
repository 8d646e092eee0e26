import { constants } from 'node:os';
import type { Exit } from '../pty/pty.js';
import type { RunResult, Waiting } from '../types.js';
import { screenPrompt } from '../waiting/screen-prompt.js';
import type { Situation } from '../waiting/situation.js';
import type { Outcome } from './outcome.js';
import type { Session } from './session.js';

function statusOf({ code, signal }: Exit): Pick<RunResult, 'exitCode' | 'signal'> {
  if (!signal) return { exitCode: code };
  const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
  return { exitCode: 128 + signal, signal: name ?? `SIG${signal}` };
}

function describe(situation: Situation, { transcript: { cleaner } }: Session): Waiting {
  switch (situation.kind) {
    case 'filter':
      return { kind: 'prompt', prompt: '' };
    case 'command':
      return { kind: 'prompt', prompt: situation.prompt };
    case 'menu':
      // Yes or No in a row takes a line of input, as any question does.
      return situation.sideways
        ? { kind: 'question', prompt: `${situation.question} (${situation.prompt})` }
        : { kind: 'screen', prompt: situation.prompt };
    case 'screen':
      return {
        kind: 'screen',
        prompt: screenPrompt(cleaner.styledRows(), cleaner.cursor(), cleaner.display.cursorHidden),
      };
    default:
      return { kind: situation.kind, prompt: situation.prompt };
  }
}

async function concludeWaiting(session: Session, situation: Situation, keepOpen: boolean): Promise<Waiting> {
  const { transcript, memory } = session;
  const { kind, prompt } = describe(situation, session);
  if (situation.kind === 'command' || situation.kind === 'continuation') {
    transcript.reachPrompt(situation);
    memory.pastGreeting = true;
  } else if (situation.kind === 'screen') transcript.flushScreen();
  else transcript.flush(situation.kind === 'menu' ? situation.top : undefined);
  transcript.part('failed');
  const waiting = { kind, prompt: transcript.secrets.hide(prompt) };
  session.atQuestion = 'question' in situation;
  if (keepOpen) return waiting;
  transcript.seal();
  await session.end();
  return waiting;
}

/** Brings the transcript up to date and, unless the terminal stays open, ends the program. */
export async function conclude(
  session: Session,
  outcome: Outcome,
  { keepOpen, leftProgram }: { keepOpen: boolean; leftProgram: boolean },
): Promise<Pick<RunResult, 'exitCode' | 'signal' | 'waiting'>> {
  const { transcript } = session;
  session.atQuestion = false;
  if (outcome.type === 'waiting') {
    return { exitCode: null, waiting: await concludeWaiting(session, outcome.situation, keepOpen) };
  }
  if (outcome.type === 'exited') {
    const status = statusOf(outcome.exit);
    transcript.flush();
    transcript.part(status.exitCode !== 0 ? 'failed' : leftProgram ? 'left' : 'went-on');
    return status;
  }
  // What a program says as it is ended is kept, but a full-screen one would wipe its screen.
  const keepsLastWords = !keepOpen && outcome.type === 'timeout' && !transcript.cleaner.display.alternate;
  if (keepsLastWords) await session.end();
  transcript.flush();
  transcript.part('failed');
  if (!keepOpen) {
    transcript.seal();
    await session.end();
  }
  return { exitCode: null };
}
