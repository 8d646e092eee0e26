/** The rules for what cannot be probed, since it runs on the far side of a relay. */
import { asks } from './asking.js';
import { question } from './rule-helpers.js';
import type { Rule } from './situation.js';

const LONGEST_PAGER_PROMPT = 120;
const MORE = /^\W*more\W*(?:\d+ ?%\W*)?$/i;

const pagerPrompt: Rule = {
  name: 'pager-prompt',
  // A pager that stays on the normal screen ends a page with a few words in reverse video, and waits after them.
  read({ view: { line, beforeCursor }, turn, display, styledRows }) {
    const prompt = line.trim();
    if (!prompt || prompt.length > LONGEST_PAGER_PROMPT || beforeCursor.trim() !== prompt || turn.marked)
      return undefined;
    const isReversed = (): boolean => {
      const runs = styledRows().findLast(({ text }) => text.trim() === prompt)?.runs ?? [];
      return (
        runs.length > 0 && runs.every(({ text, background }) => background === 'reverse' || !text.trim())
      );
    };
    // Colours are costly to read, so they are asked for only where the words allow a pager.
    const isPagers = MORE.test(prompt) || (prompt === ':' && display.applicationCursor);
    if (!isPagers && (asks(prompt) || line.endsWith(' ') || !isReversed())) return undefined;
    return {
      situation: { kind: 'question', prompt, question: prompt, takesOneKey: true },
      confidence: 'likely',
    };
  },
};

const barOfCommand: Rule = {
  name: 'bar-of-command',
  // A shell with hooks marks its prompt, so while its plain command runs, a sign with no blank after it is progress.
  read({ view: { line }, layer: { hasHooks, isBehindRelay, command } }) {
    const isRunning = hasHooks && isBehindRelay && command !== undefined && !command.entry;
    return isRunning && /[#%$]$/.test(line) ? question(line, 'none') : undefined;
  },
};

export const RELAY_RULES: Rule[] = [pagerPrompt, barOfCommand];
