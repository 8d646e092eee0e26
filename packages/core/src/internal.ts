/** What shuck's own packages share. It is no part of the released interface, and may change at any time. */
export { type NextCall, noteFor, type Occasion, type Voice } from './advice.js';
export { snakeCase, withToolNames } from './field-names.js';
export { createInstrumentedRunner } from './host/runner.js';
export type { Instruments } from './trace/debugging.js';

export const loadDebugging = (): Promise<typeof import('./trace/debugging.js')> =>
  import('./trace/debugging.js');
