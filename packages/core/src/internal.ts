/** What shuck's own packages share. It is no part of the released interface, and may change at any time. */
export { type AdviceContext, endingOf, type NextCall, noteFor, type Vocabulary } from './api/advice.js';
export { listOn, statesOf } from './api/listing.js';
export {
  createInternalRunner,
  type Dialog,
  type InternalRunner,
  type Setup,
  type SignedInClient,
} from './api/runner.js';
export { type CallResult, publicPartOf } from './call/call.js';
export { UserHost } from './daemon/user-host.js';
export { causeOf, hasCode, ShuttingDown } from './errors.js';
export { type Notice, notice, type Unreported, withNotice } from './notices.js';
export { MAX_INPUT_BYTES } from './options/call-kinds.js';
export { CALL_OPTIONS, PRESENTATION, RUN_OPTIONS } from './options/call-options.js';
export { JOBS, type Job } from './options/jobs.js';
export type { Shape } from './options/kinds.js';
export {
  defaultOf,
  fieldOf,
  type Option,
  outerKindOf,
  snakeCase,
  type Table,
  variableOf,
} from './options/option.js';
export { RESULT_FIELDS, withToolNames } from './options/results.js';
export { LIMITS, SERVER_SETTINGS } from './options/settings.js';
export { exitCodeOf } from './os/device.js';
export { eraseVariable } from './os/environ.js';
export { isInsideShuck } from './os/inside.js';
export { SECRET_PREFIX, secretNames, secretsIn } from './policy/secrets.js';
export { fieldTerms, messageOf, refusal } from './refusals.js';
export * from './sessions/host.js';
export type { Request } from './sessions/requests.js';
export type { Range, Scrollback, ScrollbackQuery } from './sessions/scrollback.js';
export type { CommandRecord } from './storage/journal.js';
export type { TypingStatus, Update } from './terminal/subscription.js';
export type { DebugHooks } from './trace/debugging.js';

export const loadDebugging = (): Promise<typeof import('./trace/debugging.js')> =>
  import('./trace/debugging.js');
export { lastLines } from './input/input-queue.js';
export { type ApprovalRequest, describeRequest, type Unanswered } from './policy/approvals.js';
export { parseKey } from './terminal/keys.js';
