/** Keeps a terminal's layers up with what is typed and printed, and its shells in a state to say where they are. */
import type { Clock } from '../../clock.js';
import type { Dialect } from '../../launch/shell-scripts.js';
import type { HookSettings } from '../../launch/shells.js';
import { type Notice, notice } from '../../notices.js';
import type { Modes } from '../../os/device.js';
import { entryOfLaunch } from '../../programs/entry.js';
import { baseName } from '../../programs/profile.js';
import type { Mark } from '../../screen/marks.js';
import type { Screen } from '../../screen/screen.js';
import type { Actor } from '../../types.js';
import type { Command } from '../commands/commands.js';
import type { EnteredLine } from '../commands/line-model.js';
import type { CommandPrompt, Observation } from '../detect/situation.js';
import type { Typing } from '../keyboard/typing.js';
import { DeadScreen } from './dead-screen.js';
import { explainFailure } from './failed-entry.js';
import { HookTypist, type TypistsTerminal } from './hook-typist.js';
import { hasHooks } from './layer.js';
import { Layers } from './layers.js';

export interface Program {
  command: string;
  args: readonly string[];
  /** Without these, no hooks are typed. */
  hooks?: HookSettings;
}

export interface Preparing {
  /** Lines of shuck's own may be typed behind a relay. */
  isRemoteAllowed: boolean;
  /** The call has more to type. */
  hasMore: boolean;
}

interface ShellsTerminal {
  screen: Screen;
  modes(): Modes;
  typeUnseen: TypistsTerminal['typeUnseen'];
  show(text: string): void;
  hide(text: string): string;
  onStatus(command: Command, status: number): void;
  onDeadScreen(): void;
  onNotice(notice: Notice): void;
}

const LAUNCHED_DIALECTS: Record<string, Dialect> = {
  fish: 'fish',
  zsh: 'zsh',
  pwsh: 'pwsh',
  powershell: 'pwsh',
};

export class Shells {
  readonly layers: Layers;
  private readonly typist: HookTypist | undefined;
  private readonly toldUnknown = new WeakSet<object>();
  readonly deadScreen: DeadScreen;
  /** Nothing else was typed since the hooks were, so a second try could only end as the first did. */
  private hasJustInstalled = false;

  constructor(
    private readonly terminal: ShellsTerminal,
    { command, args, hooks }: Program,
    clock: Clock,
  ) {
    const { screen, modes, onDeadScreen, typeUnseen, show } = terminal;
    const name = baseName(command);
    const dialect = LAUNCHED_DIALECTS[name] ?? 'bash';
    this.deadScreen = new DeadScreen(screen, modes, onDeadScreen);
    this.layers = new Layers(
      {
        name,
        line: [command, ...args].join(' '),
        entry: entryOfLaunch([command, ...args]),
        hooks: hooks && { nonce: hooks.nonce, dialect },
      },
      terminal,
    );
    this.typist = hooks && new HookTypist({ screen, layers: this.layers, typeUnseen, show }, hooks, clock);
  }

  /** A line of shuck's own is on its way, and nothing else may be typed or concluded. */
  get isBusy(): boolean {
    return this.typist?.isBusy ?? false;
  }

  /** Types what the shell at this prompt needs first, if anything. Says whether it did. */
  prepare(at: CommandPrompt, seen: Observation, { isRemoteAllowed, hasMore }: Preparing): boolean {
    const { typist, layers } = this;
    const { top } = layers;
    const { evidence, turn, view } = seen;
    if (!hasMore) layers.unexplained = undefined;
    if (explainFailure(layers, isRemoteAllowed || !top?.isRemote ? typist : undefined, at, seen)) return true;
    if (!typist || !top) return false;
    const mayInstall = !this.hasJustInstalled && typist.mayInstall(top) && (isRemoteAllowed || !top.isRemote);
    const isLineEmpty = turn.marked?.isOwn === true && turn.marked.atEnd === view.beforeCursor;
    if (at.lacksHooks && mayInstall) {
      this.hasJustInstalled = true;
      typist.install(top, at, top.isRemote || evidence.relay !== undefined);
    } else if (this.deadScreen.takeReset(isLineEmpty)) typist.resetModes(top, at);
    return this.isBusy;
  }

  /** Takes output, and returns what is to be shown of it. */
  filter(output: string): string {
    return this.typist ? this.typist.filter(output) : output;
  }

  /** For each thing typed. Gives the command that it enters or continues. */
  noteTyping(typing: Typing, entered: EnteredLine | undefined, actor: Actor): Command | undefined {
    this.giveUp();
    this.deadScreen.noteTyping(typing, actor);
    this.hasJustInstalled = false;
    if (entered && actor === 'agent') this.tellIfStatusUnknown(entered);
    return this.layers.noteTyping(typing, entered, actor);
  }

  /** Says whether the mark counts. */
  noteMark(mark: Mark): boolean {
    const { layers, terminal } = this;
    const line = layers.top?.command?.text;
    if (!layers.noteMark(mark, () => !terminal.modes().signals)) return false;
    if (mark.type === 'prompt' && mark.report && layers.top) this.deadScreen.notePrompt(layers.top, line);
    return true;
  }

  giveUp(): void {
    this.typist?.giveUp();
  }

  private tellIfStatusUnknown({ text, at }: EnteredLine): void {
    const { top } = this.layers;
    const isUnmarked = at.kind === 'command' && !at.isMarked && text.trim() !== '';
    const hasWorkingHooks = hasHooks(top) && !top?.refusedHooks && !at.lacksHooks;
    if (!isUnmarked || !top?.isShell || hasWorkingHooks || this.toldUnknown.has(top)) return;
    this.toldUnknown.add(top);
    this.terminal.onNotice(notice('statusesUnknown', top.prompt));
  }
}
