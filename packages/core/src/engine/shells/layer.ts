/** A layer is one of the readers that are stacked in a terminal. This file says to which of them a prompt belongs. */

import type { Dialect } from '../../launch/shell-scripts.js';
import { SHELL_SIGN } from '../../programs/shell-prompts.js';
import type { PromptReport } from '../../screen/marks.js';
import { lastWords } from '../../text.js';
import type { Command } from '../commands/commands.js';
import type { CommandPrompt, Observation } from '../detect/situation.js';

export interface Hooks {
  nonce: string;
  dialect?: Dialect;
  /** Tells this shell's process from any other, wherever it runs. */
  process?: string;
  /** `user@host`, if the shell is behind a relay or is another user's. */
  account?: string;
  /** Absent until the first mark has come. */
  report?: PromptReport;
}

/** What listens, as this machine sees it. */
export interface LocalReader {
  /** The process, and its group. */
  reader?: number;
  group?: number;
  readerIsShell?: boolean;
  /** That process only passes the terminal on: it is a relay, or a multiplexer. */
  isBehindRelay: boolean;
}

export interface Layer extends LocalReader {
  name: string;
  /** It is on another machine, or in a container. */
  isRemote: boolean;
  isPane?: boolean;
  isShell: boolean;
  /** Its prompt is that of a switch or a board. */
  isDevice?: boolean;
  /** It has taken the place of the layer below, which so ends with it. */
  replaces?: boolean;
  /** Its latest. */
  prompt: string;
  hooks?: Hooks;
  /** Hooks were typed at it, and did not take. */
  refusedHooks?: boolean;
  /** What it was last given, until its next prompt. */
  command?: Command;
  hasHadCommand?: boolean;
  hasHadJob?: boolean;
  /** That of its last command. */
  status?: number;
  /** The last thing that it was sent is a word or a key for leaving. */
  isBeingLeft?: 'word' | 'key';
}

/** The layer on top, as those outside the terminal see it. It is empty before the first prompt. */
export type ReaderView = Readonly<Partial<Omit<Layer, keyof LocalReader>>>;

export const hasHooks = (layer: Layer | undefined): boolean => layer?.hooks?.report !== undefined;

export const accountIn = (prompt: string): string | undefined => /[\w.-]+@[\w.-]+/.exec(prompt)?.[0];

/** A prompt without what changes within one shell. Its digits stay, since they may be all that tells two hosts apart. */
const identityOf = (prompt: string): string => accountIn(prompt) ?? prompt.replace(/[~/][^\s$#%>]*/g, '/');

const shows = (layer: Layer, prompt: string): boolean => identityOf(layer.prompt) === identityOf(prompt);

/** The relay or the multiplexer behind which this layer was is no longer what listens. */
export const isCutOff = (layer: Layer, now: LocalReader): boolean =>
  layer.isBehindRelay &&
  now.reader !== undefined &&
  (now.group !== layer.group || (now.reader !== layer.reader && !now.isBehindRelay));

/** Whether a new prompt cannot be the one that `layer`'s line was meant to lead to first. */
export function isLaterEntry({ command }: Layer, now: LocalReader, { view }: Observation): boolean {
  const { entry, hasEntered } = command ?? {};
  if (!entry?.next || hasEntered) return false;
  const hasComplained =
    lastWords(view.above).startsWith(`${entry.name}: `) &&
    !/warning|resolve host/.test(lastWords(view.above));
  return hasComplained || (entry.isRemote === true && !now.isBehindRelay);
}

function localOwner(stack: Layer[], top: Layer, at: CommandPrompt, now: LocalReader): Layer | undefined {
  const same = stack.findLast(({ reader, isBehindRelay }) => reader === now.reader && !isBehindRelay);
  if (now.readerIsShell) return same;
  // The portable probe may take a REPL's child for the reader.
  if (!top.isShell && shows(top, at.prompt)) return top;
  return same?.readerIsShell ? undefined : same;
}

function ownerBehindRelay(stack: Layer[], top: Layer, at: CommandPrompt): Layer | undefined {
  if (hasHooks(top)) return top.command ? undefined : top;
  if (shows(top, at.prompt)) return top;
  const lower = stack.findLast((layer) => layer.isBehindRelay && !hasHooks(layer) && shows(layer, at.prompt));
  // A REPL or a switch changes its prompt with its mode, and a shell with its folder.
  const isNew = top.isShell
    ? top.command?.entry || !SHELL_SIGN.test(at.prompt) || (accountIn(top.prompt) && accountIn(at.prompt))
    : at.lacksHooks || top.command?.entry;
  return lower ?? (isNew ? undefined : top);
}

/** The layer that shows a prompt which has none of shuck's marks. Nothing if it is a new one. */
export function ownerOf(stack: Layer[], at: CommandPrompt, now: LocalReader): Layer | undefined {
  const top = stack.at(-1);
  if (!top || now.isBehindRelay !== top.isBehindRelay) return undefined;
  return now.isBehindRelay ? ownerBehindRelay(stack, top, at) : localOwner(stack, top, at, now);
}

export function notePrompt(
  layer: Layer,
  { prompt, lacksHooks, isMarked, isDevices }: CommandPrompt,
  now: LocalReader,
): void {
  const looksLikeShell = !isDevices && SHELL_SIGN.test(prompt) && (now.isBehindRelay || accountIn(prompt));
  layer.isShell ||= Boolean(now.readerIsShell || lacksHooks || isMarked || looksLikeShell);
  layer.isDevice = !layer.isShell && now.isBehindRelay && (layer.isDevice || isDevices);
  Object.assign(layer, { prompt, reader: now.reader, group: now.group, isBeingLeft: undefined });
}
