import type { Scrollback, ScrollbackQuery } from '@shuck/core/internal';
import { toast } from '../dom.js';
import { sizeOf } from '../format.js';
import { drawChunk, type Marks, marksIn } from './chunk.js';

const MAX_BYTES = 32_000_000;

/** Copies a terminal's whole text, of which the page holds only a part. */
export class WholeCopy {
  /** It was loaded, and the browser would not take it without another copy of the person's. */
  private ready: { text: string; said: string } | undefined;
  private isLoading = false;

  constructor(private readonly read: (query: ScrollbackQuery) => Promise<Scrollback>) {}

  async copy(event: ClipboardEvent, marks: Marks): Promise<void> {
    const { ready } = this;
    event.preventDefault();
    this.ready = undefined;
    if (ready) {
      event.clipboardData?.setData('text/plain', ready.text);
      return toast(ready.said);
    }
    if (this.isLoading) return;
    this.isLoading = true;
    toast('Copying the whole text…');
    const loaded = await this.load(marks).catch((error: Error) => error);
    this.isLoading = false;
    if (loaded instanceof Error) return toast(`Nothing was copied. ${loaded.message}`);
    try {
      await navigator.clipboard.writeText(loaded.text);
      toast(loaded.said);
    } catch {
      this.ready = loaded;
      toast('Nothing was copied yet. The whole text has now been loaded, so copy once more');
    }
  }

  private async load(marks: Marks): Promise<{ text: string; said: string }> {
    const { start, end } = await this.read({});
    const first = Math.max(start, end - MAX_BYTES);
    const texts: string[] = [];
    for (let from = first; from < end; ) {
      const { chunk } = await this.read({ from });
      const bytes = new TextEncoder().encode(chunk?.text);
      if (!chunk || bytes.length === 0) break;
      const piece = { from: chunk.from, bytes, isOpen: false };
      from = chunk.from + bytes.length;
      const drawn = drawChunk(piece, marksIn(piece, { ...marks, hits: [] }, from >= end));
      for (const heading of drawn.querySelectorAll('.record'))
        heading.replaceWith(`> ${heading.firstChild?.textContent}\n`);
      texts.push(drawn.textContent ?? '');
    }
    const said =
      first > 0
        ? `Only the last ${sizeOf(end - first)} of ${sizeOf(end)} were copied`
        : `All ${sizeOf(end)} were copied`;
    return { text: texts.join(''), said };
  }
}
