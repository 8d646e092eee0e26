import type { ViewerAction } from './protocol.js';

/** Takes from a page's message only what an action has, and only in the right types. */
export function parseAction(given: unknown): ViewerAction {
  const { type, text, size } = Object(given);
  if ((type === 'keys' || type === 'password') && typeof text === 'string') return { type, text };
  if (type === 'resize') return { type, size: { rows: Number(size?.rows), cols: Number(size?.cols) } };
  if (type === 'take-over' || type === 'hand-back') return { type };
  throw new Error('The page sent something that this server does not know. Reload it');
}
