/** What shuck's own packages share. It is no part of the released interface, and may change at any time. */
export { type AdviceContext, type NextCall, noteFor, type Vocabulary } from './api/advice.js';
export { snakeCase, withToolNames } from './api/field-names.js';
export { forCaller, tableOf } from './api/listing.js';
export {
  createInternalRunner,
  type InternalRunner,
  type Local,
  publicPartOf,
  type RoutingHost,
  type Setup,
} from './api/runner.js';
export { UserHost } from './daemon/user-host.js';
export type { ViewerHost } from './daemon/user-terminals.js';
export { exitCodeOf } from './os/device.js';
export { eraseVariable } from './os/environ.js';
export { SECRET_PREFIX, secretNames, secretsIn } from './policy/secrets.js';
export {
  type CallResult,
  type Host,
  keyOfId,
  type ListedTerminal,
  newLinkKey,
  type Query,
  type Request,
  type ViewerInput,
  type WatchOptions,
} from './sessions/host.js';
export { hasCode, nameInUse, neverThere, noSession, noSuchFile } from './sessions/refusals.js';
export { isOutputFile } from './storage/output-file.js';
export type { Update } from './terminal/subscription.js';
export type { DebugHooks } from './trace/debugging.js';

// What only some runs need is loaded by these.
export const loadDebugging = (): Promise<typeof import('./trace/debugging.js')> =>
  import('./trace/debugging.js');
export const loadSharing = (): Promise<typeof import('./api/sharing.js')> => import('./api/sharing.js');
export type { RemoteHost } from './daemon/remote-host.js';
export type { Methods, Responder } from './daemon/responder.js';
export type { RecordedEvent, RecordingInfo } from './storage/read-recording.js';
