/** What a shell says of itself with OSC 133. */
export type Mark = { type: 'prompt' | 'ready' | 'command' } | { type: 'status'; code: number };

/** Printed by a wrapper to say that the program's own output starts here. */
export const START_MARK = '\x1b]777;shuck-start\x07';

const MARK = /^\x1b\]133;([A-D])(?:;([^\x07]*))?\x07?$/;

export function readMark(sequence: string): Mark | undefined {
  const [, letter, details = ''] = MARK.exec(sequence) ?? [];
  if (letter === 'B') return { type: 'ready' };
  if (letter === 'C') return { type: 'command' };
  // A second prompt, or one at the right side, starts no new command.
  if (letter === 'A') return /\bk=[scr]/.test(details) ? undefined : { type: 'prompt' };
  return letter && /^\d/.test(details) ? { type: 'status', code: Number.parseInt(details, 10) } : undefined;
}
