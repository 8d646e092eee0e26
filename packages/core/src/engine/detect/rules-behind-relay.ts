/** The rules for what cannot be probed, since it runs on the far side of a relay. */
import {
  BRACKET_PROMPT,
  CONFIRMATION,
  isCountdown,
  isDevicePrompt,
  PAGER,
  TEXT_ENTRY,
} from '../../programs/devices.js';
import { profileOf } from '../../programs/profile.js';
import { programsInLine, startsConsole } from '../../programs/programs-in-line.js';
import { tailOf } from '../../text.js';
import { asks, asksForSecret, asksOutright } from './asking.js';
import { ownLastWords, question } from './rule-helpers.js';
import type { Observation, Rule } from './situation.js';
import { isContinuation, promptStart } from './wording.js';

const LONGEST_PAGER_PROMPT = 120;
/** Logs end lines with a colon too, so behind a relay it takes such a word. */
const ASKS_FOR =
  /^(?!\w+ing\b|.*\bwait\b).{0,40}\b(?:name|type|input|password|choose|choice|select)\b[^:]{0,30}:$/i;

/** A plain command of a shell is at work, or the launch has named one that has shown no prompt yet. */
function runsFarCommand({ layer: { isShell, command, reader, line }, turn }: Observation): boolean {
  const isPlain = command !== undefined && !command.entry && !startsConsole(line);
  return isPlain && (reader === undefined ? turn.typedAt.length === 0 : isShell === true);
}

const pagerPrompt: Rule = {
  name: 'pager-prompt',
  // A pager that stays on the normal screen ends a page with a few words in reverse video, and waits after them.
  read(seen) {
    const {
      view: { line, beforeCursor },
      turn,
      display,
      styledRows,
    } = seen;
    const prompt = line.trim();
    if (!prompt || prompt.length > LONGEST_PAGER_PROMPT || beforeCursor.trim() !== prompt || turn.marked)
      return undefined;
    // Colours are costly to read, so they are asked for only where the words allow a pager.
    const isReversed = (): boolean => {
      const runs = styledRows().findLast(({ text }) => text.trim() === prompt)?.runs ?? [];
      return (
        runs.length > 0 && runs.every(({ text, background }) => background === 'reverse' || !text.trim())
      );
    };
    const hasPagersWords = PAGER.test(prompt);
    if (hasPagersWords && !runsFarCommand(seen))
      return {
        situation: {
          kind: 'question',
          prompt,
          question: prompt,
          block: [],
          takesOneKey: true,
          isDevicesPager: true,
        },
        confidence: 'clear',
      };
    const isPagers = hasPagersWords || (prompt === ':' && display.applicationCursor);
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
  read(seen) {
    const { line } = seen.view;
    const isRunning = seen.layer.hasHooks && seen.layer.isBehindRelay && runsFarCommand(seen);
    return isRunning && /[#%$]$/.test(line) ? question(line, 'none') : undefined;
  },
};

const oneKeyQuestion: Rule = {
  name: 'one-key-question',
  // An Enter after its key would go to whatever reads next.
  read(seen) {
    const { view, turn } = seen;
    const isSpent = turn.repliedTo?.situation.takesOneKey && turn.sent === 'text' && turn.newlines === 0;
    const words = tailOf(view.line) || ownLastWords(seen);
    const endsByItself = isCountdown(words);
    const confirms =
      CONFIRMATION.test(isSpent ? words.replace(/(?<=\]).$/, '') : words) && !runsFarCommand(seen);
    if (!endsByItself && !confirms) return undefined;
    const situation = {
      kind: 'question',
      prompt: words,
      question: words,
      takesOneKey: true,
      endsByItself,
    } as const;
    return { situation, confidence: isSpent ? 'none' : 'clear' };
  },
};

const devicePrompt: Rule = {
  name: 'device-prompt',
  // These forms need no proof, unless a script may show them. A name in brackets is one only after the same name in another.
  read(seen) {
    const { line, beforeCursor } = seen.view;
    const prompt = line.trim();
    const isCommands = runsFarCommand(seen);
    if ((isCommands && seen.layer.isShell) || beforeCursor.trim() !== prompt || asksForSecret(prompt))
      return undefined;
    const name = BRACKET_PROMPT.exec(beforeCursor)?.[1];
    const isNamedSo = (earlier: string): boolean =>
      name?.startsWith(earlier.replace(/^\w*[<[][~*]?|[>\]]$/g, '')) === true;
    const isSure = name ? seen.turn.prompts.some(isNamedSo) : isDevicePrompt(beforeCursor);
    const followsOutput = promptStart(line, seen.turn.prompts, undefined) > 0;
    if (!(name || isSure) || followsOutput || isContinuation(line, false)) return undefined;
    const byForm = isSure && (!isCommands || beforeCursor.endsWith(' ')) ? 'clear' : 'weak';
    const isBack = seen.turn.typedAt.some((before) => before.prompt === prompt);
    return {
      situation: {
        kind: 'command',
        prompt,
        outputBefore: '',
        trust: (isSure && (!isCommands || /@|# $/.test(beforeCursor))) || isBack ? 'sure' : 'unproven',
        isDevices: true,
      },
      confidence: isBack ? 'certain' : byForm,
    };
  },
};

function readsItsInput(line: string): boolean {
  const [name, ...args] = programsInLine(line.replace(/>.*/, '')).at(-1) ?? [];
  const { isPlainFilter, alwaysReads, isCalculator } = profileOf(name);
  const namesNoFile = args.every((arg) => arg.startsWith('-'));
  return !/[|<;&]/.test(line) && Boolean(alwaysReads || ((isPlainFilter || isCalculator) && namesNoFile));
}

const readerWithoutPrompt: Rule = {
  name: 'far-reader-without-prompt',
  // Nothing shows that it reads, so its words have to ask, or its name has to say so.
  read(seen) {
    const { view, turn, layer } = seen;
    if (view.line.trim() || turn.marked) return undefined;
    const words = ownLastWords(seen);
    const takesText = words
      ? TEXT_ENTRY.test(words)
      : turn.repliedTo?.situation.readsData && turn.newlines === 1;
    const isFilter = runsFarCommand(seen);
    if (isFilter ? readsItsInput(layer.line) : takesText) {
      const situation = {
        kind: 'question',
        prompt: '',
        question: '',
        isIdle: isFilter,
        readsData: true,
      } as const;
      // A filter may fail to start, and the shell would then run its data.
      return { situation, confidence: turn.repliedTo?.situation.readsData ? 'likely' : 'weak' };
    }
    return ASKS_FOR.test(words) && !asksOutright(words) ? question(words, 'weak') : undefined;
  },
};

export const RELAY_RULES: Rule[] = [pagerPrompt, oneKeyQuestion, barOfCommand, readerWithoutPrompt];
export const DEVICE_RULES: Rule[] = [devicePrompt];
