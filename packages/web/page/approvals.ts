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

  draw(approvals: Approval[]): void {
    const ids = approvals.map(({ id }) => id);
    const cards = this.elements.draw(
      approvals,
      ({ id }) => id,
      (approval) => this.cardOf(approval),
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

  private cardOf({ id, text, reason, place, terminal, reader }: Approval): HTMLElement {
    const what = reader
      ? `enter this at ${reader}${terminal ? `, in the terminal ${terminal}` : ''}`
      : 'run this';
    const button = (label: string, isApproved: boolean): HTMLElement =>
      Object.assign(element('button', isApproved ? 'primary' : '', label), {
        type: 'button',
        onclick: () =>
          this.socket.query('answer', { id, isApproved }).then(toast, ({ message }) => toast(message)),
      });
    return element(
      'li',
      'approval',
      element('p', '', element('strong', '', `An agent wants to ${what}:`)),
      element('pre', 'code', text),
      element('p', '', 'Place: ', element('code', '', place)),
      element('p', 'quiet', `It needs your approval, since ${reason}.`),
      element('div', 'actions apart', button('Decline', false), button('Approve', true)),
    );
  }
}
