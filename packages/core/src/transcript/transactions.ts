import { SqlSession } from '../programs/sql.js';
import type { EnteredLine } from '../terminal/entered-lines.js';
import type { Listener } from '../terminal/events.js';

const REMARK =
  'A transaction was begun, and was not committed. Leaving the prompt has rolled it back, if it was still open.';
/** Enough for a client's word for an error, where two pieces of output share it. */
const CARRIED = 32;

/** Some database clients do not show an open transaction in their prompt, and roll it back without a word. */
export function watchTransactions(remark: (text: string) => void): Listener {
  let session: SqlSession | undefined;
  /** The end of what was printed since a line that should have ended a transaction. */
  let afterCommit: string | undefined;

  function leave(): void {
    if (session?.isInTransaction) remark(REMARK);
    session = undefined;
  }

  function follow({ text, at }: EnteredLine): void {
    const continues = at.kind === 'continuation';
    if (!continues && !session?.dialect.prompt.test(at.prompt)) session = SqlSession.at(at.prompt);
    if (!session) return;
    if (!continues && session.dialect.leaves.test(text)) leave();
    else afterCommit = session.add(text, continues) ? '' : undefined;
  }

  return {
    onTyping(typing, actor) {
      // What a person types is not known by the line.
      if (actor === 'person') session = undefined;
      else if (typing.type === 'end-of-file' || (typing.type === 'key' && typing.key.bytes === '\x04'))
        leave();
    },
    onLine: (line, actor) => actor === 'agent' && follow(line),
    onEvent(event) {
      if (event.type === 'exit') leave();
      if (event.type !== 'output' || afterCommit === undefined) return;
      // The commit itself may have failed, or a statement before it on its line.
      if (session?.dialect.failure?.test(afterCommit + event.text)) session.isInTransaction = true;
      afterCommit = (afterCommit + event.text).slice(-CARRIED);
    },
  };
}
