import { takesPosixLines } from '../../launch/typed-hooks.js';
import type { Modes } from '../../os/device.js';
import type { Screen } from '../../screen/screen.js';
import type { Actor } from '../../types.js';
import type { Typing } from '../keyboard/typing.js';
import type { Layer } from './layer.js';

/** What a program that has died leaves behind: a screen, which a prompt mark ends at once, and modes, which take a typed line. */
export class DeadScreen {
  private hasLeftModes = false;
  /** As of the last prompt. */
  private isOutputRaw = false;
  /** The program may have died before it read all of the last keys, which the shell then has on its line, shown or not. */
  private mayHaveLeftKeys = false;
  private owedToViewers = '';

  constructor(
    private readonly screen: Screen,
    private readonly modes: () => Modes,
    private readonly beforeItGoes: () => void,
  ) {}

  noteTyping(typing: Typing, actor: Actor): void {
    const keys = typing.type === 'key' ? typing.key : undefined;
    const isRun = keys !== undefined && (actor === 'person' || (keys.isText && keys.bytes.length > 1));
    this.mayHaveLeftKeys = typing.type === 'data' || (isRun && !keys.bytes.endsWith('\r'));
  }

  /** `layer` has the terminal again after `line`, so whatever screen is still up has no program. */
  notePrompt({ isRemote, hooks }: Layer, line: string | undefined): void {
    const { screen, isOutputRaw: wasOutputRaw } = this;
    const { alternate } = screen.display;
    const resets = screen.leftOverModes();
    if (alternate) this.beforeItGoes();
    screen.insert(resets);
    this.owedToViewers += resets;
    this.isOutputRaw = !isRemote && this.modes().isOutputRaw === true;
    // fish, tcsh and PowerShell set the modes by themselves, and those that the caller has asked for stay.
    if (isRemote || !takesPosixLines(hooks?.dialect) || /\bstty\b/.test(line ?? ''))
      this.hasLeftModes = false;
    else if (line !== undefined) this.hasLeftModes ||= alternate || (this.isOutputRaw && !wasOutputRaw);
  }

  /** Whether the modes are to be reset now. A line is typed for that, which must join no other text. */
  takeReset(isLineEmpty: boolean): boolean {
    const isDue = this.hasLeftModes && isLineEmpty && !this.mayHaveLeftKeys;
    this.hasLeftModes &&= !isDue;
    return isDue;
  }

  /** What to send viewers after the output that has just been shown. */
  takeOwedToViewers(): string {
    const owed = this.owedToViewers;
    this.owedToViewers = '';
    return owed.includes('?1049l') ? `${owed}\r\x1b[K${this.screen.view().beforeCursor}` : owed;
  }
}
