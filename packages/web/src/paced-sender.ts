import type { WebSocket } from '@fastify/websocket';
import type { ToPage } from './protocol.js';

/** After this much of a stream, nothing more is sent until the page says that it has dealt with it. */
export const RECEIPT_AFTER: number = 128 * 1024;
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;

/** All that goes to one page, at a pace that it can take. */
export class PacedSender {
  private readonly lastOfType = new Map<string, string>();
  private sinceReceipt = 0;
  private receipt: Promise<void> | undefined;
  private onReceipt: (() => void) | undefined;

  constructor(private readonly socket: WebSocket) {}

  get isBehind(): boolean {
    return this.socket.bufferedAmount > RECEIPT_AFTER;
  }

  send(message: ToPage): void {
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) this.socket.terminate();
    else this.socket.send(JSON.stringify(message));
  }

  sendIfChanged(message: ToPage): void {
    const text = JSON.stringify(message);
    if (text !== this.lastOfType.get(message.type)) this.send(message);
    this.lastOfType.set(message.type, text);
  }

  /** Gives a promise once the page is too far behind. Its terminal then skips ahead, and never waits. */
  stream(message: ToPage, length: number): Promise<void> | undefined {
    this.sinceReceipt += length + 64;
    const wantsReceipt = this.sinceReceipt >= RECEIPT_AFTER && !this.receipt;
    this.send(wantsReceipt ? { ...message, wantsReceipt } : message);
    // What a host had sent already goes out too, and waits for the same receipt.
    if (!wantsReceipt) return this.receipt;
    this.sinceReceipt = 0;
    this.receipt = new Promise((resolve) => {
      this.onReceipt = resolve;
    });
    return this.receipt;
  }

  noteReceipt(): void {
    this.receipt = undefined;
    this.onReceipt?.();
  }
}
