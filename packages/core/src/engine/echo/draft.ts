/** A line that has not been entered yet, and what can become of it. */

/** A terminal in line mode keeps 4,095 bytes of a line on Linux. macOS keeps fewer, but does not echo what it drops. */
const LINE_MODE_BYTES = 4095;

export interface Draft {
  text: string;
  /** The cursor's line before any of it was typed. */
  prompt: string;
  /** Its start, if that stands on the line already. */
  typed?: string;
  /** Its reader may have taken that start as its whole answer, and gone on without a word. */
  mayBeTaken?: boolean;
  /** The editor has indented the line, which brings its own indent. */
  isIndented?: boolean;
  /** It follows text that only the caller could type again. */
  joinsText?: boolean;
  /** The prompt may be a question for a password. */
  mayBeSecret?: boolean;
  /** It is typed a few characters at a time, and not read back. */
  isPassword?: boolean;
  /** It is the first character of a secret. */
  mustBeHidden?: boolean;
  /** To a shell, a question mark is a character like any other. */
  isAtShell?: boolean;
}

/**
 * - `unechoed`: its reader shows nothing that is typed.
 * - `unchecked`: one that should have shown it has not.
 * - `outgrown`: it is longer than the screen, and its editor has drawn its end in a way that cannot be read.
 */
export type Arrival = { type: 'whole' | 'unechoed' | 'unchecked' | 'outgrown'; wasRetried?: boolean };
export type Loss = {
  type: 'lost' | 'answered' | 'too-long' | 'broken-off' | 'reader-left' | 'echoed';
  isErased: boolean;
};
export type Delivery = Arrival | Loss | { type: 'taken' };

export const isLoss = (delivery: Delivery): delivery is Loss => 'isErased' in delivery;

export const isLong = ({ text }: Pick<Draft, 'text'>): boolean =>
  text.length * 3 > LINE_MODE_BYTES && Buffer.byteLength(text) > LINE_MODE_BYTES;
