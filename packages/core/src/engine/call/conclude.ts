import { constants } from 'node:os';
import { ShuckError } from '../../errors.js';
import { type Notice, notice } from '../../notices.js';
import { type Exit, exitCodeOf } from '../../os/device.js';
import type { Waiting } from '../../types.js';
import { asks } from '../detect/asking.js';
import { dialogMenu } from '../detect/dialog-menu.js';
import { isAtPrompt, isBetweenStatements, type Situation } from '../detect/situation.js';
import type { Terminal } from '../terminal/terminal.js';
import type { Transcript } from '../transcript/transcript.js';
import { type CallContext, type CallResult, type Outcome, present, situationIn } from './call.js';

type Status = Pick<
  CallResult,
  | 'exitCode'
  | 'signal'
  | 'waiting'
  | 'lastExitCode'
  | 'where'
  | 'waitsAt'
  | 'highlighted'
  | 'farEnd'
  | 'isKept'
  | 'wasLeft'
  | 'doubt'
>;

export function statusOf(exit: Exit): Status {
  const { signal } = exit;
  const exitCode = exitCodeOf(exit);
  if (!signal) return { exitCode };
  const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
  return { exitCode, signal: name ?? `SIG${signal}` };
}

function describe(
  situation: Situation,
  { selection, isInTransaction }: Terminal,
  staysOpen: boolean,
): Waiting {
  switch (situation.kind) {
    case 'filter':
      return { kind: 'prompt', prompt: '' };
    case 'command':
      return { kind: isInTransaction ? 'continuation' : 'prompt', prompt: situation.prompt };
    case 'menu':
      // Yes or No in a row takes a line of input, as any question does.
      return situation.sideways
        ? { kind: 'question', prompt: `${situation.question} (${situation.prompt})` }
        : { kind: 'screen', prompt: situation.prompt };
    case 'screen':
      return { kind: 'screen', prompt: selection.read().prompt };
    case 'question':
      return situation.isIdle && staysOpen
        ? { kind: 'prompt', prompt: '' }
        : { kind: 'question', prompt: situation.prompt };
    default:
      return { kind: situation.kind, prompt: situation.prompt };
  }
}

/** A situation as the caller is told it. */
export function waitingIn(situation: Situation, terminal: Terminal, staysOpen = true): Waiting {
  const { kind, prompt } = describe(situation, terminal, staysOpen);
  return { kind, prompt: terminal.hide(prompt) };
}

function detailsOf(
  situation: Situation,
  { screen, selection, isInTransaction, line }: Terminal,
): Pick<Status, 'waitsAt' | 'highlighted'> {
  if (
    isAtPrompt(situation) &&
    isBetweenStatements(situation) &&
    (isInTransaction || situation.kind === 'continuation')
  )
    return { waitsAt: 'transaction' };
  if (situation.kind === 'menu') return { waitsAt: 'menu' };
  if (situation.kind === 'question' && line.isUnenteredIn(situation.prompt)) return { waitsAt: 'line' };
  if (situation.kind !== 'screen') return {};
  const highlighted = selection.read().highlighted;
  const isMenu = dialogMenu(screen.styledRows(), screen.cursor().row) !== undefined;
  return {
    ...(isMenu && { waitsAt: 'menu' }),
    ...(situation.pane && { waitsAt: 'pane' }),
    ...(situation.readsNoKeys && { waitsAt: 'display' }),
    ...(highlighted.length > 0 && { highlighted }),
  };
}

function handOnText(transcript: Transcript, situation: Situation): void {
  if (isAtPrompt(situation)) transcript.restAt(situation);
  else if (situation.kind === 'screen') transcript.flushScreen();
  else transcript.flush(situation.kind === 'menu' ? situation.top : undefined);
  transcript.settle(true);
}

function concludeWaiting(context: CallContext, situation: Situation): Status {
  const { terminal, transcript, keepOpen, holdsOutput } = context;
  const waiting = waitingIn(situation, terminal, keepOpen);
  if (!holdsOutput || isAtPrompt(situation)) handOnText(transcript, situation);
  const { hasHadCommand, status } = terminal.reader;
  const lastExitCode =
    situation.kind === 'command' && situation.isMarked && hasHadCommand ? status : undefined;
  return {
    exitCode: null,
    waiting,
    ...detailsOf(situation, terminal),
    ...(lastExitCode !== undefined && { lastExitCode }),
  };
}

function concludeExited({ terminal, transcript }: CallContext, exit: Exit): Status {
  const status = statusOf(exit);
  transcript.flush();
  transcript.settle(status.exitCode !== 0);
  // Most shells leave with the status of their last command at end-of-file. fish and tcsh leave with 0.
  const wasLeft = status.exitCode === 0 && terminal.turns.latest.sent === 'end-of-file';
  return wasLeft ? { exitCode: terminal.layers.launchStatus ?? 0 } : status;
}

async function concludeBusy(
  { terminal, transcript, keepOpen }: CallContext,
  isStopped: boolean,
): Promise<Status> {
  // What a program says as it is ended is kept, but a full-screen one would wipe its screen.
  if (!keepOpen && isStopped && !terminal.screen.display.alternate) await terminal.end();
  transcript.flush();
  transcript.settle(true);
  return { exitCode: null };
}

async function concludeUser(context: CallContext): Promise<Status> {
  const { terminal, transcript } = context;
  await terminal.monitor.current();
  const situation = terminal.monitor.confirmed;
  if (!situation) transcript.flush();
  const prompt = situation ? concludeWaiting(context, situation).waiting?.prompt : undefined;
  return { exitCode: null, waiting: { kind: 'user', prompt: prompt ?? '' } };
}

function doubtIn(
  outcome: Outcome,
  { declaredPrompt, screen, reader, farSide, turns, line }: Terminal,
): Status['doubt'] {
  const situation = situationIn(outcome);
  if (screen.display.alternate) return undefined;
  if (situation?.kind === 'question')
    return !declaredPrompt &&
      situation.prompt &&
      !situation.takesOneKey &&
      !line.isUnenteredIn(situation.prompt) &&
      !asks(situation.prompt.replace(/\S*>$/, ''))
      ? 'prompt'
      : undefined;
  if (outcome.type !== 'timeout' || situation || !farSide.isRelayed || reader.hooks) return undefined;
  if (screen.view().line.trim()) return declaredPrompt ? undefined : 'prompt';
  return reader.prompt === undefined && turns.latest.sent === 'nothing' && farSide.isConsole
    ? 'asleep'
    : undefined;
}

/** Brings the transcript up to date and, unless the terminal stays open or has to, ends the program. */
export async function conclude(asked: CallContext, outcome: Outcome): Promise<Status> {
  if (outcome.type === 'exited') return concludeExited(asked, outcome.exit);
  if (outcome.type === 'user') return concludeUser(asked);
  const { terminal, transcript } = asked;
  const situation = situationIn(outcome);
  const isKept = !asked.keepOpen && terminal.farSide.mustStayOpenAt(situation) && asked.keep?.();
  const wasLeft = !asked.keepOpen && terminal.farSide.isLeftByClosingAt(situation);
  const doubt = doubtIn(outcome, terminal);
  const context = isKept ? { ...asked, keepOpen: true } : asked;
  if (outcome.type === 'timeout' && !context.keepOpen) asked.policy?.history.noteTimeout();
  const status = situation
    ? concludeWaiting(context, situation)
    : await concludeBusy(context, outcome.type === 'timeout' || outcome.type === 'cut');
  const { where } = terminal.layers.place;
  if (!context.keepOpen) {
    transcript.seal();
    await terminal.end();
  }
  const { end: farEnd } = terminal.farSide;
  return { ...status, ...present({ where, farEnd, isKept, wasLeft, doubt }) };
}

export function noticeOfEnding({ isKept, farEnd }: Status): Notice | undefined {
  return isKept ? notice('keptOpen') : farEnd && notice('connectionClosed', farEnd);
}

export const endedDuringCall = ({ fault }: Terminal): ShuckError =>
  new ShuckError(
    'NO_SESSION',
    fault
      ? `shuck has ended this terminal, because of a fault of its own (${fault}). The program may have run in part`
      : 'The terminal was closed during this call, by a person or another caller',
  );

/** What the result's fields do not say of an outcome. */
export function noticeOf(outcome: Outcome): Notice | undefined {
  if (outcome.type === 'cut') return notice('shuttingDown');
  if (outcome.type === 'enough' && outcome.stopped) return notice('stoppedByTerminal', outcome.stopped);
  if (outcome.type === 'timeout' && outcome.situation) return notice('noConditionHeld');
  return outcome.type === 'waiting' && 'mayBeAtWork' in outcome.situation ? notice('mayBeAtWork') : undefined;
}
