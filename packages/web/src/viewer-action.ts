import type { FromPage, ViewerAction } from './protocol.js';

const unknown = (): Error => new Error('The page sent something that this server does not know. Reload it');

export function parseMessage(text: string): FromPage {
  const message = JSON.parse(text);
  if (typeof message?.type !== 'string') throw unknown();
  return message;
}

/** Takes from a page's message only what an action has, and only in the right types. */
export function parseAction(given: unknown): ViewerAction {
  const { type, text, size } = Object(given);
  if ((type === 'keys' || type === 'password') && typeof text === 'string') return { type, text };
  if (type === 'resize') return { type, size: { rows: Number(size?.rows), cols: Number(size?.cols) } };
  if (type === 'take-over' || type === 'hand-back') return { type };
  throw unknown();
}
