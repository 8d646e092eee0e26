/** As internal.ts, but for what only the servers, the page and a person's commands need, so that a call does not load it. */

export { answerRequest } from './api/answer-request.js';
export { policySources } from './api/policy-sources.js';
export { type Clock, every, sleep, systemClock } from './clock.js';
export {
  listRecordings,
  type RecordedEvent,
  type Recordings,
  readRecording,
} from './engine/records/read-recording.js';
export { isRunAs, ownershipOf, startDaemon, takeLock } from './hosting/daemon/daemon.js';
export { RemoteHost } from './hosting/daemon/remote-host.js';
export { allMethods, type Methods, Responder } from './hosting/daemon/responder.js';
export { connectTo, listenAt } from './hosting/daemon/socket-address.js';
export { socketFolder } from './hosting/daemon/socket-folder.js';
export { UserTerminals } from './hosting/daemon/user-terminals.js';
export { openSandbox } from './launch/sandbox/sandbox.js';
export { runningLine } from './launch/shell-line.js';
export type { Dialect } from './launch/shell-scripts.js';
export { type Family, hookLine, probeLine } from './launch/typed-hooks.js';
export { isInsideShuck } from './os/inside.js';
export { type Peer, peerOf } from './os/peer.js';
export { START_COST } from './os/platform/platform.js';
export { appSettingsFolder, probeName } from './os/system.js';
export { homePath, makeFolder } from './paths.js';
export { ApprovalFiles, type Approvals } from './policy/approvals.js';
export { describeRequest, withItsInput } from './policy/describe-request.js';
export { readPolicies } from './policy/policy-file.js';
export { loadJudge, reasonOf } from './policy/rulings.js';
export { type HistoryEntry, logCommand } from './storage/history.js';
export { clientIn, hasFailed, readHistory, textsOf } from './storage/read-history.js';
export { patternOf, shellWords, visible } from './text.js';
