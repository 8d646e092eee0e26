/** The far side of a relay cannot be probed, so these waits count only after a long quiet. */
import { hostIn, LOGIN, TELNET_GREETING } from '../../programs/devices.js';
import { lastWords } from '../../text.js';
import { asks, asksOutright } from './asking.js';
import { isRelayed } from './shell-evidence.js';
import type { Observation, Situation } from './situation.js';
import { isCommandPrompt } from './wording.js';

type Doubt = (situation: Situation, seen: Observation) => boolean;

const COLON_RULES = ['question-on-line', 'far-reader-without-prompt'];

const followsFarLine = ({ evidence, turn, layer }: Observation): boolean =>
  evidence.relay === 'remote' && turn.sent === 'enter' && !layer.isShell;

/** A telnet server may be slow to ask for raw mode. */
const hasOnlyGreeted: Doubt = ({ kind }, { reader, turn, view }) =>
  kind === 'filter' &&
  reader.isConsole === true &&
  turn.fed === undefined &&
  TELNET_GREETING.test(lastWords(view.above));

/** It is a question only because it is not the declared prompt. */
const asksNothing: Doubt = (situation, seen) =>
  situation.kind === 'question' &&
  seen.declared !== undefined &&
  followsFarLine(seen) &&
  !situation.takesOneKey &&
  situation.prompt !== '' &&
  !asks(situation.prompt);

/** A device keeps its name in every mode, unless it was told to go to another. */
const hasNewName: Doubt = (situation, seen) =>
  situation.kind === 'command' &&
  seen.layer.isDevice === true &&
  followsFarLine(seen) &&
  !seen.declared &&
  !seen.layer.command?.entry &&
  !seen.turn.prompts.some((known) => hostIn(known) === hostIn(situation.prompt));

/** A command at work often ends its line with a colon. The relay's own questions are told by the way that it blocks for them. */
function asksOnlyByColon(prompt: string, seen: Observation): boolean {
  const { evidence, turn, display, intent } = seen;
  const isEchoOfKeys = turn.sent === 'key' && turn.newlines === 0;
  if (!isRelayed(seen) || evidence.state === 'reading' || isEchoOfKeys || display.parked) return false;
  return !(
    asksOutright(prompt) ||
    intent.namesQuestion?.(prompt) ||
    LOGIN.test(prompt) ||
    isCommandPrompt(prompt)
  );
}

/** The situation, if it may only be a pause. `rule` is the one that has found it. */
export function relayDoubt(situation: Situation, rule: string, seen: Observation): Situation | undefined {
  if ([hasOnlyGreeted, asksNothing, hasNewName].some((doubts) => doubts(situation, seen))) return situation;
  const isByColon = situation.kind === 'question' && !situation.readsData && COLON_RULES.includes(rule);
  return isByColon && asksOnlyByColon(situation.prompt, seen)
    ? { ...situation, mayBeAtWork: true }
    : undefined;
}
