/** Whether the reader is a shell that hooks may be typed at. A switch or a database would take them for a command. */
import ansiRegex from 'ansi-regex';
import { FIRMWARE_PROMPT } from '../../programs/devices.js';
import {
  CHANGES_PROMPT,
  EDITED_SHELL_PROMPTS,
  POWERSHELL_PROMPT,
  READS_BY_ITSELF,
  SHELL_PROMPTS,
  SHELL_SIGN,
  SHOWS_FOLDER,
  THEME_SIGN,
} from '../../programs/shell-prompts.js';
import { lastWords } from '../../text.js';
import { asks } from './asking.js';
import { isLineEditor } from './rule-helpers.js';
import type { Observation, TopLayer } from './situation.js';
import { isContinuation } from './wording.js';

const LONGEST_PROMPT = 400;

/** The kernel sees only a relay, and not what reads on its far side. */
export const isRelayed = ({ evidence, reader }: Observation): boolean =>
  evidence.relay === 'remote' || reader.isRemoteRelay === true;

function promptShowsShell(prompt: string, { display, view }: Observation): boolean {
  if (view.beforeCursor.endsWith(' ') && SHELL_PROMPTS.some((form) => form.test(prompt))) return true;
  if (!display.bracketedPaste) return false;
  const isThemed = THEME_SIGN.test(prompt) && SHOWS_FOLDER.test(`${lastWords(view.above)}\n${prompt}`);
  return (isThemed && !/[=*!]#$/.test(prompt)) || EDITED_SHELL_PROMPTS.some((form) => form.test(prompt));
}

const isGivenPrompt = (prompt: string, { evidence: { givenPrompt } }: Observation): boolean =>
  givenPrompt !== undefined && prompt === lastWords(givenPrompt.replace(ansiRegex(), '')).trim();

/** The cursor stands after a prompt, with nothing typed there and nothing drawn below. */
function isAtEmptyPrompt(prompt: string, seen: Observation): boolean {
  const { turn, view, display } = seen;
  const isTypedAt = ['key', 'text', 'escape', 'data'].includes(turn.sent) && turn.newlines === 0;
  // A second prompt may stand at the right margin.
  const endsAtCursor = /^(?:\s*$| {2,})/.test(view.line.slice(view.beforeCursor.length));
  const isDrawn = Boolean(view.below) || display.cursorHidden || prompt.length > LONGEST_PROMPT;
  const mayContinue =
    isContinuation(prompt, true) && !(turn.sent === 'nothing' && isGivenPrompt(prompt, seen));
  return prompt !== '' && endsAtCursor && !isTypedAt && !isDrawn && !mayContinue;
}

const hasLostHooks = ({ hasHooks, command }: TopLayer): boolean =>
  hasHooks === true && CHANGES_PROMPT.test(command?.text ?? '') && !READS_BY_ITSELF.test(command?.text ?? '');

/** For a reader with no prompt: it is the shell itself, whose prompt goes elsewhere, as after `exec 2>log` in dash. */
export const readsCommandsUnseen = ({ evidence, layer }: Observation): boolean =>
  evidence.isInteractiveShell === true && /^\s*exec\s.*>/.test(layer.command?.text ?? '');

function isShellBehindRelay(prompt: string, seen: Observation): boolean {
  const { layer, modes, display } = seen;
  const { text = '', entry } = layer.command ?? {};
  // Without a terminal over there, the hooks would have nowhere to write.
  if (modes.canonical || FIRMWARE_PROMPT.test(prompt)) return false;
  // A command that enters nothing may print a log that ends in a prompt. It does not turn an editor's modes on.
  const mayBeOutput =
    layer.hasHooks && layer.isBehindRelay && !entry && !display.bracketedPaste && !hasLostHooks(layer);
  if (promptShowsShell(prompt, seen)) return !mayBeOutput;
  if (SHELL_SIGN.test(prompt)) return entry?.namesShell || hasLostHooks(layer);
  return entry?.namesShell
    ? display.bracketedPaste && !asks(prompt)
    : hasLostHooks(layer) && text.includes(prompt);
}

/** The kernel has said that the reader is an interactive shell, which may yet be asking something. */
function isAtOwnPrompt(prompt: string, seen: Observation): boolean {
  const { evidence, layer, view } = seen;
  const { text = '', entry } = layer.command ?? {};
  const isAnyPrompt =
    isGivenPrompt(prompt, seen) ||
    (!asks(prompt) && (isLineEditor(seen) || /[$#%>] $/.test(view.beforeCursor)));
  if (!layer.hasHooks || layer.reader !== evidence.reader || entry?.replaces)
    // A shell that is given its script on standard input has the command line of an interactive one.
    return isAnyPrompt && (entry !== undefined || !(text.includes('<') || READS_BY_ITSELF.test(text)));
  if (READS_BY_ITSELF.test(text)) return false;
  if (hasLostHooks(layer)) return isAnyPrompt || text.includes(prompt);
  // It had hooks, so this may be a question from one of its functions. Only dash reads its commands in line mode.
  return SHELL_SIGN.test(prompt) && (isLineEditor(seen) || /^(?:da)?sh$/.test(evidence.readerName ?? ''));
}

export function showsShellWithoutHooks(prompt: string, seen: Observation): boolean {
  const { evidence, reader, layer, turn } = seen;
  if (turn.marked?.isOwn || turn.statement?.isUnstarted || !isAtEmptyPrompt(prompt, seen)) return false;
  if (isRelayed(seen)) return isShellBehindRelay(prompt, seen);
  if (evidence.isInteractiveShell) return isAtOwnPrompt(prompt, seen);
  if (reader.hasOwnOptions) return POWERSHELL_PROMPT.test(prompt);
  if (!reader.takesHooks) return false;
  if (layer.command?.entry?.namesShell) return SHELL_SIGN.test(prompt);
  return evidence.isInteractiveShell === undefined && promptShowsShell(prompt, seen);
}
