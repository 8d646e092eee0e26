import type { Listener, TerminalEvent, ViewerEvent } from './events.js';
import { type Snapshot, Subscription } from './subscription.js';

/** A listener gets every event at once. A subscriber takes a viewer's events, numbered, at its own pace. */
export class EventHub {
  /** Of the latest event for viewers. */
  number = 0;
  private readonly listeners = new Set<Listener>();
  private readonly subscriptions = new Set<Subscription>();

  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  subscribe(snapshot: () => Omit<Snapshot, 'type'>): Subscription {
    const subscription: Subscription = new Subscription(
      () => ({ type: 'snapshot', ...snapshot(), number: this.number }),
      () => this.subscriptions.delete(subscription),
    );
    this.subscriptions.add(subscription);
    return subscription;
  }

  readonly emit = (event: TerminalEvent): void => {
    for (const listener of this.listeners) listener(event);
  };

  /** For an event that viewers get too. */
  publish(event: ViewerEvent): void {
    const number = ++this.number;
    this.emit(event);
    for (const subscription of this.subscriptions) subscription.add({ ...event, number });
  }

  close(): void {
    this.emit({ type: 'closed' });
    for (const subscription of this.subscriptions) subscription.close();
  }
}
