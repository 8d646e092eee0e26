import type { Exit } from '../pty/pty.js';
import type { Situation } from '../waiting/situation.js';

/** Why a call returns. `enough`: the awaited text came, or a busy terminal is being closed. */
export type Outcome =
  | { type: 'exited'; exit: Exit }
  | { type: 'waiting'; situation: Situation }
  | { type: 'timeout' }
  | { type: 'enough' };
