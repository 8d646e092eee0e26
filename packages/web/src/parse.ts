/** Takes from a page's message only what it should have, and only in the right types. */
import type { ScrollbackQuery } from '@shuck/core/internal';
import type { FromPage, ViewerAction } from './protocol.js';

const MAX_SEARCH = 500;

export const unknownMessage = (): Error =>
  new Error('The page sent something that this server does not know. Reload it');

const numberIn = (given: unknown): number | undefined => (given === undefined ? undefined : Number(given));

export function parseMessage(text: string): FromPage {
  const message = JSON.parse(text);
  if (typeof message?.type !== 'string') throw unknownMessage();
  return message;
}

export function parseAction(given: unknown): ViewerAction & { whileInControl?: boolean } {
  const { type, text, size, question } = Object(given);
  if (type === 'keys' && typeof text === 'string') return { type, text };
  if (type === 'password' && typeof text === 'string') return { type, text, question: numberIn(question) };
  if (type === 'resize')
    return { type, size: { rows: Number(size?.rows), cols: Number(size?.cols) }, whileInControl: true };
  if (type === 'take-over' || type === 'hand-back') return { type };
  throw unknownMessage();
}

export function parseScrollbackQuery(given: unknown): ScrollbackQuery {
  const { stamp = '', from, before, search = '', lastHit } = Object(given);
  if (String(search).length > MAX_SEARCH) throw new Error(`A search has at most ${MAX_SEARCH} characters`);
  return {
    stamp: String(stamp),
    from: numberIn(from),
    before: numberIn(before),
    search: String(search),
    lastHit: numberIn(lastHit),
  };
}
