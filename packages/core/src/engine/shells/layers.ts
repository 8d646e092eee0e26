/**
 * The readers that are stacked in a terminal: a shell, the remote shell that ssh leads to, python there. A layer is
 * entered at its first prompt, and has ended once one below it shows its own again.
 */

import { hostname } from 'node:os';
import { HOP } from '../../programs/devices.js';
import { type Entry, entryOfLine } from '../../programs/entry.js';
import { SSH_FAILURE } from '../../programs/hidden-entry.js';
import { baseName } from '../../programs/profile.js';
import { asksToLeave, LEAVING_KEY, STARTS_JOB } from '../../programs/shell-prompts.js';
import type { Mark, PromptReport } from '../../screen/marks.js';
import type { Actor } from '../../types.js';
import type { Command } from '../commands/commands.js';
import type { EnteredLine } from '../commands/line-model.js';
import { isRelayed } from '../detect/shell-evidence.js';
import {
  type CommandPrompt,
  isBetweenStatements,
  isSurePrompt,
  type Observation,
  promptOf,
  type Situation,
  type TopLayer,
} from '../detect/situation.js';
import { keystrokesOf, type Typing } from '../keyboard/typing.js';
import {
  accountIn,
  type Hooks,
  hasHooks,
  isCutOff,
  isLaterEntry,
  type Layer,
  type LocalReader,
  notePrompt,
  ownerOf,
} from './layer.js';

const MAX_LAYERS = 32;
const MAX_ENDS = 8;
const MAX_COMMAND = 16 * 1024;

const BECOMES_SHELL = /^(?:chroot|nsenter)$/;

/** A shell on this machine, in the words of the probe. */
const ownProcess = (pid: number | undefined): string => `${hostname()} ${pid} ${process.getuid?.()}`;

export interface LayerEnd {
  name: string;
  isRemote: boolean;
  /** Absent where no shell has given it. */
  status?: number;
  /** Another command followed on the line that entered it, and the status is that one's. */
  isFollowed?: boolean;
  hasPrompted: boolean;
  wasLeft: boolean;
  /** Only a prompt that looks like an earlier one speaks for it. */
  isInferred: boolean;
}

interface Surroundings {
  hide(text: string): string;
  onStatus(command: Command, status: number): void;
}

export class Layers {
  /** Settles once every command has its `entry`. */
  parsed: Promise<unknown> | undefined;
  /** Those that no call has reported yet. */
  readonly ends: LayerEnd[] = [];
  /** The last command, if that names no way into a layer and has not been seen to succeed. */
  unexplained: { command: Command; status?: number } | undefined;
  private readonly stack: Layer[] = [];
  /** From a shell's own marks, for the prompt that follows. */
  private foreignStatus: number | undefined;

  constructor(
    private readonly launch: { name: string; line: string; entry?: Entry; hooks?: Hooks },
    private readonly terminal: Surroundings,
  ) {}

  get top(): Layer | undefined {
    return this.stack.at(-1);
  }

  get forRules(): TopLayer {
    const { top } = this;
    if (!top) return { command: { text: '', entry: this.launch.entry }, line: this.launch.line };
    const { reader, isBehindRelay, isPane, isShell, isDevice, command } = top;
    const alwaysCompletes = top.hooks?.dialect === 'ash' && !(command?.hasStarted || command?.hasEntered);
    const line = command?.text ?? '';
    return {
      reader,
      isBehindRelay,
      isPane,
      isShell,
      isDevice,
      command,
      line,
      hasHooks: hasHooks(top),
      alwaysCompletes,
    };
  }

  /** The launch, and what each layer has been given and is still at. */
  get commandLines(): string[] {
    return [this.launch.line, ...this.stack.flatMap(({ command }) => command?.text ?? [])];
  }

  /** Of the last command in the launched shell, or in the one that the launch has led to. */
  get launchStatus(): number | undefined {
    const { entry } = this.launch;
    const [first] = this.stack;
    return entry && !entry.isFollowed && first?.hasHadCommand ? first.status : undefined;
  }

  /** It changes when any shell marks a new prompt. */
  get promptCount(): number {
    return this.stack.reduce((sum, { hooks }) => sum + (hooks?.report?.count ?? 0), 0);
  }

  /** A line has put a job into the background behind a relay, where no process can be seen. */
  get mayHaveFarJobs(): boolean {
    return this.stack.some(({ isRemote, hasHadJob }) => isRemote && hasHadJob);
  }

  get shellCount(): number {
    return this.stack.filter(({ isShell }) => isShell).length;
  }

  /** Of the shell that is on top, or that runs what is. */
  get place(): { folder?: string; where?: string } {
    const { report, account } = this.stack.findLast(({ isShell }) => isShell)?.hooks ?? {};
    const folder = report && this.terminal.hide(report.folder);
    return { folder, where: report && account && `${this.terminal.hide(account)}:${folder}` };
  }

  /** A relay has been started, and must show a prompt before it gets any input. It may yet fail, and leave that to the shell. */
  get awaitsPrompt(): boolean {
    const { entry, hasEntered } = this.top?.command ?? {};
    return entry?.isRemote === true && !entry.mayNotPrompt && !hasEntered;
  }

  has(layer: Layer): boolean {
    return this.stack.includes(layer);
  }

  knows(nonce: string | undefined): boolean {
    return this.stack.some(({ hooks }) => hooks?.nonce === nonce);
  }

  /** Gives the command that it enters or continues, unless that runs nothing. */
  noteTyping(typing: Typing, entered: EnteredLine | undefined, actor: Actor): Command | undefined {
    const { top } = this;
    if (!top) return undefined;
    const isKey = typing.type === 'key' || typing.type === 'end-of-file';
    // A multiplexer is left by keys of the user's own choosing.
    if (isKey && (top.isPane || LEAVING_KEY.test(keystrokesOf(typing)))) top.isBeingLeft = 'key';
    if (typing.type === 'data' && top.command) top.command.hasEntered = true;
    return entered && this.enter(top, entered, actor);
  }

  /** Says whether the mark counts. `isRelaying`: the terminal is in the modes of a relay. */
  noteMark(mark: Mark, isRelaying: () => boolean): boolean {
    if (mark.nonce === undefined) return this.noteForeignMark(mark, isRelaying);
    const layer = this.stack.find(({ hooks }) => hooks?.nonce === mark.nonce) ?? this.launched(mark.nonce);
    if (!layer?.hooks) return false;
    if (mark.type === 'prompt') return this.noteReport(layer, layer.hooks, mark.report);
    if (mark.type === 'command' && layer.command) layer.command.hasStarted = true;
    return layer === this.top;
  }

  noteWaiting(situation: Situation, seen: Observation): void {
    const { evidence, reader, turn } = seen;
    const at = promptOf(situation);
    const isPane = situation.kind === 'screen' && at !== undefined;
    const now: LocalReader = {
      reader: evidence.reader,
      group: evidence.group,
      readerIsShell: reader.isShell ?? reader.takesHooks,
      isBehindRelay: isPane || isRelayed(seen),
    };
    if (turn.marked?.isOwn && this.top) {
      Object.assign(this.top, { ...now, prompt: at?.prompt ?? this.top.prompt });
      return;
    }
    const cutOff = this.stack.findIndex((layer) => isCutOff(layer, now));
    const sure = isSurePrompt(at) ? at : undefined;
    const owner = sure && ownerOf(cutOff < 0 ? this.stack : this.stack.slice(0, cutOff), sure, now);
    if (sure && owner) this.returnUnmarked(owner, sure);
    else if (cutOff >= 0) this.endFrom(cutOff, undefined, false);
    if (sure) notePrompt(owner ?? this.push(now, sure.prompt, isPane, seen), sure, now);
  }

  /** For an entry that has turned out only after its failure. */
  noteFailure(name: string, status: number | undefined): void {
    this.addEnd({ name, isRemote: true, status, hasPrompted: false, wasLeft: false, isInferred: false });
  }

  /** No look is made until this has settled. */
  awaitParser(work: Promise<unknown>): void {
    const parsed = Promise.all([work, this.parsed]).then(() => {
      if (this.parsed === parsed) this.parsed = undefined;
    });
    this.parsed = parsed;
  }

  /** The shell on top is about to get these. It may turn out to be one that had lost its own. */
  expectHooks(hooks: Hooks, parent: string): Layer | undefined {
    const { stack } = this;
    const below = stack.at(-2);
    const entry = below?.command?.entry;
    const isChild = below && parent === (below.hooks?.process ?? ownProcess(below.reader));
    // chroot and its like become the shell that they start, so for those a child may be the right one.
    if (isChild && entry?.next && (entry.isRemote || !entry.namesShell) && !BECOMES_SHELL.test(entry.name))
      this.passOverEntry(below);
    if (below?.hooks?.process !== undefined && below.hooks.process === hooks.process) stack.pop();
    const { top } = this;
    if (top?.command?.entry) top.command.hasEntered = true;
    return top && Object.assign(top, { hooks });
  }

  private launched(nonce: string): Layer | undefined {
    const { name, hooks } = this.launch;
    if (nonce !== hooks?.nonce || hooks.report) return undefined;
    this.stack.unshift({ name, hooks, prompt: '', isShell: true, isRemote: false, isBehindRelay: false });
    return this.stack[0];
  }

  private noteReport(layer: Layer, hooks: Hooks, report: PromptReport | undefined): boolean {
    // A prompt that is drawn again repeats its mark, and so does a log of this terminal that is being printed.
    if (!report || report.count <= (hooks.report?.count ?? 0)) return false;
    hooks.report = report;
    this.returnTo(layer, report.status, true);
    layer.isBeingLeft = undefined;
    return true;
  }

  /** Under shuck's hooks, other marks can only be those of a shell that has been entered from there. */
  private noteForeignMark(mark: Mark, isRelaying: () => boolean): boolean {
    const { top } = this;
    const command = top?.command;
    // fish marks the end of its prompt by itself, which no hook can do there.
    if (mark.type === 'ready' && top?.hooks?.dialect === 'fish' && !command) return true;
    if (hasHooks(top) && !(command && (command.entry || (!top?.isBehindRelay && isRelaying())))) return false;
    if (mark.type === 'status') this.foreignStatus = mark.code;
    if (mark.type === 'command' && command) command.hasStarted = true;
    return true;
  }

  private enter(top: Layer, { text, at, statement }: EnteredLine, actor: Actor): Command | undefined {
    const { hide } = this.terminal;
    const whole = statement.text.slice(0, MAX_COMMAND + 1);
    this.unexplained = undefined;
    const continued = isBetweenStatements(at) ? undefined : top.command;
    const command = continued ?? { text: '', actor, prompt: hide(at.prompt), where: this.place.where };
    command.text = hide(whole);
    top.command = command;
    top.hasHadCommand = true;
    top.hasHadJob ||= top.isShell && STARTS_JOB.test(text.slice(-MAX_COMMAND));
    top.isBeingLeft = asksToLeave(text) ? 'word' : undefined;
    this.foreignStatus = undefined;
    const hop = top.isDevice && HOP.exec(whole)?.[1];
    if (hop) command.entry = { name: hop, isRemote: true };
    if (top.isShell) this.findEntry(command, whole);
    // A shell repeats the last status for a line that runs nothing.
    return !whole.trim() || (at.isMarked && /^\s*#/.test(whole)) ? undefined : command;
  }

  private findEntry(command: Command, text: string): void {
    // The entry of a statement's earlier lines must not come after this one.
    const [parsing, earlier] = [entryOfLine(text), this.parsed];
    if (parsing) this.awaitParser(Promise.all([parsing, earlier]).then(([entry]) => (command.entry = entry)));
  }

  /** The prompt that has come is that of a later command on the line, as after `ssh box || bash`. */
  private passOverEntry({ command }: Layer): void {
    const { name = '', next } = command?.entry ?? {};
    if (!command || !next) return;
    this.noteFailure(name, undefined);
    command.entry = next;
    if (this.top && this.top.command !== command) this.top.name = next.name;
  }

  private push(now: LocalReader, prompt: string, isPane: boolean, seen: Observation): Layer {
    const [{ readerName }, isRemote] = [seen.evidence, isRelayed(seen)];
    if (this.top && isLaterEntry(this.top, now, seen)) this.passOverEntry(this.top);
    // It has left as it was asked to, and the line that entered it has gone on.
    if (this.top?.isBeingLeft === 'word') this.endFrom(this.stack.length - 1, undefined, false);
    else if (isPane && accountIn(prompt)) this.endIfDisplaced();
    const { top, stack } = this;
    const { command } = top ?? {};
    const entry = top ? command?.entry : this.launch.entry;
    const ownName = top?.isBehindRelay ? baseName(command?.text.trim().split(/\s/, 1)[0] ?? '') : readerName;
    const name = entry?.name ?? (ownName || this.launch.name);
    if (command) command.hasEntered = true;
    if (stack.length === MAX_LAYERS) stack.splice(1, 1);
    const layer = { ...now, name, isPane, isRemote, replaces: entry?.replaces, isShell: false, prompt: '' };
    stack.push(layer);
    return layer;
  }

  /** What lies below a pane's shell is not known, so another account's prompt that no line has asked for may be that. */
  private endIfDisplaced(): void {
    const { top } = this;
    const account = top?.isPane && !top.command?.entry && accountIn(top.prompt);
    if (!account || !top.isShell) return;
    top.name = `The shell of ${account}`;
    this.endFrom(this.stack.length - 1, undefined, true);
  }

  private returnUnmarked(layer: Layer, at: CommandPrompt): void {
    const { command } = layer;
    if (command?.entry?.replaces && !layer.isBehindRelay) {
      command.hasEntered = true;
      layer.hooks = undefined;
    }
    this.returnTo(layer, at.isMarked ? this.foreignStatus : undefined, !hasHooks(layer));
  }

  /** `layer` shows its prompt. Unless `endsCommand`, it is a shell that has lost its hooks, or one that asks by itself. */
  private returnTo(layer: Layer, status: number | undefined, endsCommand: boolean): void {
    const { command } = layer;
    const isInferred = layer.isBehindRelay && !hasHooks(layer);
    this.endFrom(this.stack.indexOf(layer) + 1, status, isInferred);
    if (!endsCommand) return;
    layer.command = undefined;
    layer.status = status ?? (command ? undefined : layer.status);
    if (!command) return;
    const isMarkedStarted = command.hasStarted || layer.hooks?.report?.marksCommands === false;
    // A line that the shell could not parse has a status, though it never ran. One that was cancelled has none.
    const hasRun = status === undefined || isMarkedStarted || status <= 2;
    if (status !== undefined && hasRun) this.terminal.onStatus(command, status);
    if (hasRun) this.noteFailedEntry(layer, command, status, isInferred);
  }

  private noteFailedEntry(
    layer: Layer,
    command: Command,
    status: number | undefined,
    isInferred: boolean,
  ): void {
    const note = (): void => {
      const { entry, hasEntered } = command;
      // A nested shell may have the same prompt as the one below it.
      if (!entry && !hasEntered && layer.isShell && status !== 0) this.unexplained = { command, status };
      if (!entry || hasEntered || (isInferred && !entry.isRemote && entry.namesShell)) return;
      if (entry.isUnsure && status !== SSH_FAILURE) return;
      const { name, isFollowed } = entry;
      const isRemote = entry.isRemote || layer.isRemote;
      this.addEnd({ name, isRemote, status, isFollowed, hasPrompted: false, wasLeft: false, isInferred });
    };
    if (this.parsed) void this.parsed.then(note);
    else note();
  }

  /** Of several layers that end at once, the lowest is the one that has taken the others with it. */
  private endFrom(index: number, status: number | undefined, isInferred: boolean): void {
    const ended = this.stack.splice(index);
    const [lowest] = ended;
    if (!lowest) return;
    const last = ended.find((_, at) => !ended[at + 1]?.replaces) ?? lowest;
    this.addEnd({
      name: lowest.name,
      isRemote: last.isRemote,
      status,
      isFollowed: this.top?.command?.entry?.isFollowed,
      hasPrompted: true,
      // A switch of tmux's windows or a detach is a key at the top, whichever layers lie between.
      wasLeft: Boolean(last.isBeingLeft ?? (last.isPane && ended.at(-1)?.isBeingLeft)),
      isInferred,
    });
    const command = this.top?.command;
    if (command?.entry?.next) Object.assign(command, { entry: command.entry.next, hasEntered: false });
  }

  private addEnd(end: LayerEnd): void {
    // The first ones say where the caller's input was meant to go.
    if (this.ends.push(end) > MAX_ENDS) this.ends.splice(MAX_ENDS / 2, 1);
  }
}
