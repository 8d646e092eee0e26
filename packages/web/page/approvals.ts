import type { Approval } from '../src/protocol.js';
import { element, KeyedElements, setChildren, toast } from './dom.js';
import type { ServerSocket } from './server-socket.js';

/** A card that has just come, or moved, may be under a click that was meant for another. */
const ENABLE_AFTER_MS = 700;

/** The commands that wait for the owner, each with its whole text above its buttons. */
export class ApprovalCards {
  private readonly elements = new KeyedElements();
  private shown: string[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly list: HTMLElement,
    private readonly socket: ServerSocket,
  ) {}

  /** Those that are `unused` have been approved, and can still be taken back. */
  draw(waiting: Approval[], unused: Approval[]): void {
    const all = [...waiting, ...unused];
    const keyOf = (approval: Approval): string => `${approval.id} ${unused.includes(approval)}`;
    const ids = all.map(keyOf);
    const cards = this.elements.draw(all, keyOf, (approval) =>
      this.cardOf(approval, unused.includes(approval)),
    );
    setChildren(this.list, cards);
    const moved = cards.filter((_, at) => ids[at] !== this.shown[at]);
    this.shown = ids;
    if (moved.length === 0) return;
    for (const card of moved) for (const button of card.querySelectorAll('button')) button.disabled = true;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      for (const button of this.list.querySelectorAll('button')) button.disabled = false;
    }, ENABLE_AFTER_MS);
  }

  private cardOf(
    { id, text, reason, place, terminal, reader, withInput = '', client }: Approval,
    isGiven: boolean,
  ): HTMLElement {
    const { socket } = this;
    const what = reader
      ? `enter this at ${reader}${terminal ? `, in the terminal ${terminal}` : ''}`
      : `run this${withInput}`;
    const button = (label: string, ask: () => Promise<string>, look = ''): HTMLElement =>
      Object.assign(element('button', look, label), {
        type: 'button',
        onclick: () => ask().then(toast, ({ message }) => toast(message)),
      });
    const buttons = isGiven
      ? [button('Take back', () => socket.query('takeBack', { id }))]
      : [
          button('Decline', () => socket.query('answer', { id, isApproved: false })),
          button('Approve', () => socket.query('answer', { id, isApproved: true }), 'primary'),
        ];
    return element(
      'li',
      'approval',
      element(
        'p',
        '',
        element('strong', '', `${isGiven ? 'You have let an agent' : 'An agent wants to'} ${what}:`),
      ),
      element('pre', 'code', text),
      element('p', '', 'Place: ', element('code', '', place), client ? ` · Connector: ${client}` : ''),
      element('p', 'quiet', isGiven ? 'It has not run yet.' : `It needs your approval, since ${reason}.`),
      element('div', 'actions apart', ...buttons),
    );
  }
}
