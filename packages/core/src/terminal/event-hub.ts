import type { Listener, TerminalEvent } from './events.js';
import { Subscription, type Update } from './subscription.js';

type Snapshot = Omit<Update & { type: 'snapshot' }, 'type' | 'number'>;

/** A terminal's clients. A listener is told at once, and a subscriber takes numbered events at its own pace. */
export class EventHub {
  eventCount = 0;
  private readonly listeners = new Set<Listener>();
  private readonly subscriptions = new Set<Subscription>();

  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  subscribe(snapshot: () => Snapshot): Subscription {
    const subscription: Subscription = new Subscription(
      () => ({ type: 'snapshot', ...snapshot(), number: this.eventCount }),
      () => this.subscriptions.delete(subscription),
    );
    this.subscriptions.add(subscription);
    return subscription;
  }

  emit(event: TerminalEvent): void {
    const number = ++this.eventCount;
    this.tell((listener) => listener.onEvent?.(event));
    for (const subscription of this.subscriptions) subscription.add({ ...event, number });
  }

  tell(what: (listener: Listener) => void): void {
    for (const listener of this.listeners) what(listener);
  }

  close(): void {
    this.tell((listener) => listener.onClosed?.());
    for (const subscription of this.subscriptions) subscription.close();
  }
}
