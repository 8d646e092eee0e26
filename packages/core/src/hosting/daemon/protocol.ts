/** How a host is spoken to from another process: lines of JSON, over anything that delivers them in order. */
import type { ShuckErrorCode } from '../../errors.js';
import type { Problem } from '../../refusals.js';

/** Raise it with any change that a host or a caller of another version would misread. */
export const PROTOCOL = 4;
/** How much of a stream may be on its way before its sender has to wait. */
export const WINDOW = 256 * 1024;

export type Message =
  | { type: 'call'; id: number; protocol: number; method: string; params: unknown }
  | { type: 'event'; id: number; name: string; data: unknown; size: number }
  | { type: 'taken'; id: number; size: number }
  | { type: 'input'; id: number; base64?: string }
  | { type: 'cancel'; id: number }
  | { type: 'result'; id: number; value: unknown }
  | { type: 'error'; id: number; code?: ShuckErrorCode; message: string; problem?: Problem }
  /** A caller that has heard nothing for a while asks for a sign of life, and gets the same back. */
  | { type: 'ping' }
  /** The host is leaving, and has started none of the calls that it has not answered. */
  | { type: 'bye' };

export type Send = (text: string) => void;

export const encode = (message: Message): string => `${JSON.stringify(message)}\n`;

/** Gives a function that takes text in pieces, and calls back with each whole message. */
export function decoder(onMessage: (message: Message) => void): (piece: string) => void {
  let unfinished = '';
  return (piece) => {
    const lines = piece.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) onMessage(JSON.parse(line));
  };
}

/** The callbacks of a call that cross the connection as events. */
export const CALLBACKS = ['onOutput', 'onPreamble', 'onProgress'] as const;
