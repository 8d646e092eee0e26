/** As internal.ts, but for what only the page, the replicas and a person's commands need, so that a call does not load it. */
export { ownershipOf, startDaemon, takeLock } from './daemon/daemon.js';
export { RemoteHost } from './daemon/remote-host.js';
export { allMethods, type Methods, Responder } from './daemon/responder.js';
export { socketFolder } from './daemon/socket-folder.js';
export { UserTerminals } from './daemon/user-terminals.js';
export {
  listRecordings,
  type RecordedEvent,
  type RecordingInfo,
  readRecording,
} from './storage/read-recording.js';
