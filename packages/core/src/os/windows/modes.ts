import type { Modes } from '../device.js';

export const PROCESSED_INPUT = 1;
export const LINE_INPUT = 2;
export const ECHO_INPUT = 4;

/** That of a new console. */
export const FIRST_MODE: number = PROCESSED_INPUT | LINE_INPUT | ECHO_INPUT;

/** The C runtime clears every flag for the time that it waits for a single key, as at `pause` or a password. */
export const isSingleKeyRead = (mode: number): boolean => mode === 0;

export const modesOf = (mode: number): Modes => ({
  canonical: Boolean(mode & LINE_INPUT),
  echo: Boolean(mode & LINE_INPUT && mode & ECHO_INPUT),
  signals: Boolean(mode & PROCESSED_INPUT),
  mapsReturn: Boolean(mode & LINE_INPUT),
});
