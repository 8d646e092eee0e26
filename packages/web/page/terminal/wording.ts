/** What the page says about the terminal that is shown. */
import type { TypingStatus } from '@shuck/core/internal';
import type { Badge } from '../dom.js';
import { timeOf } from '../format.js';
import type { Row } from '../rows.js';

/** Nothing while it lives. `status` is given if this page saw the program end. */
export function endingOf(
  { state, exitCode, gone, stale }: Row,
  status: number | undefined,
): string | undefined {
  const code = status ?? exitCode;
  if (gone?.cause === 'closed') return 'This terminal has been closed.';
  if (code !== null) return `The program has ended, with status ${code}.`;
  if (gone?.cause === 'fault') return 'shuck has ended this terminal, because of a fault of its own.';
  if (gone?.cause === 'expired')
    return `This terminal was closed at ${timeOf(gone.at)}, since it had been idle for too long.`;
  if (state === 'exited') return 'This terminal has been closed.';
  return stale === 'lost'
    ? 'This terminal has gone with the host or the server that held it, and its status is not known.'
    : undefined;
}

export function controlOf(holder: string, { hasControl }: TypingStatus): Badge {
  if (hasControl) return { text: 'You have control', tone: 'good' };
  return holder === 'person'
    ? { text: 'Another viewer has control', tone: 'alert' }
    : { text: 'The agent has control' };
}

export function secrecyOf({ isSecret, halfPassword, hasControl, question }: TypingStatus): string {
  if (halfPassword === 'dropped')
    return 'The password has lost its prompt, and what you had typed of it was dropped. Press Enter to type again.';
  if (halfPassword === 'refused')
    return 'The program that asked for the password has ended, and a second try would reach the shell. To type a command, first press Enter in the terminal.';
  if (halfPassword) return 'Your typing is kept secret. It goes to the program when you press Enter.';
  if (isSecret) return 'Your typing is kept secret here.';
  const isBox = question?.prompt === '';
  const seen = `The agent can read what you type${isBox ? ', unless it shows as stars' : ''}.`;
  return hasControl ? seen : `Typing takes control. ${seen}`;
}

export const secrecyToneOf = ({ isSecret, halfPassword = 'held' }: TypingStatus): string =>
  halfPassword === 'held' ? (isSecret && 'good') || '' : 'bad';
