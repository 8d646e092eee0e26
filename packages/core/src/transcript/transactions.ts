import { HIDES_TRANSACTIONS } from '../programs/prompts.js';
import type { Listener } from '../terminal/events.js';

const OPENS =
  /^(?:begin(?: (?:deferred|immediate|exclusive))?(?: transaction| work)?|start transaction\b.*|savepoint \S+)$/;
const CLOSES = /^(?:commit\b.*|end(?: transaction)?|rollback(?: transaction| work)?|release\b.*)$/;
const REMARK =
  'A transaction was begun, and no commit was typed for it. Leaving the prompt has rolled it back, if it was still open.';

/** Some database clients do not show an open transaction in their prompt, and roll it back without a word. */
export function watchTransactions(remark: (text: string) => void): Listener {
  let opener: string | undefined;
  function follow(statement: string): void {
    if (OPENS.test(statement)) opener ??= statement;
    const onlyReleases = statement.startsWith('release') && !opener?.startsWith('savepoint');
    if (CLOSES.test(statement) && !onlyReleases) opener = undefined;
  }
  return {
    onTyping(typing, actor) {
      if (typing.type === 'line' && HIDES_TRANSACTIONS.test(typing.at.prompt))
        for (const statement of typing.text.toLowerCase().split(';'))
          follow(statement.trim().replace(/\s+/g, ' '));
      if (typing.type === 'end-of-file' && opener) remark(REMARK);
      if (typing.type === 'end-of-file' || actor === 'person') opener = undefined;
    },
  };
}
