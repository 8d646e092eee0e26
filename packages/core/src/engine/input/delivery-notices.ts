/** What the caller is told of a line that did not simply arrive. */
import { type Notice, notice } from '../../notices.js';
import type { Delivery, Loss } from '../echo/draft.js';
import type { Terminal } from '../terminal/terminal.js';

export const DOUBTS: Partial<Record<Delivery['type'], Notice>> = {
  unchecked: notice('lineUnchecked', 'got no echo'),
  outgrown: notice('lineUnchecked', 'is longer than the screen'),
};

export function aboutLoss({ type, isErased }: Loss, text: string, { screen, reader }: Terminal): Notice {
  if (type === 'echoed') return notice('secretEchoed');
  const takesTabs = screen.display.bracketedPaste && reader.hooks?.dialect !== 'fish';
  return notice(
    'lineNotEntered',
    type === 'lost' && text.includes('\t') && !takesTabs ? 'tab' : type,
    isErased,
  );
}
