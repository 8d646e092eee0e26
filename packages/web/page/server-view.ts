import type { Recordings } from '@shuck/core/sharing';
import type { Approval, ToPage, Welcome } from '../src/protocol.js';
import type { NoticeName } from './notices.js';
import { Rows } from './rows.js';

/** All that the page knows of its server. Only the server's messages, and their absence, change it. */
export class ServerView {
  connection: 'connecting' | 'live' | 'lost' = 'connecting';
  welcome: Welcome | undefined;
  /** Why the keys open nothing. */
  refusal: { notice: NoticeName; cause?: string; takesToken?: boolean } | undefined;
  readonly rows = new Rows();
  hasList = false;
  /** Whose answer the list lacks. */
  missing: string | undefined;
  recordings: Recordings | undefined;
  approvals: Approval[] = [];
  approvalCount = 0;
  unusedApprovals: Approval[] = [];

  get isStale(): boolean {
    return this.connection !== 'live' || this.missing !== undefined;
  }

  noteWelcome(welcome: Welcome): void {
    Object.assign(this, { welcome, connection: 'live', refusal: undefined });
  }

  noteList({ terminals, missing, recordings }: ToPage & { type: 'list' }): void {
    this.rows.merge(terminals, !missing);
    this.rows.noteApprovals(this.approvals);
    Object.assign(this, { missing, recordings, hasList: true });
  }

  noteApprovals({ oldest, count, unused }: Omit<ToPage & { type: 'approvals' }, 'type'>): void {
    Object.assign(this, { approvals: oldest, approvalCount: count, unusedApprovals: unused });
    this.rows.noteApprovals(oldest);
  }

  noteLost(): void {
    this.connection = 'lost';
    this.rows.merge([], false);
    this.noteApprovals({ oldest: [], count: 0, unused: [] });
  }
}
