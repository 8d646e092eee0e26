import { type Notice, notice } from '../../notices.js';
import { SqlSession } from '../../programs/sql.js';
import type { EnteredLine } from '../commands/line-model.js';
import type { Listener, TypingEvent } from '../terminal/events.js';

/** Enough for a client's word for an error, where two pieces of output share it. */
const CARRIED = 32;

/** Some database clients do not show an open transaction in their prompt, and roll it back without a word. */
export function watchTransactions(onNotice: (notice: Notice) => void): Listener {
  let session: SqlSession | undefined;
  /** The end of what was printed since a line that should have ended a transaction. */
  let afterCommit: string | undefined;

  function leave(): void {
    if (session?.isInTransaction) onNotice(notice('rolledBack'));
    session = undefined;
  }

  function follow({ text, at }: EnteredLine): void {
    const continues = at.kind === 'continuation';
    if (!continues && !session?.dialect.prompt.test(at.prompt)) session = SqlSession.at(at.prompt);
    if (!session) return;
    if (!continues && session.dialect.leaves.test(text)) leave();
    else afterCommit = session.add(text, continues) ? '' : undefined;
  }

  function followTyping({ typing, actor, line }: TypingEvent): void {
    // A person may paste lines ahead of their prompts, and what reads those is not known.
    if (actor === 'person') session = undefined;
    else if (line) follow(line);
    else if (typing.type === 'end-of-file' || (typing.type === 'key' && typing.key.bytes === '\x04')) leave();
  }

  return (event) => {
    if (event.type === 'typing') followTyping(event);
    if (event.type === 'exit') leave();
    if (event.type !== 'output' || afterCommit === undefined) return;
    // The commit itself may have failed, or a statement before it on its line.
    if (session?.dialect.failure?.test(afterCommit + event.text)) session.isInTransaction = true;
    afterCommit = (afterCommit + event.text).slice(-CARRIED);
  };
}
