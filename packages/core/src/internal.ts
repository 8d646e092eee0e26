/** What shuck's own packages share. It is no part of the released interface, and may change at any time. */

export { secretNames, secretsIn } from './access/named-secrets.js';
export { type AdviceContext, endingOf, type NextCall, noteFor, type Vocabulary } from './api/advice.js';
export { listOn, statesOf } from './api/listing.js';
export {
  createInternalRunner,
  type Dialog,
  type InternalRunner,
  type Setup,
  type SignedInClient,
} from './api/runner.js';
export { type CallResult, publicPartOf } from './engine/call/call.js';
export { lastLines } from './engine/input/input-queue.js';
export { parseKey } from './engine/keyboard/keys.js';
export type { TypingStatus, Update } from './engine/terminal/subscription.js';
export type { DebugHooks } from './engine/trace/debugging.js';
export { causeOf, hasCode, ShuttingDown } from './errors.js';
export { UserHost } from './hosting/daemon/user-host.js';
export * from './hosting/host/host.js';
export type { Request } from './hosting/host/requests.js';
export type { Range, Scrollback, ScrollbackQuery } from './hosting/host/scrollback.js';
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
export { LIMITS, SECRET_PREFIX, SERVER_SETTINGS } from './options/settings.js';
export { exitCodeOf } from './os/device.js';
export { SHELL_LANGUAGE } from './os/platform/platform.js';
export type { ApprovalRequest, Unanswered } from './policy/approvals.js';
export { fieldTerms, messageOf, refusal } from './refusals.js';
export type { CommandRecord } from './storage/journal.js';

export const loadDebugging = (): Promise<typeof import('./engine/trace/debugging.js')> =>
  import('./engine/trace/debugging.js');
export const loadSandbox = (): Promise<typeof import('./launch/sandbox/sandbox.js')> =>
  import('./launch/sandbox/sandbox.js');
export const loadEnviron = (): Promise<typeof import('./os/environ.js')> => import('./os/environ.js');
export { loadReplay } from './api/replay/load.js';
