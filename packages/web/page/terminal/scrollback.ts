import type { Scrollback, ScrollbackQuery } from '@shuck/core/internal';
import pLimit from 'p-limit';
import { byId, KeyedElements, setChildren, showText, toast } from '../dom.js';
import { sizeOf } from '../format.js';
import { type Chunk, drawChunk, endOf, type Marks, marksIn, textOf } from './chunk.js';

/** The journal can hold 256 MiB, so only this much around the reader's place is on the page. */
const MAX_LOADED_BYTES = 400 * 1024;
/** One who follows a flood skips ahead once they are this far behind. */
const MAX_BEHIND_BYTES = 64 * 1024;
/** Nothing is dropped while text is selected, and this bounds what is added. */
const MOST_SELECTED_CHUNKS = 40;
const LOAD_WITHIN_PX = 1500;
const AT_END_PX = 4;
const THE_END = Number.MAX_SAFE_INTEGER;

const encoder = new TextEncoder();

/** A terminal's text from its start. It loads more as the person scrolls, and follows the end while they are there. */
export class ScrollbackView {
  readonly marks: Marks = { commands: [], hits: [], isOver: false };
  private readonly scroller = byId('scrollback');
  private readonly text = byId('scrollback-text');
  private readonly elements = new KeyedElements();
  private loaded: Chunk[] = [];
  private drawn = new Map<number, HTMLElement>();
  private known: Scrollback | undefined;
  /** The `data-at` of the command or the hit that the person has jumped to. */
  private current = '';
  private readonly queue = pLimit(1);
  private isStopped = false;

  constructor(
    private readonly read: (query: ScrollbackQuery) => Promise<Scrollback>,
    private readonly onCommands: () => void,
  ) {
    this.text.replaceChildren();
    for (const id of ['scrollback-size', 'scrollback-note', 'scrollback-start']) showText(id, undefined);
    this.scroller.onscroll = () => this.queue.pendingCount === 0 && this.enqueue(() => this.loadNearby());
  }

  get isAtEnd(): boolean {
    return this.hasEnd && this.roomBelow < AT_END_PX;
  }

  /** All that is on the page is selected, and there is more. */
  get isSelectedInPart(): boolean {
    const [selection, { known, loaded, text }] = [getSelection(), this];
    const isLoaded = this.hasEnd && (loaded[0]?.from ?? 0) <= (known?.start ?? 0);
    if (isLoaded || !selection || !this.isSelecting || text.offsetWidth === 0) return false;
    const selected = selection.getRangeAt(0).cloneContents();
    const inText = selected.querySelector(`#${text.id}`) ?? selected;
    return (inText.textContent ?? '').trim().length >= (text.textContent ?? '').trim().length;
  }

  /** It changes with the text and the commands. */
  get version(): string {
    return `${this.known?.end} ${this.known?.stamp}`;
  }

  /** It is no error to ask while the last answer is still on its way. */
  refresh(): void {
    const { isSelecting } = this;
    if (this.queue.activeCount > 0) return;
    this.enqueue(async () => {
      if (this.scroller.offsetWidth === 0 || isSelecting) await this.ask({});
      else if (this.loaded.length === 0) await this.loadEnd();
      else await (this.hasEnd ? this.loadLater() : this.ask({}).then(() => this.draw()));
    });
  }

  showEnd(): Promise<unknown> {
    return this.enqueue(() => this.loadEnd());
  }

  scrollBy(pixels: number): void {
    this.enqueue(async () => this.scroller.scrollBy(0, pixels));
  }

  /** `at` is the `data-at` of what stands at that offset. */
  jumpTo(offset: number, at: string): Promise<unknown> {
    return this.enqueue(async () => {
      const isLoaded = this.loaded.some((chunk) => chunk.from <= offset && offset < endOf(chunk));
      if (!isLoaded) {
        const before = await this.ask({ before: offset });
        this.loaded = [
          ...before.filter(({ bytes }) => bytes.length > 0),
          ...(await this.ask({ from: offset })),
        ];
      }
      this.current = at;
      this.draw();
      const target = this.text.querySelector('.current');
      if (target) target.scrollIntoView({ block: at.startsWith('hit') ? 'center' : 'start' });
      else this.scroller.scrollTop = 0;
    });
  }

  /** It marks them, and moves nothing. */
  showHits(hits: Marks['hits']): void {
    this.marks.hits = hits;
    this.draw();
  }

  stop(): void {
    this.isStopped = true;
  }

  private get isSelecting(): boolean {
    return !getSelection()?.isCollapsed && getSelection()?.containsNode(this.text, true) === true;
  }

  private get hasEnd(): boolean {
    const last = this.loaded.at(-1);
    return last !== undefined && (last.isOpen || endOf(last) >= (this.known?.end ?? 0));
  }

  private get roomBelow(): number {
    const { scrollHeight, scrollTop, clientHeight } = this.scroller;
    return scrollHeight - scrollTop - clientHeight;
  }

  private enqueue(work: () => Promise<unknown>): Promise<unknown> {
    return this.queue(() => this.isStopped || work()).catch(
      ({ message }) =>
        this.isStopped || showText('scrollback-note', `No more of the text can be read. ${message}.`),
    );
  }

  /** Gives the chunk that was asked for, parted where its settled text ends. */
  private async ask(query: ScrollbackQuery): Promise<Chunk[]> {
    const answer = await this.read({ ...query, stamp: this.known?.stamp });
    if (this.isStopped) throw new Error('Another terminal is shown');
    const { start, settled, end, commands, chunk } = answer;
    this.known = answer;
    this.marks.commands = commands ?? this.marks.commands;
    if (commands) this.onCommands();
    showText('scrollback-size', end > start ? sizeOf(end - start) : undefined);
    showText(
      'scrollback-note',
      end === 0 && this.marks.commands.length === 0 ? 'Nothing has been printed.' : undefined,
    );
    if (!chunk) return [];
    const [{ from }, bytes] = [chunk, encoder.encode(chunk.text)];
    const split = Math.max(settled - from, 0);
    const parts = [
      { from, bytes: bytes.subarray(0, split), isOpen: false },
      { from: from + split, bytes: bytes.subarray(split), isOpen: true },
    ];
    return parts.filter((part) => part.bytes.length > 0 || (part.isOpen && from + bytes.length === end));
  }

  private async loadEnd(): Promise<void> {
    this.loaded = await this.ask({ before: THE_END });
    this.current = '';
    this.draw();
    this.scroller.scrollTop = this.scroller.scrollHeight;
  }

  private async loadNearby(): Promise<void> {
    const from = this.loaded[0]?.from ?? 0;
    if (this.isSelecting && this.loaded.length > MOST_SELECTED_CHUNKS)
      return toast('A selection cannot grow further. Select all to copy the whole text');
    if (this.scroller.scrollTop < LOAD_WITHIN_PX && from > (this.known?.start ?? 0)) {
      this.loaded.unshift(...(await this.ask({ before: from })).filter(({ bytes }) => bytes.length > 0));
      this.dropFarthest(() => this.loaded.pop());
      this.draw();
    } else if (this.roomBelow < LOAD_WITHIN_PX && !this.hasEnd) await this.loadLater();
  }

  private async loadLater(): Promise<void> {
    const settled = this.loaded.filter(({ isOpen }) => !isOpen);
    const last = settled.at(-1);
    const from = last ? endOf(last) : (this.loaded[0]?.from ?? 0);
    const later = await this.ask({ from });
    const follows = this.isAtEnd;
    if (follows && (this.known?.end ?? 0) - from > MAX_BEHIND_BYTES) return this.loadEnd();
    // The journal has dropped what would join the two.
    this.loaded = later[0]?.from === from ? [...settled, ...later] : later;
    if (this.roomBelow < LOAD_WITHIN_PX) this.dropFarthest(() => this.loaded.shift());
    this.draw();
    if (follows) this.scroller.scrollTop = this.scroller.scrollHeight;
  }

  private dropFarthest(drop: () => unknown): void {
    const loadedBytes = (): number => this.loaded.reduce((sum, { bytes }) => sum + bytes.length, 0);
    while (!this.isSelecting && loadedBytes() > MAX_LOADED_BYTES) drop();
  }

  /** What is in sight stays where it is, whatever is added or dropped above it. */
  private draw(): void {
    const { loaded, scroller, known } = this;
    const anchor = loaded.find(({ from, bytes }) => this.drawn.has(from) && bytes.length > 0)?.from ?? -1;
    const topOfAnchor = (): number => this.drawn.get(anchor)?.getClientRects()[0]?.top ?? 0;
    const before = topOfAnchor();
    const parts = loaded.map((chunk, at) => ({
      chunk,
      marks: marksIn(chunk, this.marks, at === loaded.length - 1 && this.hasEnd),
    }));
    const nodes = this.elements.draw(
      parts,
      ({ chunk, marks }) => JSON.stringify([chunk.from, endOf(chunk), chunk.isOpen && textOf(chunk), marks]),
      ({ chunk, marks }) => drawChunk(chunk, marks),
    );
    setChildren(this.text, nodes);
    this.drawn = new Map(nodes.map((node, at) => [loaded[at]?.from ?? -1, node]));
    const isCut = known !== undefined && known.start > 0 && (loaded[0]?.from ?? 0) <= known.start + 8192;
    showText(
      'scrollback-start',
      isCut ? `The ${sizeOf(known.start)} before this are no longer kept.` : undefined,
    );
    this.text.querySelector('.current')?.classList.remove('current');
    this.text.querySelector(`[data-at="${this.current}"]`)?.classList.add('current');
    if (topOfAnchor() !== before) scroller.scrollTop += topOfAnchor() - before;
  }
}
