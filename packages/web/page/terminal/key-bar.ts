import { byId, toast } from '../dom.js';
import type { ScreenView } from './screen.js';

const BYTES: Record<string, string> = { escape: '\x1b', tab: '\t', interrupt: '\x03', enter: '\r' };
const ARROWS: Record<string, string> = { up: 'A', down: 'B', right: 'C', left: 'D' };

/** The keys that a phone's keyboard lacks. */
export class KeyBar {
  private readonly ctrl = byId('ctrl');
  private isStopped = false;

  constructor(screen: ScreenView, type: (text: string) => void) {
    this.hold(false);
    for (const button of byId('terminal-view').querySelectorAll<HTMLElement>('[data-key]')) {
      const { key = '' } = button.dataset;
      button.onclick = () => {
        screen.endComposition();
        if (key === 'ctrl') {
          this.hold(!this.isHeld);
          screen.focus();
        } else if (key === 'paste') void this.paste(screen);
        else type(BYTES[key] ?? `\x1b${screen.usesApplicationCursor ? 'O' : '['}${ARROWS[key]}`);
      };
    }
  }

  /** Ctrl holds for the next key alone. */
  withCtrl(text: string): string {
    const { isHeld } = this;
    this.hold(false);
    return isHeld && /^[a-z@[\\\]^_ ]$/i.test(text) ? String.fromCharCode(text.charCodeAt(0) & 0x1f) : text;
  }

  stop(): void {
    this.isStopped = true;
  }

  /** The browser may first ask the person, and by then another terminal may be shown. */
  private async paste(screen: ScreenView): Promise<void> {
    try {
      const text = await navigator.clipboard.readText();
      if (!this.isStopped) screen.paste(text);
    } catch {
      toast('The browser did not let this page read the clipboard, so nothing was pasted');
    }
  }

  private get isHeld(): boolean {
    return this.ctrl.getAttribute('aria-pressed') === 'true';
  }

  private hold(isHeld: boolean): void {
    this.ctrl.setAttribute('aria-pressed', String(isHeld));
  }
}
