import type { Modes } from '../../os/device.js';
import type { Evidence } from '../../os/evidence.js';
import type { Entry } from '../../programs/entry.js';
import type { Profile } from '../../programs/profile.js';
import { TRANSACTION_PROMPT } from '../../programs/prompts.js';
import type { Display } from '../../screen/screen.js';
import type { StyledRow, View } from '../../screen/view.js';

export interface MenuItem {
  label: string;
  checked: boolean;
}

export interface Menu {
  active: MenuItem;
  /** Space ticks items, and Enter submits them. */
  multiple: boolean;
  /** Space chooses the one item, and Enter submits it. */
  isRadio?: boolean;
  /** The items stand in one row, as Yes and No do. */
  sideways: boolean;
  /** The line of the view at which it starts. */
  top: number;
}

export interface Question {
  kind: 'question' | 'password';
  prompt: string;
  /** The words that identify it, without a reply that is being typed. */
  question: string;
  /** It is the question that a reply is being typed at, and it has not taken that reply yet. */
  continued?: boolean;
  /** The lines above that belong to it, nearest first. */
  block?: string[];
  /** What stands in its field: a value that the program put there or, once `continued`, all that shows. */
  value?: string;
  /** Its line, if that would be a command prompt should it come back after the reply. */
  mayBePrompt?: string;
  /** Nothing says that it asks: an event loop stands idle, and listens. */
  isIdle?: boolean;
  /** It was seen behind a relay, and may only be a command that has not ended its line. */
  mayBeAtWork?: boolean;
  /** True of a pager's, which takes each key as a command, and false of a text field. */
  takesOneKey?: boolean;
  /** End-of-file has raised it, and nothing is lost by leaving. */
  confirmsExit?: boolean;
  /** How many characters of a refused reply still stand in its field. */
  leftOver?: number;
  /** It decides nothing, so shuck turns its pages. */
  isDevicesPager?: boolean;
  /** It is a countdown, which goes on without a key. */
  endsByItself?: boolean;
  /** It is a filter behind a relay, or a device that reads a text, and takes any line. */
  readsData?: boolean;
  /** The numbered list above it, if it asks for one of those numbers. */
  items?: { number: string; label: string }[];
}

export interface CommandPrompt {
  kind: 'command' | 'continuation';
  prompt: string;
  /** Output without a newline, which the prompt follows on its line. */
  outputBefore: string;
  /**
   * Of a command prompt. `sure`: end-of-file does nothing but leave. `repeated`: it came back, but so would a
   * question whose reply was refused. `unproven`: only its form speaks for it.
   */
  trust?: 'sure' | 'repeated' | 'unproven';
  /** The shell itself said that this is its prompt. */
  isMarked?: boolean;
  /** There is evidence of a shell that takes shuck's hooks, and does not have them. */
  lacksHooks?: boolean;
  block?: string[];
  /** The editor has indented the line by itself. */
  indented?: boolean;
  /** It matches the caller's `prompt`. */
  isDeclared?: boolean;
  /** It has the form of a switch's or a board's. */
  isDevices?: boolean;
  /** A log has come after it, and the cursor stands below that. */
  isAboveLog?: boolean;
  /** No prompt shows yet. An Enter may bring it. */
  wakes?: boolean;
}

export interface MenuQuestion extends Menu {
  kind: 'menu';
  prompt: string;
  question: string;
}

export interface FullScreen {
  kind: 'screen';
  /** It is a multiplexer's, and the cursor stands at this prompt in one of its panes. */
  pane?: CommandPrompt;
  readsNoKeys?: boolean;
}

/** What reads the terminal. */
export type Situation = Question | CommandPrompt | MenuQuestion | FullScreen | { kind: 'filter' };

export const isAtPrompt = (situation: Situation): situation is CommandPrompt =>
  situation.kind === 'command' || situation.kind === 'continuation';

export const isSurePrompt = (at: Situation | undefined): at is CommandPrompt & { trust: 'sure' } =>
  at?.kind === 'command' && at.trust === 'sure';

/** It has the form of a command prompt, and may yet be a question. */
export const isUnproven = (
  at: Situation | undefined,
): at is CommandPrompt & { trust: 'repeated' | 'unproven' } => at?.kind === 'command' && at.trust !== 'sure';

/** The prompt at which a line would be entered, be it in a pane. */
export function promptOf(situation: Situation): CommandPrompt | undefined {
  if (situation.kind === 'screen') return situation.pane;
  return isAtPrompt(situation) ? situation : undefined;
}

/** Some clients show an open transaction in their prompt, where no statement is unfinished. */
export const isBetweenStatements = ({ kind, prompt }: CommandPrompt): boolean =>
  kind === 'command' || TRANSACTION_PROMPT.test(prompt);

export const asQuestion = ({ prompt, block }: CommandPrompt): Question => ({
  kind: 'question',
  prompt,
  question: prompt,
  block,
});

/** A prompt that has not proved itself is a question, but for a call that has a line to type at it. */
export const unlessUsed = (situation: Situation): Situation =>
  situation.kind === 'command' && situation.trust === 'unproven' ? asQuestion(situation) : situation;

/** Behind a relay, it has had no effect at a prompt that may be a device's. */
export const hasIgnoredEndOfFile = (situation: Situation, { turn, evidence }: Observation): boolean =>
  situation.kind === 'command' &&
  Boolean(situation.isDevices || situation.isDeclared) &&
  evidence.relay === 'remote' &&
  turn.typedAt.length > 0 &&
  turn.sent === 'end-of-file' &&
  turn.newlines === 0;

/** Nothing says that it asks, as with a dev server that takes shortcuts. */
export const isIdle = (situation: Situation): boolean =>
  situation.kind === 'question' && situation.isIdle === true;

/** Whether a person has added text to the cursor's line, and has not entered it. */
export function endsInPersonsText(
  { beforePersonsKeys, newlines, marked }: Pick<Turn, 'beforePersonsKeys' | 'newlines' | 'marked'>,
  line: string,
): boolean {
  const [before, shown] = [beforePersonsKeys?.trimEnd(), line.trimEnd()];
  return before !== undefined && shown !== before && shown.startsWith(before) && newlines === 0 && !marked;
}

/** How well the text alone shows that the program waits. It matters where the kernel does not say. */
export type Confidence = 'certain' | 'clear' | 'likely' | 'weak' | 'none';

export interface Reading {
  situation: Situation;
  confidence: Confidence;
}

/** One reason to think that a program waits for a certain thing. `read` gives nothing where it does not fit. */
export interface Rule {
  name: string;
  read(seen: Observation): Reading | undefined;
}

/** The program waits once it has been quiet for `quietMs`, or has kept repainting the same for `atMostMs`. */
export interface Delay {
  quietMs: number;
  atMostMs?: number;
  /** It counts only once it has been the verdict for this long. */
  atLeastMs?: number;
  doubtful?: boolean;
}

/** One look at the terminal, with its output read and its input consumed. */
export interface Observation {
  now: number;
  /** When the program last printed or was typed at. */
  lastActivityAt: number;
  /** The last verdict, and since when it has been that. */
  standing?: { key: string; since: number };
  turn: Turn;
  layer: TopLayer;
  intent: Intent;
  /** The caller's `prompt`. */
  declared?: { matches(line: string): boolean; matchIn(line: string): string | undefined };
  evidence: Evidence;
  /** Of the process that listens. */
  reader: Profile;
  modes: Modes;
  display: Display;
  view: View;
  /** Costly, so asked for only where colour decides. */
  styledRows(): StyledRow[];
  aroundCursor(): { before: string; after: string; below: string };
}

/** The reader that was last known to be on top, as the rules need it. */
export interface TopLayer {
  /** The process on this machine that listens for it. Absent before there is any layer. */
  reader?: number;
  isBehindRelay?: boolean;
  isPane?: boolean;
  isShell?: boolean;
  isDevice?: boolean;
  hasHooks?: boolean;
  /** Its editor takes every tab for a request to complete. */
  alwaysCompletes?: boolean;
  /** What it was last given, until its next prompt. Before there is any layer, that is the launch. */
  command?: { text: string; entry?: Entry };
  /** That command's text, or the launch's words. */
  line: string;
}

/** What went before. */
export interface Turn {
  /** The last thing sent: `text` is part of a reply, `enter` ends a line, `data` went to a filter. */
  sent: 'nothing' | 'text' | 'key' | 'escape' | 'enter' | 'data' | 'end-of-file';
  /** Since then: whether anything was printed, and how many newlines. */
  printed: boolean;
  newlines: number;
  /** A bell was all of it. */
  onlyRang?: boolean;
  /** The last line or reply, as far as it was typed. */
  typed: string;
  /** The question last replied to, and its line at that time, since the last command prompt. */
  repliedTo?: { situation: Question; line: string };
  /** The cursor's line, once that reply has been read back there. */
  lineWithReply?: string;
  /** In lower case, what the reader got since it was taken for a filter. */
  fed?: string;
  /** A question that came after that data, which may have answered it with no echo. */
  askedOfData?: string;
  /** The name of the program that was given data, if that was the last thing sent. */
  fedReader?: string;
  /** The command prompts that this foreground group has shown. */
  prompts: string[];
  /** The prompts of this group at which a line was typed. */
  typedAt: { prompt: string; line: string }[];
  /** What was typed since the last command prompt, if no question came between, and the process that showed it. */
  statement?: { prompt: string; text: string; reader?: number; isUnstarted?: boolean };
  /** A shell has marked the start of a prompt, and nothing was typed since. Both are the line up to the cursor. */
  marked?: { atStart: string; atEnd?: string; isOwn?: boolean; marksCommands?: boolean };
  /** The cursor's line as it was before a person's latest keys, if those were the last thing sent and ended no line. */
  beforePersonsKeys?: string;
  /** It was seen at this prompt, and nothing was sent since. */
  restingAt?: CommandPrompt;
  /** The question at which the last call returned, if nothing was sent since. */
  reported?: Question;
  /** The callers that have been shown it. */
  reportedTo?: string[];
  /** The last thing sent was an interrupt at a prompt, which some readers pass over without a sign. */
  isIdleInterrupt?: boolean;
  /** The last thing sent was a paste. */
  isPasted?: boolean;
  /** The last call returned at a wait, and nothing was sent since. */
  isWaitReported?: boolean;
  /** This group has shown a question or a prompt. */
  hasAsked: boolean;
  /** This group's event loop has shown a prompt, so it is no filter. */
  loopHasPrompted: boolean;
}

/** What the call has to offer. */
export interface Intent {
  hasInput: boolean;
  keepOpen: boolean;
  /** The call goes on with a terminal that an earlier one left running. */
  goesOn?: boolean;
  /** It has typed nothing yet, and its first line is empty. */
  wakes?: boolean;
  /** It has `answers`, `secrets` or `prompt`, so a console's line gets its input only at a prompt. */
  expectsDialogue?: boolean;
  /** Whether a key of `answers` or `secrets` is in these words. */
  namesQuestion?(words: string): boolean;
}
