/** Keeps a terminal's layers up with what is typed and printed, and its shells in a state to say where they are. */
import type { Clock } from '../clock.js';
import type { CommandPrompt, Observation } from '../detect/situation.js';
import { quote } from '../errors.js';
import type { Dialect } from '../launch/shell-scripts.js';
import type { HookSettings } from '../launch/shells.js';
import type { Modes } from '../os/device.js';
import { entryOfLaunch } from '../programs/entry.js';
import { baseName } from '../programs/profile.js';
import type { Mark } from '../screen/marks.js';
import type { Screen } from '../screen/screen.js';
import { DeadScreen } from './dead-screen.js';
import { EnteredLines } from './entered-lines.js';
import type { Actor, Listener, Typing } from './events.js';
import { HookTypist } from './hook-typist.js';
import { hasHooks } from './layer.js';
import { Layers } from './layers.js';
import type { TurnView } from './turn-log.js';

const statusesUnknown = (prompt: string): string =>
  `The shell with the prompt ${quote(prompt)} has none of shuck's hooks, so the statuses of its commands are unknown. To see one, add \`; echo $?\` to its line.`;

export interface Program {
  command: string;
  args: readonly string[];
  /** Without these, no hooks are typed. */
  hooks?: HookSettings;
}

interface ShellsTerminal {
  screen: Screen;
  modes(): Modes;
  typeUnseen(line: string, isPasted: boolean): void;
  show(text: string): void;
  tell(act: (listener: Listener) => void): void;
}

export class Shells {
  readonly layers: Layers;
  private readonly typist: HookTypist | undefined;
  private readonly lines: EnteredLines;
  private readonly toldUnknown = new WeakSet<object>();
  readonly deadScreen: DeadScreen;
  /** Nothing else was typed since the hooks were, so a second try could only end as the first did. */
  private hasJustInstalled = false;

  constructor(
    private readonly terminal: ShellsTerminal,
    { command, args, hooks }: Program,
    clock: Clock,
  ) {
    const { screen, modes, tell, typeUnseen, show } = terminal;
    const name = baseName(command);
    const dialect: Dialect = name === 'fish' ? name : 'bash';
    this.deadScreen = new DeadScreen(screen, modes, () => tell((listener) => listener.onDeadScreen?.()));
    this.lines = new EnteredLines(screen);
    this.layers = new Layers(
      { name, entry: entryOfLaunch([command, ...args]), hooks: hooks && { nonce: hooks.nonce, dialect } },
      {
        onCommand: (entered) => tell((listener) => listener.onCommand?.(entered)),
        onStatus: (ended, status) => tell((listener) => listener.onStatus?.(ended, status)),
      },
    );
    this.typist = hooks && new HookTypist({ screen, layers: this.layers, typeUnseen, show }, hooks, clock);
  }

  /** A line of shuck's own is on its way, and nothing else may be typed or concluded. */
  get isBusy(): boolean {
    return this.typist?.isBusy ?? false;
  }

  /** Types what the shell at this prompt needs first, if anything. Says whether it did. */
  prepare(at: CommandPrompt, { evidence, past, view }: Observation, isRemoteAllowed: boolean): boolean {
    const { typist } = this;
    const { top } = this.layers;
    if (!typist || !top) return false;
    const mayInstall = !this.hasJustInstalled && typist.mayInstall(top) && (isRemoteAllowed || !top.isRemote);
    const isLineEmpty = past.marked?.isOwn === true && past.marked.atEnd === view.beforeCursor;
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

  /** For each thing typed, before `turn` has it. */
  noteTyping(typing: Typing, actor: Actor, turn: TurnView['latest']): void {
    const { layers, toldUnknown } = this;
    const { top } = layers;
    const entered = this.lines.follow(typing, turn);
    this.giveUp();
    this.deadScreen.noteTyping(typing, actor);
    this.hasJustInstalled = false;
    if (entered) this.terminal.tell((listener) => listener.onLine?.(entered, actor));
    layers.noteTyping(typing, entered, actor);
    const isUnmarked = entered?.at.kind === 'command' && !entered.at.isMarked && entered.text.trim() !== '';
    const hasWorkingHooks = hasHooks(top) && !top?.refusedHooks && !entered?.at.lacksHooks;
    if (!isUnmarked || actor !== 'agent' || !top?.isShell || hasWorkingHooks || toldUnknown.has(top)) return;
    toldUnknown.add(top);
    this.terminal.tell((listener) => listener.onRemark?.(statusesUnknown(top.prompt)));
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
}
