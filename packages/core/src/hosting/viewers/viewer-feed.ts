import { TERMINAL_MS } from '../../engine/detect/timings.js';
import type { Subscription, TypingStatus } from '../../engine/terminal/subscription.js';
import type { Terminal } from '../../engine/terminal/terminal.js';
import { forViewer } from '../../screen/for-viewer.js';
import type { WatchOptions } from '../host/host.js';

/** What one viewer is sent: the screen, who has control, and what would become of their typing. */
export class ViewerFeed {
  private readonly subscription: Subscription;
  private sentStatus = '';
  private cancelStatus: (() => void) | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly status: () => TypingStatus,
  ) {
    this.subscription = terminal.subscribe();
  }

  /** Settles when the program has ended, the terminal is closed, or the signal is aborted. */
  async relay({ signal, onUpdate }: WatchOptions): Promise<void> {
    const { terminal, subscription } = this;
    const stop = (): void => subscription.close();
    const stopAttending = terminal.attend();
    const stopListening = terminal.listen(({ type }) => {
      if (type === 'control') queueMicrotask(() => this.sendStatus());
      else if (type !== 'closed') this.sendStatusSoon();
    });
    signal.addEventListener('abort', stop);
    try {
      await this.passOn(signal, onUpdate);
    } finally {
      stop();
      stopAttending();
      stopListening();
      this.cancelStatus?.();
      signal.removeEventListener('abort', stop);
    }
  }

  sendStatusSoon(): void {
    this.cancelStatus ??= this.terminal.clock.after(TERMINAL_MS.viewerStatus, () => {
      this.cancelStatus = undefined;
      this.sendStatus();
    });
  }

  private sendStatus(): void {
    const status = this.status();
    const text = JSON.stringify(status);
    if (text !== this.sentStatus) this.subscription.addOwn(status);
    this.sentStatus = text;
  }

  private async passOn(signal: AbortSignal, onUpdate: WatchOptions['onUpdate']): Promise<void> {
    const { terminal } = this;
    let filter = forViewer();
    for await (const update of this.subscription) {
      if (signal.aborted) break;
      // The status of a program that shuck has ended would only mislead.
      const isWithheld = update.type === 'input' || (update.type === 'exit' && terminal.wasEnded);
      if (update.type === 'output') await onUpdate({ ...update, text: filter(update.text) });
      else if (!isWithheld) await onUpdate(update);
      if (update.type !== 'snapshot') continue;
      filter = forViewer();
      await onUpdate({ type: 'control', ...terminal.control.state, number: update.number });
      this.sentStatus = '';
      this.sendStatus();
    }
  }
}
