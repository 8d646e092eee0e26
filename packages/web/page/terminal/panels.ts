import type { Scrollback, ScrollbackQuery } from '@shuck/core/internal';
import { byId, show } from '../dom.js';
import { CommandList } from './commands.js';
import { WholeCopy } from './copy-all.js';
import { ScrollbackView } from './scrollback.js';
import { Search } from './search.js';

const NAMES = ['screen', 'scrollback', 'commands'] as const;
const REFRESH_MS = 1000;
/** A wheel that has only just reached the end is still spinning, and has not asked for more. */
const WHEEL_PAUSE_MS = 200;

export type PanelName = (typeof NAMES)[number];

export function showPanel(shown: PanelName): void {
  for (const name of NAMES) {
    byId(`${name}-tab`).setAttribute('aria-selected', String(name === shown));
    byId(`${name}-tab`).tabIndex = name === shown ? 0 : -1;
    byId(`${name}-panel`).hidden = name !== shown;
  }
  show({ zoom: shown === 'screen' });
}

/** The three ways to look at a terminal: its screen, its scrollback and its commands. */
export class Panels {
  shown: PanelName = 'screen';
  private readonly scrollback: ScrollbackView;
  private readonly search: Search;
  private readonly commands: CommandList;
  private readonly timer: ReturnType<typeof setInterval>;
  private hasScreen = true;
  private wheelAt = 0;

  constructor(
    read: (query: ScrollbackQuery) => Promise<Scrollback>,
    private readonly onChange: () => void,
  ) {
    this.scrollback = new ScrollbackView(read, () => this.drawCommands());
    this.search = new Search(read, this.scrollback);
    this.commands = new CommandList(({ start, startedAt }) => {
      this.choose('scrollback');
      void this.scrollback.jumpTo(start, `command ${startedAt}`);
      byId('scrollback').focus();
    });
    for (const name of NAMES) byId(`${name}-tab`).onclick = () => this.open(name);
    byId('tabs').onkeydown = ({ key }) => this.moveTab({ ArrowLeft: -1, ArrowRight: 1 }[key]);
    byId('scrollback').onwheel = (event) => this.leaveAtEnd(event);
    byId('scrollback-panel').onkeydown = (event) => this.handleKey(event);
    const wholeCopy = new WholeCopy(read);
    document.oncopy = (event) =>
      void (this.scrollback.isSelectedInPart && wholeCopy.copy(event, this.scrollback.marks));
    this.timer = setInterval(() => document.hidden || this.refresh(), REFRESH_MS);
    this.drawCommands();
    showPanel('screen');
    this.scrollback.refresh();
  }

  open(name: PanelName): void {
    this.choose(name);
    if (name === 'scrollback' && !this.search.isOn) void this.scrollback.showEnd();
    if (name === 'commands') this.commands.showLatest();
  }

  /** For the wheel, a swipe or a key at the top of the screen. */
  scrollBack(pixels: number): void {
    if (this.shown !== 'scrollback') {
      const hadFocus = byId('screen').contains(document.activeElement);
      this.open('scrollback');
      if (hadFocus) byId('scrollback').focus();
    }
    this.scrollback.scrollBy(-pixels);
  }

  openSearch(): void {
    if (this.shown !== 'scrollback') this.open('scrollback');
    this.search.focus();
  }

  /** The screen of a terminal that has gone is not kept, unless this page saw it. */
  render({ hasScreen, isOver }: { hasScreen: boolean; isOver: boolean }): void {
    const { marks } = this.scrollback;
    this.hasScreen = hasScreen;
    show({ 'screen-tab': hasScreen, tabs: true });
    if (!hasScreen && this.shown === 'screen') this.open('scrollback');
    if (marks.isOver === isOver) return;
    marks.isOver = isOver;
    this.drawCommands();
  }

  stop(): void {
    clearInterval(this.timer);
    document.oncopy = null;
    this.scrollback.stop();
    this.search.stop();
  }

  private refresh(): void {
    this.scrollback.refresh();
    if (this.shown === 'scrollback') this.search.refresh();
  }

  private choose(name: PanelName): void {
    this.shown = name;
    showPanel(name);
    this.onChange();
  }

  private drawCommands(): void {
    this.commands.draw(this.scrollback.marks.commands, this.scrollback.marks.isOver);
  }

  private moveTab(by: number | undefined): void {
    const names = NAMES.slice(this.hasScreen ? 0 : 1);
    const next = by && names.at((names.indexOf(this.shown) + by) % names.length);
    if (!next) return;
    this.open(next);
    byId(`${next}-tab`).focus();
  }

  private handleKey(event: KeyboardEvent): void {
    const shortcut = event.ctrlKey || event.metaKey ? `Ctrl+${event.key.toUpperCase()}` : event.key;
    const inText = {
      'Ctrl+A': () => getSelection()?.selectAllChildren(byId('scrollback-text')),
      End: () => this.scrollback.showEnd(),
      Home: () => this.scrollback.jumpTo(0, ''),
    };
    const acts: Record<string, (() => unknown) | undefined> = {
      'Ctrl+F': () => this.search.focus(),
      ...(this.hasScreen && !this.search.isOn && { Escape: () => this.moveTab(-1) }),
      ...(event.target === byId('scrollback') && inText),
    };
    if (acts[shortcut]) event.preventDefault();
    acts[shortcut]?.();
  }

  private leaveAtEnd({ deltaY, timeStamp }: WheelEvent): void {
    const hasPaused = timeStamp - this.wheelAt > WHEEL_PAUSE_MS;
    this.wheelAt = timeStamp;
    if (deltaY > 0 && hasPaused && this.hasScreen && this.scrollback.isAtEnd && !this.search.isOn)
      this.open('screen');
  }
}
