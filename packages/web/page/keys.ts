import { type FromPage, LINK_KEY, type ToPage, type Welcome } from '../src/protocol.js';
import { inAddress, replaceAddress } from './address.js';
import type { NoticeName } from './notices.js';

/** The key that opens every terminal, and that of the latest link. They are kept for a reload, in this tab alone. */
export class Keys {
  /** What the person has just given, until the server has said what it opens. */
  private offered: 'token' | 'link' | 'cut link' | undefined;

  hello(): FromPage {
    return {
      type: 'hello',
      key: sessionStorage.getItem('key') ?? '',
      link: sessionStorage.getItem('link') ?? '',
    };
  }

  offerToken(token: string): void {
    sessionStorage.setItem('key', token.trim());
    this.offered = 'token';
  }

  /** Says whether the address had a key. It is taken out, so that it is in no history or screenshot. */
  takeFromAddress(): boolean {
    const given = inAddress('key');
    if (given === undefined) return false;
    // A link that stood in a sentence may have a bracket or a full stop after it.
    const [link] = LINK_KEY.exec(given.trim()) ?? [];
    replaceAddress('');
    if (link) sessionStorage.setItem('link', link);
    this.offered = link ? 'link' : 'cut link';
    return true;
  }

  /** Gives the terminal that a new link has opened, or why what was offered is of no use. */
  noteWelcome({ scope, linked, unchecked }: Welcome): { opened?: string; problem?: string } {
    const { offered } = this;
    this.offered = undefined;
    if (linked === 'all') sessionStorage.setItem('key', sessionStorage.getItem('link') ?? '');
    // One who is signed in has the terminal of every link in their list.
    sessionStorage.removeItem(scope === 'one' ? 'key' : 'link');
    if (offered === 'cut link') return { problem: 'That link is cut off. Copy the whole of it' };
    if (offered === 'token') return scope === 'one' ? { problem: 'That is not the token' } : {};
    if (offered && !linked)
      return {
        problem: unchecked
          ? `That link cannot be checked now. ${unchecked}`
          : 'The terminal of that link is not open',
      };
    return offered && typeof linked === 'object' ? { opened: linked.id } : {};
  }

  /** A link's key is kept, so that a reload tries it again. */
  noteRefusal({ takesToken, hasNoToken, isOtherUser }: ToPage & { type: 'refused' }): NoticeName {
    const { offered } = this;
    this.offered = undefined;
    const hadKey = sessionStorage.getItem('key') !== null;
    sessionStorage.removeItem('key');
    if (isOtherUser) return 'otherUser';
    if (offered === 'cut link') return 'cutLink';
    if (offered === 'token') return 'wrongToken';
    if (sessionStorage.getItem('link')) return 'deadLink';
    if (takesToken) return 'login';
    if (hasNoToken) return 'noToken';
    return hadKey ? 'oldPage' : 'noKey';
  }
}
