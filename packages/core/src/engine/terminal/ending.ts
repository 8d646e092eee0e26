/**
 * When a program may be ended, and how. shuck ends a waiting program only if it knows that it waits, and can end it
 * unanswered. Behind a relay it knows neither: a colon may be progress, and a hang-up is end-of-file over there.
 */
import { splitOptions } from '../../programs/command-options.js';
import { profileOf } from '../../programs/profile.js';
import { namesConsole, programsInLine } from '../../programs/programs-in-line.js';
import { SSH } from '../../programs/wrappers.js';
import { lastWords } from '../../text.js';
import { isYesOrNo } from '../detect/choices.js';
import { hasIgnoredEndOfFile, isSurePrompt, type Observation, type Situation } from '../detect/situation.js';

/** Where the program runs. On a `console` or in a multiplexer it goes on when the relay has left. */
export type Place = 'here' | 'far-terminal' | 'far-pipe' | 'console';

/** What is known of a program behind a relay, once that relay has been ended. */
export type FarEnd = 'interrupted' | 'hung-up' | 'no-terminal' | 'left';

/** Behind a relay, only its words tell a menu's prompt from a REPL's. */
const MENU_PROMPT = /\b(?:choice|choose|select(?:ion)?|option|menu|action|answer)\b(?!.*(?:[$#%]|[=\])]>)$)/i;

const LONGEST_REPLIES = 100;

/** A program with no terminal has asked, or has been given nothing but yes or no, which is no data for a filter. */
export function asksBehindRelay({ reader, layer, turn: { hasAsked, fed = '' } }: Observation): boolean {
  const areReplies =
    fed.trim() !== '' &&
    fed.length < LONGEST_REPLIES &&
    fed
      .trim()
      .split(/\s+/)
      .every((word) => /^[yn]$/.test(word) || isYesOrNo(word));
  const mayBeAsked = areReplies && !profileOf(programsInLine(layer.line).at(-1)?.[0]).isPlainFilter;
  return reader.isRemoteRelay === true && (hasAsked || mayBeAsked);
}

/** A shell's `read` fails at end-of-file, and its script goes on with an empty reply. So one that has asked gets none. */
export function goesOnAfterEndOfFile(situation: Situation, seen: Observation): boolean {
  const { evidence, layer, turn, reader } = seen;
  if (situation.kind === 'filter')
    return (evidence.isScript === true && turn.hasAsked) || asksBehindRelay(seen);
  if (situation.kind !== 'command' || situation.isMarked || situation.lacksHooks) return false;
  if (situation.isDeclared) return evidence.isScript === true;
  if (evidence.relay === 'remote' || reader.isRemoteRelay) return MENU_PROMPT.test(situation.prompt);
  const isOwnRead = layer.hasHooks === true && layer.reader === evidence.reader;
  return evidence.isScript === true || isOwnRead;
}

const TMUX_STATUS = /^\[[^\]]+\] \d+:/;

const HOST_KEY_QUESTION = /continue connecting \(yes\/no|^Please type 'yes'/;

/**
 * ssh blocks on the terminal only for a question of its own, while a container's client always has a thread that does.
 * Where the system does not show that, the modes or the words do: no far program can switch this terminal's echo off.
 */
export const asksByItself = ({ evidence, reader, modes, view }: Observation): boolean =>
  (evidence.state === 'reading' && !reader.isContainerClient) ||
  (modes.canonical && (!modes.echo || HOST_KEY_QUESTION.test(view.line)));

/** A further ssh over there runs a command with no terminal, so Ctrl+C ends only that ssh. */
export function endsInFarPipe(lines: string[]): boolean {
  const [, ...later] = lines.flatMap(programsInLine).filter(([name]) => name === 'ssh');
  const { options, operands } = splitOptions(later.at(-1)?.slice(1) ?? [], SSH, 1);
  return operands.length > 1 && !options.has('-t');
}

/** `lines` are those that have led here, from the launch on. */
export function placeOf(seen: Observation, lines: string[], screenText: () => string): Place {
  const { evidence, layer, display, reader } = seen;
  if (evidence.relay !== 'remote') return evidence.hasClient && !asksByItself(seen) ? 'far-pipe' : 'here';
  // A login may start a multiplexer by itself.
  const isUnaskedScreen = display.alternate && layer.command?.entry?.isRemote === true;
  const showsPanes =
    layer.isPane || isUnaskedScreen || (display.alternate && TMUX_STATUS.test(lastWords(screenText())));
  return showsPanes || reader.isConsole || lines.some(namesConsole) ? 'console' : 'far-terminal';
}

/** At a console, end-of-file would log out a shell that stays for the next user. A device may just ignore it. */
export function isLeftByClosing(place: Place, situation: Situation | undefined, seen: Observation): boolean {
  if (!isSurePrompt(situation) || place === 'here') return false;
  return place === 'console' || seen.reader.isConsole === true || hasIgnoredEndOfFile(situation, seen);
}

/** At a command prompt nothing runs, and leaving is what end-of-file does there. */
export const isAtRest = (situation: Situation | undefined, seen: Observation): boolean =>
  isSurePrompt(situation) && !goesOnAfterEndOfFile(situation, seen);

/** Whether a terminal has to stay open at this wait. An unfinished statement is dropped by Ctrl+C. */
export function mustStayOpen(place: Place, situation: Situation, seen: Observation): boolean {
  const isBehindRelay = place === 'far-pipe' ? seen.reader.isRemoteRelay === true : place !== 'here';
  return isBehindRelay && situation.kind !== 'continuation' && !isAtRest(situation, seen);
}
