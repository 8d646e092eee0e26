/** Most database clients do not show an open transaction in their prompt, and roll it back without a word as they leave. */
import { type Notice, notice } from '../../notices.js';
import { TRANSACTION_PROMPT } from '../../programs/prompts.js';
import { SqlSession, TRANSACTION_TAG } from '../../programs/sql.js';
import type { EnteredLine } from '../commands/line-model.js';
import { isSurePrompt, type Observation, type Situation } from '../detect/situation.js';
import { keystrokesOf, replyIn, type Typing } from '../keyboard/typing.js';
import type { Layers } from './layers.js';

/** Enough for a client's word for an error, where two pieces of output share it. */
const CARRIED = 64;

/** Follows the statements that the reader on top is given. */
export class Transaction {
  private session: SqlSession | undefined;
  /** So many shells are below the client. */
  private shellsBelow = 0;
  private readerName = '';
  /** The last prompt that was found to be no database's. */
  private otherPrompt: string | undefined;
  private isAtShell = false;
  /** Its prompt has shown a transaction, so one that shows none is to be believed. */
  private promptTells = false;
  /** The last line, if only its output tells what it has done, and the end of that output so far. */
  private pending: { line: 'commit' | 'rollback' | 'file'; output: string } | undefined;

  constructor(
    private readonly layers: Pick<Layers, 'top' | 'shellCount'>,
    private readonly onNotice: (notice: Notice) => void,
  ) {}

  get isOpen(): boolean {
    return this.session?.isInTransaction === true && !this.isAtShell;
  }

  /** For after the layers have been told. */
  noteWaiting(situation: Situation, { evidence }: Observation): void {
    const { session, layers } = this;
    if (evidence.readerName !== this.readerName) this.otherPrompt = undefined;
    this.readerName = evidence.readerName ?? '';
    const isCommandPrompt = isSurePrompt(situation);
    if (situation.kind !== 'continuation') this.isAtShell = isCommandPrompt && layers.top?.isShell === true;
    if (!session) return;
    if (this.isAtShell && layers.shellCount <= this.shellsBelow) this.leave();
    else if (situation.kind === 'continuation' && TRANSACTION_PROMPT.test(situation.prompt))
      [this.promptTells, session.isInTransaction] = [true, true];
    else if (isCommandPrompt && this.promptTells && !this.isAtShell) session.isInTransaction = false;
  }

  noteTyping(typing: Typing, line: EnteredLine | undefined): void {
    const { to, reply = '' } = replyIn(typing) ?? {};
    if (this.isAtShell) return;
    if (line)
      this.follow(
        line.text,
        line.at.prompt,
        line.at.kind === 'continuation' && !TRANSACTION_PROMPT.test(line.at.prompt),
      );
    else if (to?.mayBePrompt) this.follow(reply, to.mayBePrompt, false);
    else if (typing.type === 'end-of-file' || (typing.type === 'key' && keystrokesOf(typing) === '\x04'))
      this.leave();
  }

  /** The commit itself may have failed, or a statement before it on its line. */
  noteOutput(text: string): void {
    const { session, pending } = this;
    if (!session || !pending) return;
    const output = pending.output + text;
    const tag = output.match(TRANSACTION_TAG)?.at(-1);
    pending.output = output.slice(-CARRIED);
    if (session.client.failure?.test(output)) session.isInTransaction = true;
    else if (tag && pending.line === 'file') session.isInTransaction = /^(?:BEGIN|START)/.test(tag);
    else if (tag === 'ROLLBACK' && pending.line === 'commit') this.onNotice(notice('commitFailed'));
  }

  leave(): void {
    if (this.session?.isInTransaction) this.onNotice(notice('rolledBack'));
    Object.assign(this, { session: undefined, promptTells: false, pending: undefined });
  }

  private follow(text: string, prompt: string, continues: boolean): void {
    if (!this.session && prompt !== this.otherPrompt) {
      this.session = SqlSession.at(prompt, this.readerName);
      this.shellsBelow = this.layers.shellCount;
      this.otherPrompt = this.session ? undefined : prompt;
    }
    const { session } = this;
    this.pending = undefined;
    if (!continues && session?.client.leaves.test(text)) this.leave();
    else if (session?.add(text, continues))
      this.pending = { line: /\b(?:rollback|abort)\b/i.test(text) ? 'rollback' : 'commit', output: '' };
    else if (session?.client.runsFile?.test(text)) this.pending = { line: 'file', output: '' };
  }
}
