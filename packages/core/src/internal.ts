/** What shuck's own packages share. It is no part of the released interface, and may change at any time. */
export { type NextCall, noteFor, type Occasion, type Voice } from './advice.js';
export { snakeCase, withToolNames } from './field-names.js';
export {
  type Act,
  type Host,
  keyOfId,
  type Listed,
  newLinkKey,
  type Query,
  type Request,
  type Served,
  type Watching,
} from './host/host.js';
export { forCaller, tableOf } from './host/listing.js';
export type { PersonsHost } from './host/persons-host.js';
export { hasCode, nameInUse, neverThere, noSession, noSuchFile } from './host/refusals.js';
export {
  createFront,
  type Front,
  type Local,
  publicPartOf,
  type RoutingHost,
  type Setup,
} from './host/runner.js';
export { UserHost } from './host/user-host.js';
export { SECRET_PREFIX, secretNames, secretsIn } from './launch/secrets.js';
export { exitCodeOf } from './os/device.js';
export { eraseVariable } from './os/environ.js';
export { isOutputFile } from './output/output-file.js';
export type { Update } from './terminal/subscription.js';
export type { Instruments } from './trace/debugging.js';

// What only some runs need is loaded by these.
export const loadDebugging = (): Promise<typeof import('./trace/debugging.js')> =>
  import('./trace/debugging.js');
export const loadSharing = (): Promise<typeof import('./host/sharing.js')> => import('./host/sharing.js');
export type { RemoteHost } from './host/remote-host.js';
export type { Methods, Responder } from './host/responder.js';
export type { RecordedEvent, RecordingInfo } from './output/recordings.js';
