/** The rules for what cannot be probed, since it runs on the far side of a relay. */
import { asks } from './asking.js';
import type { Rule } from './situation.js';

const LONGEST_PAGER_PROMPT = 120;
const MORE = /^\W*more\W*(?:\d+ ?%\W*)?$/i;

const pagerPrompt: Rule = {
  name: 'pager-prompt',
  // A pager that stays on the normal screen ends a page with a few words in reverse video, and waits after them.
  read({ view: { line, beforeCursor }, past, styledRows }) {
    const prompt = line.trim();
    if (!prompt || prompt.length > LONGEST_PAGER_PROMPT || beforeCursor.trim() !== prompt || past.marked)
      return undefined;
    const isReversed = (): boolean => {
      const runs = styledRows().findLast(({ text }) => text.trim() === prompt)?.runs ?? [];
      return (
        runs.length > 0 && runs.every(({ text, background }) => background === 'reverse' || !text.trim())
      );
    };
    // Colours are costly to read, so they are asked for only where the words allow a pager.
    if (!MORE.test(prompt) && (asks(prompt) || line.endsWith(' ') || !isReversed())) return undefined;
    return {
      situation: { kind: 'question', prompt, question: prompt, takesOneKey: true },
      confidence: 'likely',
    };
  },
};

export const RELAY_RULES: Rule[] = [pagerPrompt];
