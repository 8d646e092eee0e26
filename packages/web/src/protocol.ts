/** What the page and its server say to each other. */
import type { ListedTerminal, Update } from '@shuck/core/internal';
import type { RecordedEvent, RecordingInfo } from '@shuck/core/sharing';

export type ViewerAction =
  | { type: 'keys' | 'password'; text: string }
  | { type: 'resize'; size: { rows: number; cols: number } }
  | { type: 'take-over' | 'hand-back' };

export type FromPage =
  /** The first message. The key is never in a URL that a server, proxy or other site could see. */
  | { type: 'hello'; key: string }
  /** Without an id, it only stops watching or replaying. */
  | { type: 'watch'; id?: string }
  | { type: 'act'; action: ViewerAction }
  | { type: 'close'; id: string }
  | { type: 'replay'; name: string }
  /** The page has dealt with a message that asked for this. */
  | { type: 'taken' };

export type ToPage = { wantsReceipt?: boolean } & (
  | { type: 'welcome'; scope: 'all' | 'one' }
  | { type: 'refused'; takesToken: boolean; hasNoToken: boolean }
  | { type: 'list'; terminals: ListedTerminal[]; recordings?: RecordingInfo[] }
  | { type: 'update'; id: string; update: Update }
  /** The watch is over. */
  | { type: 'gone'; id: string }
  | { type: 'events'; name: string; events: RecordedEvent[]; isLast: boolean }
  | { type: 'problem'; message: string }
);
