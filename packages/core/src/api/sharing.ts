/** What the page and the replicas are built from. */

export { startDaemon, takeLock } from '../daemon/daemon.js';
export { RemoteHost } from '../daemon/remote-host.js';
export { allMethods, Responder } from '../daemon/responder.js';
export { socketFolder } from '../daemon/socket-folder.js';
export { UserTerminals } from '../daemon/user-terminals.js';
export { listRecordings, readRecording } from '../storage/read-recording.js';
