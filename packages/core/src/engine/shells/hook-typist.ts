/** Types the hooks at a shell that has none, out of sight of the screen, and so of every result, viewer and recording. */
import type { Clock } from '../../clock.js';
import type { HookSettings } from '../../launch/shells.js';
import {
  type Family,
  hookLine,
  isCshComplaint,
  meaningsLine,
  probeLine,
  readMeanings,
  readProbe,
  resetLine,
  type ShellFacts,
} from '../../launch/typed-hooks.js';
import { namesConsole } from '../../programs/programs-in-line.js';
import { POWERSHELL_PROMPT } from '../../programs/shell-prompts.js';
import type { Screen } from '../../screen/screen.js';
import type { CommandPrompt } from '../detect/situation.js';
import { HIDDEN_LINE_MS } from '../detect/timings.js';
import { asPaste, ENTER, ERASE_LINE } from '../keyboard/encode.js';
import { HiddenEcho } from './hidden-echo.js';
import { hasHooks, type Layer } from './layer.js';
import type { Layers } from './layers.js';
import { PacedKeys } from './paced-keys.js';

/** A line editor may draw the line anew at each character. More than this is no echo. */
const MAX_HIDDEN = 4 * 1024 * 1024;
/** Up to here it is cheap to read all of the echo again at each piece of it. */
const SHORT_ECHO = 16 * 1024;
const OWN_PROMPT_MARK = /\x1b\]133;A;nonce=(\w+);/g;
const ASKS_FOR_CURSOR = /\x1b\[6n/g;
const END_OF_PASTE = '\x1b[201~';
const LONGEST_MARK_START = 40;
const MAX_ANSWER = 1024;

export interface TypistsTerminal {
  screen: Screen;
  layers: Layers;
  typeUnseen(keys: string): void;
  /** For what was held back, and turns out to be output. */
  show(text: string): void;
}

interface Exchange {
  echo: HiddenEcho;
  layer: Layer;
  /** Set until the probe is answered. */
  probe?: { nonce: string; isRelayed: boolean; family: Family };
  /** Its editor takes a newline for a further row, and asks where the cursor is as it draws. */
  isPowerShell: boolean;
  /** Gets all that the line has printed. */
  onEnd?(output: string): void;
  quietMs: (typeof HIDDEN_LINE_MS)[keyof typeof HIDDEN_LINE_MS];
}

export class HookTypist {
  private exchange: Exchange | undefined;
  private cancelTimer: (() => void) | undefined;
  private count = 0;
  private paced: PacedKeys | undefined;

  constructor(
    private readonly terminal: TypistsTerminal,
    private readonly settings: HookSettings,
    private readonly clock: Clock,
  ) {}

  get isBusy(): boolean {
    return this.exchange !== undefined;
  }

  mayInstall({ isRemote, refusedHooks }: Layer): boolean {
    return !refusedHooks && (!isRemote || this.settings.isRemoteAllowed);
  }

  install(layer: Layer, at: CommandPrompt, isRelayed: boolean): void {
    const nonce = `${this.settings.nonce}${++this.count}`;
    const family = layer.name === 'pwsh' || POWERSHELL_PROMPT.test(at.prompt) ? 'pwsh' : 'posix';
    this.begin(layer, at, probeLine(nonce, family), { nonce, isRelayed, family });
  }

  resetModes(layer: Layer, at: CommandPrompt): void {
    this.begin(layer, at, resetLine(this.settings.nonce, layer.status ?? 0));
  }

  /** Has the shell say what these names stand for. Says whether it can be asked. */
  askForMeanings(
    layer: Layer,
    at: CommandPrompt,
    names: string[],
    onAnswer: (meanings: Map<string, string>) => void,
  ): boolean {
    const { nonce } = this.settings;
    const dialect = hasHooks(layer) && layer.hooks?.dialect;
    const line = dialect && names.length > 0 && meaningsLine(nonce, dialect, names, layer.status ?? 0);
    if (line) this.begin(layer, at, line, undefined, (output) => onAnswer(readMeanings(output, nonce)));
    return Boolean(line);
  }

  /** Takes output, and returns what is to be shown of it. */
  filter(output: string): string {
    const { exchange } = this;
    if (!exchange) return output;
    const { echo, probe } = exchange;
    this.paced?.noteOutput(output);
    const carried = echo.text.slice(-LONGEST_MARK_START);
    const facts = probe && readProbe(echo.text.slice(-MAX_ANSWER) + output, probe.nonce);
    if (facts) this.answer(exchange, probe, facts);
    else if (probe?.family === 'posix' && isCshComplaint(carried + output)) {
      probe.family = 'csh';
      this.type(exchange, probeLine(probe.nonce, probe.family));
    }
    // It may also be the mark of a lower layer, if this one has ended.
    const mark = [...(carried + output).matchAll(OWN_PROMPT_MARK)].find(([, nonce]) =>
      this.terminal.layers.knows(nonce),
    );
    const modes = echo.add(mark ? output.slice(0, Math.max(mark.index - carried.length, 0)) : output);
    if (mark) {
      this.end();
      return (
        modes + echo.inPlaceOfPrompt(this.terminal.screen.size.cols) + (carried + output).slice(mark.index)
      );
    }
    if (echo.text.length > MAX_HIDDEN) {
      this.end();
      exchange.layer.refusedHooks = true;
      return echo.text;
    }
    const isBack = echo.text.length < SHORT_ECHO && echo.isBackAtPrompt;
    this.giveUpAfter(exchange.quietMs[isBack ? 'atPrompt' : 'otherwise']);
    return modes + (exchange.isPowerShell ? (output.match(ASKS_FOR_CURSOR)?.join('') ?? '') : '');
  }

  /** For when no mark will come: the shell has not taken the line, someone else types, or the program has ended. */
  giveUp(): void {
    const { exchange, terminal } = this;
    if (!exchange) return;
    this.end();
    exchange.layer.refusedHooks = true;
    terminal.show(exchange.echo.ifAnyOutput(terminal.screen.size.cols));
  }

  private begin(
    layer: Layer,
    at: CommandPrompt,
    line: string,
    probe?: Exchange['probe'],
    onEnd?: Exchange['onEnd'],
  ): void {
    const { screen } = this.terminal;
    const echo = new HiddenEcho(screen.view(), at.outputBefore, screen.display.bracketedPaste);
    this.exchange = {
      echo,
      layer,
      probe,
      isPowerShell: probe?.family === 'pwsh',
      onEnd,
      quietMs: probe ? HIDDEN_LINE_MS.probed : HIDDEN_LINE_MS.known,
    };
    this.type(this.exchange, line);
    this.giveUpAfter(HIDDEN_LINE_MS.known.otherwise);
  }

  /** The second line is typed ahead, since the shell's prompt cannot be told without its marks. */
  private answer(
    exchange: Exchange,
    { nonce, isRelayed }: NonNullable<Exchange['probe']>,
    facts: ShellFacts,
  ): void {
    const { dialect, status, pid, parentId, userId, user, host } = facts;
    const { layer } = exchange;
    exchange.probe = undefined;
    exchange.quietMs = dialect ? HIDDEN_LINE_MS.known : HIDDEN_LINE_MS.unknown;
    if (!dialect) return;
    const account =
      isRelayed || (userId >= 0 && userId !== process.getuid?.()) ? `${user}@${host}` : undefined;
    exchange.layer =
      this.terminal.layers.expectHooks(
        { nonce, dialect, account, process: `${host} ${pid} ${userId}` },
        `${host} ${parentId} ${userId}`,
      ) ?? layer;
    this.type(exchange, hookLine(nonce, dialect, status, layer.isRemote || this.settings.keepsHistory));
  }

  /** The blank before it keeps the line out of many a history, and a paste keeps an editor's plug-ins from changing it. */
  private type({ echo, isPowerShell }: Exchange, line: string): void {
    const { layers, typeUnseen } = this.terminal;
    const keys = ` ${echo.isPasted ? asPaste(line) : line}${isPowerShell ? ENTER : '\n'}`;
    echo.expect(line);
    if (layers.top?.isRemote && layers.commandLines.some(namesConsole)) {
      this.paced ??= new PacedKeys((piece) => {
        typeUnseen(piece);
        this.giveUpAfter(HIDDEN_LINE_MS.known.otherwise);
      }, this.clock);
      this.paced.type(keys, echo.isPasted);
    } else typeUnseen(keys);
  }

  private giveUpAfter(ms: number): void {
    this.cancelTimer?.();
    this.cancelTimer = this.clock.after(ms, () => this.giveUp());
  }

  private end(): void {
    const { exchange } = this;
    this.cancelTimer?.();
    this.exchange = undefined;
    if (exchange && this.paced?.stop())
      this.terminal.typeUnseen(`${exchange.echo.isPasted ? END_OF_PASTE : ''}${ERASE_LINE}`);
    exchange?.onEnd?.(exchange.echo.text);
  }
}
