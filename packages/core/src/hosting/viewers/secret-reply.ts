/** Types a person's whole secret, at a password prompt or at any other question or box. */
import { sleep } from '../../clock.js';
import type { Question } from '../../engine/detect/situation.js';
import { ENTER_AFTER_TEXT_MS, TERMINAL_MS } from '../../engine/detect/timings.js';
import type { Terminal } from '../../engine/terminal/terminal.js';
import type { StandingQuestion } from './standing-question.js';

const CODE = /^[\dA-Z]{4,12}$/;
/** So much of its line stays while a field is filled. A hint at its end may go. */
const LABEL_LENGTH = 5;

function asPassword({ screen }: Terminal): Question {
  const prompt = screen.view().line.trim();
  return { kind: 'password', prompt, question: prompt };
}

export function sendPassword(terminal: Terminal, text: string): void {
  hideSpacedForms(terminal, text);
  terminal.send({ type: 'reply', text, to: asPassword(terminal) }, 'person');
  void terminal.settleInputSoon();
}

/** A field for a code may set its characters apart, or in two groups. */
function hideSpacedForms({ secrets: { redactor } }: Terminal, code: string): void {
  if (!CODE.test(code)) return;
  const half = Math.floor(code.length / 2);
  for (const gap of [' ', '-']) {
    redactor.add([...code].join(gap));
    redactor.add(code.slice(0, half) + gap + code.slice(half));
  }
}

export async function comesToWait({ monitor, clock }: Terminal, withinMs: number): Promise<boolean> {
  for (const deadline = clock.now() + withinMs; ; await sleep(clock, monitor.backOffMs)) {
    const { type } = await monitor.current();
    if (type !== 'running' || clock.now() > deadline) return type === 'waiting';
  }
}

/**
 * Says whether its Enter was typed. A field of a fixed length needs none, and one too many would answer the next question.
 * So it follows only once the program is found to wait at the same field.
 */
export async function sendToField(terminal: Terminal, text: string, at: StandingQuestion): Promise<boolean> {
  const { screen, clock } = terminal;
  if (terminal.modes.canonical) {
    sendPassword(terminal, text);
    return true;
  }
  const label = (): string => (screen.display.alternate ? '' : screen.view().line.trim());
  const before = { label: label().slice(0, LABEL_LENGTH), place: at.place };
  hideSpacedForms(terminal, text);
  terminal.send({ type: 'key', key: { bytes: text, isText: true }, at: asPassword(terminal) }, 'person');
  await sleep(clock, ENTER_AFTER_TEXT_MS);
  if (
    !(await comesToWait(terminal, TERMINAL_MS.askingAgain)) ||
    at.place !== before.place ||
    !label().startsWith(before.label)
  )
    return false;
  terminal.send({ type: 'key', key: { bytes: '\r', isText: false } }, 'person');
  return true;
}
