import { lastWords, tailOf } from '../../text.js';
import { readAboveLog } from './above-log.js';
import { asks, asksByForm, asksOutright, repeats } from './asking.js';
import { withDeclared } from './declared-prompt.js';
import { FILTER, isInDialogue, ownLastWords } from './rule-helpers.js';
import { PROMPT_RULES } from './rules-at-prompt.js';
import { DEVICE_RULES, RELAY_RULES } from './rules-behind-relay.js';
import { WIDGET_RULES } from './rules-in-widget.js';
import { PROMPTLESS_RULES } from './rules-without-prompt.js';
import { showsShellWithoutHooks } from './shell-evidence.js';
import type { Confidence, Observation, Reading, Rule, Turn } from './situation.js';
import { isCommandPrompt } from './wording.js';

/** yash marks an unfinished line, and pads it until it wraps, after its hook has run. */
const PADDING = /^\S {20,}/;

/** What stood on the line at the mark is the last command's output, and the prompt may take a while to follow it. */
function confidenceInMark({ atStart, atEnd }: NonNullable<Turn['marked']>, line: string): Confidence {
  if (atEnd !== undefined) return 'certain';
  return ['', atStart.trim()].includes(line.trim()) ? 'none' : 'clear';
}

const markedPrompt: Rule = {
  name: 'marked-prompt',
  // A shell that marks its prompt needs no guessing. What it shows after that, unasked, is a job's output.
  read({ turn: { marked }, view: { line, beforeCursor }, modes }) {
    if (!marked || (modes.canonical && !marked.isOwn)) return undefined;
    const { atStart, atEnd } = marked;
    const shown = atEnd ?? beforeCursor;
    const hasGrown = beforeCursor !== shown && (beforeCursor.startsWith(shown) || !beforeCursor.trim());
    const confidence = confidenceInMark(marked, line);
    if ((confidence === 'none' && !marked.isOwn) || (hasGrown && asks(line))) return undefined;
    const whole = hasGrown ? shown : beforeCursor;
    const prompt = tailOf(
      (whole.startsWith(atStart) ? whole.slice(atStart.length) : whole).replace(PADDING, ''),
    );
    const situation = {
      kind: 'command',
      prompt,
      outputBefore: hasGrown ? line : '',
      trust: 'sure',
      isMarked: true,
    } as const;
    return { situation, confidence };
  },
};

const echoOff: Rule = {
  name: 'echo-off',
  // Programs hide the echo in line mode only to read a secret.
  read(seen) {
    const { modes, view } = seen;
    if (!modes.canonical || modes.echo) return undefined;
    const prompt = tailOf(view.line) || tailOf(lastWords(view.above));
    const confidence = view.line.trim() || asks(ownLastWords(seen)) ? 'clear' : 'none';
    return { situation: { kind: 'password', prompt, question: prompt }, confidence };
  },
};

const plainFilter: Rule = {
  name: 'plain-filter',
  // Its output is no question, whatever that says, and nor is a heading that a script printed before it. But
  // any program may have that name, so it is not believed of one that asks before it has read, or shows a prompt.
  read(seen) {
    const { evidence, reader, modes, view, turn, intent } = seen;
    const takesData = turn.fedReader === evidence.readerName || (intent.hasInput && !view.line.trim());
    if (!takesData || !modes.canonical || !reader.isPlainFilter) return undefined;
    const isAsking =
      turn.fed === undefined
        ? asksByForm(ownLastWords(seen))
        : view.line.endsWith(' ') && asks(view.line) && !repeats(view.line, turn.fed);
    return isAsking ? undefined : FILTER;
  },
};

const filterOutput: Rule = {
  name: 'filter-output',
  // A filter's output may end in anything. It has to look like a prompt in every way to count as one.
  read({ modes, view: { line }, turn, intent }) {
    if (turn.fed === undefined || !modes.canonical || !line.trim()) return undefined;
    const spaced = line.endsWith(' ');
    const prompts =
      (asks(line) && (spaced || !intent.hasInput || asksOutright(line))) || (spaced && isCommandPrompt(line));
    return prompts && !repeats(line, turn.fed) ? undefined : FILTER;
  },
};

/** In line mode, a relay may only be passing data on. */
const mayBeDevice = (seen: Observation): boolean => seen.evidence.relay === 'remote' || isInDialogue(seen);

const ALWAYS = (): boolean => true;

/** In order. A group is tried only where its condition holds. */
const TABLE: [applies: (seen: Observation) => boolean, rules: Rule[]][] = [
  [ALWAYS, [markedPrompt, echoOff]],
  [({ evidence }) => evidence.relay === 'remote', RELAY_RULES],
  [(seen) => mayBeDevice(seen) && (seen.turn.sent !== 'text' || seen.turn.newlines > 0), DEVICE_RULES],
  // A shell highlights what has been pasted at its prompt, as a menu does its item.
  [
    ({ modes, turn, layer }) => !modes.canonical && !(turn.isPasted && layer.hasHooks && !layer.command),
    WIDGET_RULES,
  ],
  [ALWAYS, [plainFilter, filterOutput]],
  [({ view }) => view.line.trim() !== '', PROMPT_RULES],
  [ALWAYS, PROMPTLESS_RULES],
];

interface Recognised {
  rule: string;
  reading?: Reading;
}

function firstThatFits(seen: Observation): Recognised {
  for (const [applies, rules] of TABLE) {
    for (const { name, read } of applies(seen) ? rules : []) {
      const reading = read(seen);
      if (reading) return { rule: name, reading };
    }
  }
  return { rule: 'no-sign-of-waiting' };
}

/** Where there is evidence of a shell, what it shows is its prompt, whatever else that looks like. */
function withShellEvidence(found: Recognised, seen: Observation): Recognised {
  const { situation, confidence } = found.reading ?? {};
  const isCommand = situation?.kind === 'command';
  // A bare sign that an earlier shell had for its prompt may be no more than the end of this one's.
  const isWhole = isCommand && (situation.prompt.length > 1 || !seen.layer.command?.entry);
  const { prompt, outputBefore } = isWhole
    ? situation
    : { prompt: tailOf(seen.view.beforeCursor), outputBefore: '' };
  if (situation?.kind === 'password' || !showsShellWithoutHooks(prompt, seen)) return found;
  return {
    rule: isCommand ? found.rule : 'shell-prompt',
    reading: {
      situation: {
        ...(isCommand && situation),
        kind: 'command',
        prompt,
        outputBefore,
        trust: 'sure',
        lacksHooks: true,
      },
      confidence: confidence === 'certain' && isCommand ? confidence : 'clear',
    },
  };
}

function atCursor(seen: Observation): Recognised {
  const found = firstThatFits(seen);
  if (!seen.declared) return withShellEvidence(found, seen);
  const reading = withDeclared(found.reading, seen);
  return { rule: reading === found.reading ? found.rule : 'declared-prompt', reading };
}

/** A relay that shows no wait at its cursor may have its prompt above a log, or may sleep until Enter. */
function orAtConsole(found: Recognised, seen: Observation): Recognised {
  const { situation, confidence } = found.reading ?? {};
  const isOnLine = seen.view.line.trim() !== '' && confidence !== 'none' && confidence !== 'weak';
  if (!mayBeDevice(seen) || seen.turn.marked || isOnLine || situation?.kind === 'menu') return found;
  const reading = readAboveLog(seen, (cut) => atCursor(cut).reading);
  if (reading) return { rule: 'above-log', reading };
  if (!seen.intent.wakes || (situation && confidence !== 'none')) return found;
  const asleep = {
    kind: 'command',
    prompt: '',
    outputBefore: seen.view.line,
    trust: 'unproven',
    wakes: true,
  } as const;
  return { rule: 'silent-relay', reading: { situation: asleep, confidence: 'weak' } };
}

/** What the terminal's text and modes say that the program waits for, supposing that it waits. */
export function recognise(seen: Observation): Recognised {
  const found = orAtConsole(atCursor(seen), seen);
  const { restingAt } = seen.turn;
  const { situation, confidence } = found.reading ?? {};
  const isDoubted = confidence === undefined || confidence === 'weak' || confidence === 'none';
  if (!restingAt || situation?.kind === 'command' || !isDoubted) return found;
  // A background job may print after the prompt, but the reader is still the one that showed it.
  const reading: Reading = { situation: { ...restingAt, outputBefore: seen.view.line }, confidence: 'clear' };
  return { rule: 'still-at-prompt', reading };
}
