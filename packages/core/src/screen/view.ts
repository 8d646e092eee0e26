import { RUN_OPTIONS } from '../options/call-options.js';
import type { Size } from '../types.js';

export const DEFAULT_SIZE: Size = { rows: RUN_OPTIONS.rows.default, cols: RUN_OPTIONS.cols.default };

/** The text that a program can still change, split at the cursor's line. Wrapped rows are joined. */
export interface View {
  /** Whole lines, each with its newline. */
  above: string;
  line: string;
  /** The part of `line` up to the cursor, with any blanks that the cursor has skipped. */
  beforeCursor: string;
  /** Empty, or the cursor line's newline and the lines under it. */
  below: string;
}

export interface Cursor {
  row: number;
  col: number;
}

export interface ScreenEvents {
  /** Text that has left the screen, and so can no longer change. */
  onFinal(text: string): void;
  /** The screen's text has become final, and what follows stands on an empty screen. */
  onCleared(): void;
}

/** Neighbouring cells of one row that look alike. */
export interface Run {
  text: string;
  start: number;
  /** Equal for equal colours and attributes; empty for the terminal's default. */
  foreground: string;
  /** The colour behind the text, reverse video included; empty for the terminal's default. */
  background: string;
  dim: boolean;
  underlined: boolean;
}

export interface StyledRow {
  text: string;
  runs: Run[];
}

export const wholeText = (view: View): string => view.above + view.line + view.below;
