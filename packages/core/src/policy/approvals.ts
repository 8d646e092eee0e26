/**
 * Commands that wait for the owner. Each is a file in SHUCK_HOME, whose ending says how it stands, so any of the user's
 * processes can ask, answer or take. Taking an answer deletes its file, which only one of them can do.
 */
import { readdirSync, readFileSync, renameSync, rmSync, statSync, unlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryRead } from '../descriptors.js';
import { causeOf, quote, ShuckError } from '../errors.js';
import { homePath, replaceFile } from '../paths.js';

const LIFETIME_MS = 10 * 60 * 1000;
const MAX_FILES = 200;
const POLL_MS = 100;
/** Nobody can vouch for more than they can read. */
export const MAX_APPROVED_LENGTH: number = 64 * 1024;

export interface ApprovalRequest {
  /** Equal for the same text in the same place. */
  id: string;
  text: string;
  /** Why the policy asks. */
  reason: string;
  caller: string;
  terminal?: string;
  /** The program at whose prompt it would be entered. Absent for a launch. */
  reader?: string;
  where?: string;
  cwd?: string;
  /** How many lines a launch brings as its input, answers and keys. They may hold a password, so only the id depends on them. */
  inputLines?: string;
  /** What the history gets if it is declined, where one is kept. */
  logged?: string;
}

export type Answer = 'approved' | 'declined';
type Standing = Answer | 'waiting';

/** A person's answer, given in the client's own dialog. */
export interface GivenAnswer {
  id: string;
  answer: Answer;
}

export interface Approvals {
  post(request: ApprovalRequest): Promise<void>;
  /** An answer is given only once. Nothing if no such request is known. */
  take(id: string): Promise<Standing | undefined>;
  withdraw(id: string): Promise<void>;
}

/** `identity` is all that has to be the same for an answer to count. */
export const withId = (request: Omit<ApprovalRequest, 'id'>, identity: unknown[]): ApprovalRequest => ({
  ...request,
  id: process.getBuiltinModule('node:crypto').hash('sha256', JSON.stringify(identity)).slice(0, 32),
});

/** Any program of the user's can put a file into the folder. */
const isRequest = (read: unknown): read is ApprovalRequest =>
  ['id', 'text', 'reason'].every((name) => name in Object(read)) &&
  Object.values(Object(read)).every((value) => typeof value === 'string');

export class ApprovalFiles implements Approvals {
  private readonly folder = join(homePath(), 'approvals');

  async post(request: ApprovalRequest): Promise<void> {
    const path = this.pathOf(request.id, 'waiting');
    try {
      for (const { path: old } of this.current().slice(0, -MAX_FILES)) rmSync(old, { force: true });
      replaceFile(path, JSON.stringify(request));
    } catch (error) {
      throw new ShuckError(
        'SPAWN_FAILED',
        `The command needs the owner's approval, and the request cannot be written to ${quote(this.folder)} (${causeOf(error)})`,
      );
    }
  }

  async take(id: string): Promise<Standing | undefined> {
    // An answer renames the file, so that is looked for first, and the answers after it.
    const isWaiting = this.isFresh(this.pathOf(id, 'waiting'));
    for (const answer of ['declined', 'approved'] as const) {
      const path = this.pathOf(id, answer);
      if (this.isFresh(path) && tryRead(() => unlinkSync(path) ?? true)) return answer;
    }
    return isWaiting ? 'waiting' : undefined;
  }

  async withdraw(id: string): Promise<void> {
    for (const standing of ['waiting', 'approved', 'declined'] as const)
      tryRead(() => unlinkSync(this.pathOf(id, standing)));
  }

  /** The oldest first. Those that are `approved` have not been used yet. */
  list(standing: Standing): ApprovalRequest[] {
    return this.current()
      .filter(({ path }) => path.endsWith(`.${standing}`))
      .map(({ path }) => tryRead(() => JSON.parse(readFileSync(path, 'utf8'))))
      .filter(isRequest);
  }

  /** Says whether it was still waiting. */
  answer(id: string, answer: Answer): boolean {
    return this.change(id, 'waiting', answer);
  }

  /** Says whether the approval was still unused. The request then waits again. */
  takeBack(id: string): boolean {
    return this.change(id, 'approved', 'waiting');
  }

  private change(id: string, from: Standing, to: Standing): boolean {
    const path = this.pathOf(id, from);
    const give = (): boolean => {
      utimesSync(path, new Date(), new Date());
      renameSync(path, this.pathOf(id, to));
      return true;
    };
    return this.isFresh(path) && (tryRead(give) ?? false);
  }

  private pathOf(id: string, standing: Standing): string {
    return join(this.folder, `${id.replace(/\W/g, '')}.${standing}`);
  }

  private timeOf(path: string): number {
    return tryRead(() => statSync(path, { throwIfNoEntry: false })?.mtimeMs) ?? 0;
  }

  private isFresh(path: string): boolean {
    return Date.now() - this.timeOf(path) < LIFETIME_MS;
  }

  /** Those that have run out are deleted on the way. */
  private current(): { path: string; time: number }[] {
    const paths = (tryRead(() => readdirSync(this.folder)) ?? []).map((name) => join(this.folder, name));
    const all = paths
      .map((path) => ({ path, time: this.timeOf(path) }))
      .sort((one, other) => one.time - other.time);
    const isOld = ({ time }: { time: number }): boolean => Date.now() - time >= LIFETIME_MS;
    for (const { path } of all.filter(isOld)) tryRead(() => unlinkSync(path));
    return all.filter((file) => !isOld(file));
  }
}

interface Asking {
  given?: GivenAnswer;
  returnsAtOnce?: boolean;
  signal: AbortSignal;
}

/** A request that has no answer yet. It `isRepeated` if an earlier call had posted it. */
export type Unanswered = ApprovalRequest & { isRepeated?: boolean };

/** A new request is only posted. One that is repeated waits for its answer, until the signal. */
export async function answerTo(
  request: ApprovalRequest,
  approvals: Approvals,
  { given, returnsAtOnce, signal }: Asking,
): Promise<Answer | Unanswered> {
  if (given?.id === request.id) return approvals.withdraw(request.id).then(() => given.answer);
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    const standing = await approvals.take(request.id);
    if (standing && standing !== 'waiting') return standing;
    if (!standing) await approvals.post(request);
    if (isFirst && !standing) return request;
    if (returnsAtOnce) break;
    await sleep(POLL_MS, undefined, { signal }).catch(() => {});
  }
  return { ...request, isRepeated: true };
}
