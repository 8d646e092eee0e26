/** What a host can be asked to do. api/parse-request.ts finds out once which of these a caller's options mean. */

import type { AccessScope, Origin } from '../../access/access-scope.js';
import type { Call } from '../../engine/call/call.js';
import type { PolicyStart } from '../../engine/gate/terminal-policy.js';
import type { Plan } from '../../launch/launch.js';
import type { Search } from '../../storage/search.js';

/** A program as its caller named it. A later call may repeat this, but cannot change it. */
export interface Named {
  command: string;
  cwd?: string;
  env?: Readonly<Record<string, string>>;
}

/** How a program is to be started. Its caller has settled all of it, so that a host adds nothing of its own. */
export interface Start extends Named, Plan {
  args: readonly string[];
  name?: string;
  keepOpen: boolean;
  origin: Origin;
  /** Its caller may end while the terminal waits for an approval or behind a relay, so that has to be on the user's host. */
  mayOutliveCaller?: boolean;
  /** The terminal cannot outlast its call, since the process that has it ends then. */
  endsWithCall?: boolean;
  owner?: PolicyStart;
  recordDir?: string;
  idleTimeoutMs?: number;
  maxSessions?: number;
}

/** The link for a person goes into a dialog `next`, or has been `shown` in one. */
export type LinkInDialog = 'next' | 'shown';

export type StartRequest = { type: 'start'; start: Start; call: Call };

/** `send` leaves the terminal open, and `close` does not. `ask` asks a person to take it. */
export type SessionRequest = { id: string; named: Named; call: Call; linkInDialog?: LinkInDialog } & (
  | { type: 'send' | 'close' }
  | { type: 'ask'; reason: string }
);

/** It takes no turn and no output, so it can be one of several. */
export type WaitRequest = {
  type: 'wait';
  id: string;
  call: Pick<Call, 'until' | 'caller' | 'timeoutMs' | 'signal'>;
};

/** For a terminal's text from its start. */
export type ReadRequest = { type: 'read'; id: string; call: Search & Pick<Call, 'view'> };

export type FileRequest = { type: 'read-file'; path: string; call: Search };

export type Request = { scope: AccessScope } & (
  | StartRequest
  | SessionRequest
  | WaitRequest
  | ReadRequest
  | FileRequest
);
