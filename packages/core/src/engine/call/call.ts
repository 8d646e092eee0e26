/**
 * A call is one request on a terminal. run-call.ts makes it from start to end: call-loop.ts waits and types until
 * there is an outcome, and conclude.ts turns that outcome into the result. This file has the shapes that they share.
 */

import type { SecretAnswer } from '../../access/named-secrets.js';
import type { Exit } from '../../os/device.js';
import type { Unanswered } from '../../policy/approvals.js';
import type { RunOptions, RunResult } from '../../types.js';
import type { Verdict } from '../detect/decide.js';
import type { Observation, Situation } from '../detect/situation.js';
import type { PolicyCall, TerminalPolicy } from '../gate/terminal-policy.js';
import type { Move } from '../input/next-move.js';
import type { Key } from '../keyboard/keys.js';
import type { FarEnd } from '../terminal/ending.js';
import type { Terminal } from '../terminal/terminal.js';
import type { Transcript } from '../transcript/transcript.js';

const MAX_SHOWN = 500;

type Typed = 'input' | 'answers';
type Awaited = 'prompt' | 'waitFor' | 'stopOn' | 'stopOnFailure';
type Shown = 'rows' | 'cols' | 'view' | 'grep' | 'fromLine' | 'onOutput' | 'onPreamble' | 'onProgress';

/** The path on shuck's own machine is a full one. */
export interface Copy {
  type: 'put' | 'get';
  from: string;
  to: string;
}

/** What to type at a terminal, what to wait for, and how to give the output. Its every field has been checked. */
export interface Call extends Pick<RunOptions, Typed | Awaited | Shown | 'signal'> {
  keys: readonly Key[];
  secretAnswers?: readonly SecretAnswer[];
  until: readonly string[];
  /** It is one step of a script, so it types nothing beyond that. */
  isStep?: boolean;
  /** At a question or a screen, the text that stands there is left for the next call. */
  holdsOutput?: boolean;
  /** It takes the place of all typing and waiting. */
  copy?: Copy;
  timeoutMs: number;
  maxOutputBytes: number;
  /** Who makes it. Advice, other terminals' ends and a screen's changes are told once to each. */
  caller: string;
  owner?: PolicyCall;
  /** The caller's limit of this name. */
  remoteHooks?: boolean;
}

/** A result keeps this one shape from the terminal to the command or the tool. A caller gets its `publicPartOf`. */
export interface CallResult extends RunResult {
  /** The key of the person's link. */
  linkKey?: string;
  /** This is the call that asked for the person, and not one that has waited for them. */
  isNewRequest?: boolean;
  /** A PNG, in base64. */
  image?: string;
  recordingFile?: string;
  /** How many bytes the output file lacks. */
  droppedBytes?: number;
  /** The call has not done what it was asked to, whatever the terminal's state. */
  fellShort?: boolean;
  /** `matched` is from a condition of `until`, and has stopped nothing. */
  isMet?: boolean;
  /** This caller has been told before how to go on from such a wait on this terminal. */
  isAdvised?: boolean;
  /** What a wait is, where its kind does not say. */
  waitsAt?: 'menu' | 'pane' | 'transaction' | 'display' | 'line';
  /** It only reads or waits, and its status is not that of anything that it did. */
  isReading?: boolean;
  /** What the call has stopped for, and the parts of `answers` and `secrets` that it had not used by then. */
  approval?: Unanswered;
  unusedParts?: string[];
  /** The first of the unsent keys is a text, of which only so many lines are left. */
  unsentKeyLines?: number;
  /** The owner's policy has stopped the input, so there is no advice on going on with that. */
  wasRefused?: boolean;
  /** shuck was told to stop, and has ended the call and its program. */
  wasCut?: boolean;
  /** What became of a program behind a relay that has been ended. */
  farEnd?: FarEnd;
  /** The time ran out between two lines, or within one, and not while the program was at work. */
  wasTyping?: boolean;
  /** What reads is no longer what the call was written for, as its note says. */
  hasLostReader?: boolean;
  /** The relay was closed at a prompt, as a console is left. */
  wasLeft?: boolean;
  /** Its last line may be a prompt that shuck does not know, or a relay has shown none and may be asleep. */
  doubt?: 'prompt' | 'asleep';
  /** Its terminal was meant to end with the call, and has to stay open. */
  isKept?: boolean;
  /** For a step of a script: whether it was typed, and the status of a command that has ended since. */
  step?: { wasTyped: boolean; status?: number; isUnfinished?: boolean };
  /** The call was a copy, which is repeated whole. */
  isCopy?: boolean;
  /** For a request that only waits: there is nothing to wait for. */
  isPassedOver?: boolean;
}

/** In the order in which results show their fields. The runner fills in the duration. */
export const resultWith = (fields: Partial<CallResult>): CallResult => ({
  stdout: '',
  exitCode: null,
  durationMs: 0,
  timedOut: false,
  ...fields,
});

export const withApproval = (result: CallResult, approval: Unanswered): CallResult => ({
  ...result,
  waiting: { kind: 'user', prompt: approval.text.slice(0, MAX_SHOWN) },
  approval,
});

export const publicPartOf = ({
  linkKey,
  isNewRequest,
  image,
  recordingFile,
  droppedBytes,
  fellShort,
  isMet,
  isAdvised,
  waitsAt,
  isReading,
  isPassedOver,
  isCopy,
  step,
  wasCut,
  approval,
  unusedParts,
  unsentKeyLines,
  wasRefused,
  farEnd,
  isKept,
  wasTyping,
  hasLostReader,
  wasLeft,
  doubt,
  ...result
}: CallResult): RunResult => result;

/** Why a call returns. `user`: it is a person's turn. `enough`: the awaited text came, the program is at rest, a
 * busy terminal is being closed or interrupted, or all waits for a child that the terminal has `stopped`. `cut`: shuck is shutting down. */
export type Outcome =
  | { type: 'exited'; exit: Exit }
  | { type: 'waiting'; situation: Situation }
  | { type: 'timeout'; situation?: Situation }
  | { type: 'user' }
  | { type: 'enough'; stopped?: string }
  | { type: 'cut' };

export const situationIn = (outcome: Outcome): Situation | undefined =>
  'situation' in outcome ? outcome.situation : undefined;

/** A verdict, and the move made on it if it had come to count. */
export interface Step {
  seen: Observation;
  verdict: Verdict;
  move?: Move;
}

/** What a call works on, and how it stands to the others. */
export interface CallContext {
  /** As the caller named it. */
  command: string;
  terminal: Terminal;
  transcript: Transcript;
  /** Absent where no policy can apply. */
  policy?: TerminalPolicy;
  keepOpen: boolean;
  holdsOutput?: boolean;
  /** The call is the one that started the program. */
  isFirst: boolean;
  /** The program is an interactive shell. */
  isShell?: boolean;
  /** A server or a watcher that has come up ends the call. */
  returnsAtRest?: boolean;
  /** Is asked if the terminal has to stay open after all. Says whether it can. */
  keep?(): boolean;
  /** Is given the way to make this call return, for when another caller has to interrupt the program. */
  giveWay?(act: () => void): void;
  onStep?(step: Step): void;
}

type Typable = Pick<RunOptions, Typed | 'secrets'> &
  Pick<Call, 'secretAnswers'> & { keys?: readonly unknown[] };

export const typesSomething = ({ input, keys, answers, secrets, secretAnswers }: Typable): boolean =>
  (input !== undefined && Object(input).length !== 0) ||
  Boolean(keys?.length || secretAnswers?.length) ||
  Object.keys({ ...answers, ...secrets }).length > 0;

/** A result has only the fields that say something. */
export function present<Fields extends object>(fields: Fields): Partial<Fields> {
  const kept: Partial<Fields> = {};
  for (const name in fields) if (fields[name]) kept[name] = fields[name];
  return kept;
}
