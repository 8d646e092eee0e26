import type { Observation } from '../detect/situation.js';

/** No editor has a key among these. */
const PLAIN = /^[ ->@-~]*$/;

/**
 * Nothing lies between shuck and an editor that is blocked on this very terminal. So one that has echoed a line whole
 * takes any plain line that is no longer, and the second round trip can be spared.
 */
export class ProvenEditor {
  private proven = { reader: 0, length: 0 };

  takes(text: string, seen: Observation): boolean {
    const { reader, length } = this.proven;
    // It may switch the echo off.
    if (text.includes('stty')) this.proven = { reader: 0, length: 0 };
    return isDirect(seen) && seen.evidence.reader === reader && text.length <= length && PLAIN.test(text);
  }

  /** For a line that has been read back at the first try. */
  note(text: string, seen: Observation): void {
    const { reader = 0 } = seen.evidence;
    const earlier = reader === this.proven.reader ? this.proven.length : 0;
    if (isDirect(seen) && !text.includes('stty'))
      this.proven = { reader, length: Math.max(earlier, text.length) };
  }
}

/** A program that only passes keys on, as to a serial port, switches the signals off too. */
const isDirect = ({ evidence, modes }: Observation): boolean =>
  evidence.state === 'reading' && !evidence.inferred && !evidence.relay && modes.signals && !modes.mapsReturn;
