/** What the page and the replicas are built from. */

export { listRecordings, readRecording } from '../output/recordings.js';
export { startDaemon, takeLock } from './daemon.js';
export { socketFolder } from './home.js';
export { AllOfUser } from './persons-host.js';
export { RemoteHost } from './remote-host.js';
export { allMethods, Responder } from './responder.js';
