import type { SignIn } from '../src/protocol.js';
import { byId, element, showText, toast } from './dom.js';
import { timeOf } from './format.js';
import type { ServerSocket } from './server-socket.js';

/** The connectors that have signed in, each with a way to end that. */
export class SignInsView {
  constructor(private readonly socket: ServerSocket) {
    byId('sign-ins-refresh').onclick = () => this.load();
  }

  async load(ended?: SignIn): Promise<void> {
    const found = await this.socket.query('signIns', { id: ended?.id }).catch((error: Error) => error);
    if (found instanceof Error) return showText('sign-ins-note', `${found.message}.`);
    byId('sign-in-list').replaceChildren(...found.map((signIn) => this.itemOf(signIn)));
    showText('sign-ins-note', found.length === 0 ? 'No connector is signed in.' : undefined);
    if (ended) toast(`The sign-in of ${ended.name} has been ended`);
  }

  private itemOf(signIn: SignIn): HTMLElement {
    const { name, address, since, renewedAt } = signIn;
    const about = [address, since && `Signed in ${timeOf(since)}`, `renewed ${timeOf(renewedAt)}`];
    const end = Object.assign(element('button', '', 'End'), {
      type: 'button',
      ariaLabel: `End the sign-in of ${name}`,
    });
    // The next row moves under the pointer.
    end.onclick = ({ detail }) => detail > 1 || this.load(signIn);
    return element(
      'li',
      'record',
      element('bdi', '', name),
      end,
      element('span', 'quiet', about.filter(Boolean).join(' · ')),
    );
  }
}
