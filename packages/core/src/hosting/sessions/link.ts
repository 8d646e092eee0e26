import { typesSomething } from '../../engine/call/call.js';
import type { ControlState } from '../../engine/terminal/control.js';
import { newLinkKey } from '../host/host.js';
import type { SessionRequest } from '../host/requests.js';

/** The link that opens one terminal, and no other, to a person. */
export class Link {
  /** Absent until the agent first asks for a person. */
  key: string | undefined;
  /** This caller's link went into a dialog, and nothing has said that it was shown. */
  private owedTo: string | undefined;

  /** Whether this call returns at once with the link. A client that fails at its dialog leaves its model without one. */
  isDue(
    { type, call, linkInDialog }: SessionRequest,
    isNewRequest: boolean,
    { holder, reason }: ControlState,
  ): boolean {
    const { caller } = call;
    if (isNewRequest) {
      this.key ??= newLinkKey();
      this.owedTo = linkInDialog === 'next' ? caller : undefined;
      return true;
    }
    if (this.owedTo !== caller) return false;
    this.owedTo = undefined;
    const wouldWait = reason !== undefined && holder === 'agent' && !typesSomething(call) && type !== 'close';
    return wouldWait && linkInDialog !== 'shown';
  }

  /** Compares in a time that does not depend on where the two differ. */
  isOpenedBy(given: string): boolean {
    const { key } = this;
    return (
      key?.length === given.length &&
      [...key].reduce((bits, _, at) => bits | (key.charCodeAt(at) ^ given.charCodeAt(at)), 0) === 0
    );
  }
}
