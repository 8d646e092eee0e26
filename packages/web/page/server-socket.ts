import type { FromPage, ToPage } from '../src/protocol.js';

const RETRY_MS = { first: 250, slowest: 3000 };

interface Listeners {
  onMessage(message: ToPage): void;
  onLost(): void;
}

/** The socket to the server. It comes back by itself, until the server refuses its key. */
export class ServerSocket {
  private socket: WebSocket | undefined;
  private retry: ReturnType<typeof setTimeout> | undefined;
  private retryMs = RETRY_MS.first;

  constructor(private readonly listeners: Listeners) {}

  open(key: string): void {
    clearTimeout(this.retry);
    this.socket?.close();
    const socket = new WebSocket(new URL('socket', location.href.replace(/^http/, 'ws')));
    this.socket = socket;
    socket.onopen = () => this.send({ type: 'hello', key });
    socket.onmessage = ({ data }) => {
      const message: ToPage = JSON.parse(data);
      if (message.type === 'welcome') this.retryMs = RETRY_MS.first;
      if (message.type === 'refused') this.socket = undefined;
      this.listeners.onMessage(message);
    };
    socket.onclose = () => {
      if (this.socket !== socket) return;
      this.listeners.onLost();
      this.retry = setTimeout(() => this.open(key), this.retryMs);
      this.retryMs = Math.min(this.retryMs * 2, RETRY_MS.slowest);
    };
  }

  /** Says whether it was sent. Nothing is kept for later, since a key must not arrive at a prompt that it was not meant for. */
  readonly send = (message: FromPage): boolean => {
    if (this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(JSON.stringify(message));
    return true;
  };
}
