/** Types a person's whole secret, at a password prompt or at any other question or box. */
import { sleep } from '../clock.js';
import type { Question, Situation } from '../detect/situation.js';
import { ENTER_AFTER_TEXT_MS, LOOK_MS, TERMINAL_MS } from '../detect/timings.js';
import type { Terminal } from '../terminal/terminal.js';
import type { StandingQuestion } from './standing-question.js';

const LONGEST_CODE = 12;

function asPassword({ screen }: Terminal): Question {
  const prompt = screen.view().line.trim();
  return { kind: 'password', prompt, question: prompt };
}

export function sendPassword(terminal: Terminal, text: string): void {
  terminal.send({ type: 'reply', text, to: asPassword(terminal) }, 'person');
  void terminal.settleInputSoon();
}

/** A field for a code may set its characters apart, or in two groups. */
function hideSpacedForms({ redactor }: Terminal, code: string): void {
  if (code.length > LONGEST_CODE) return;
  const half = Math.floor(code.length / 2);
  for (const gap of [' ', '-']) {
    redactor.add([...code].join(gap));
    redactor.add(code.slice(0, half) + gap + code.slice(half));
  }
}

async function nextWait({ monitor, clock }: Terminal): Promise<Situation | undefined> {
  for (const deadline = clock.now() + TERMINAL_MS.askingAgain; ; await sleep(clock, LOOK_MS.slowest)) {
    const state = await monitor.current();
    if (state.type === 'waiting') return state.situation;
    if (state.type === 'exited' || clock.now() > deadline) return undefined;
  }
}

const questionIn = (situation: Situation | undefined): string | undefined =>
  situation && 'question' in situation ? situation.question : undefined;

/**
 * Says whether its Enter was typed. A field of a fixed length needs none, and one too many would answer the next question.
 * So it follows only once the program is found to wait at the same field.
 */
export async function sendToField(terminal: Terminal, text: string, at: StandingQuestion): Promise<boolean> {
  const { screen, monitor, clock } = terminal;
  hideSpacedForms(terminal, text);
  if (terminal.modes.canonical) {
    sendPassword(terminal, text);
    return true;
  }
  const before = { situation: monitor.confirmed, line: screen.view().line.trim(), place: at.place };
  terminal.send({ type: 'key', key: { bytes: text, isText: true }, at: asPassword(terminal) }, 'person');
  await sleep(clock, ENTER_AFTER_TEXT_MS);
  const situation = await nextWait(terminal);
  const isOnSameLine = before.line !== '' && screen.view().line.trim().startsWith(before.line);
  const isSame =
    before.situation?.kind === 'screen'
      ? at.place === before.place
      : isOnSameLine || (questionIn(situation) ?? '') === questionIn(before.situation);
  if (!situation || !isSame) return false;
  terminal.send({ type: 'key', key: { bytes: '\r', isText: false } }, 'person');
  return true;
}
