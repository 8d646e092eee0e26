import { ShuckError } from '@shuck/core';
import { type Clock, every, type Methods, RemoteHost, Responder } from '@shuck/core/sharing';
import type { Bus } from './bus.js';
import { Channel, type Frame } from './channel.js';

const TICK_MS = 500;
/** A replica that has not answered for this long, while Redis worked, has ended. */
export const SILENCE_MS = 3500;
/** How long a call that is under way waits for Redis to come back. */
const OUTAGE_MS = 15_000;
/** An older frame is refused, so a channel that has been silent for longer can be forgotten without risk of a replay. */
const FRAME_LIFETIME_MS = 5 * 60_000;

interface Envelope extends Frame {
  channel: string;
  from: string;
  /** It goes from the caller to the replica that has the terminal. */
  isCall: boolean;
  at: number;
}

export class ReplicaGone extends ShuckError {
  /** One that `isSilent` may only be paused. */
  constructor(readonly isSilent = false) {
    super(
      'NO_SESSION',
      "The replica that held this terminal has ended, or has stopped answering. This call's input may have been typed, once. If the terminal is no longer listed, start the program again",
    );
  }
}

const outage = (): ShuckError =>
  new ShuckError(
    'LIMIT_REACHED',
    'Redis went down during this call. Its input may have been typed, once: read the terminal before you send it again',
  );

/** The channels between this replica and the others: one for the calls that it makes to each, and one for each that calls it. */
export class Peers {
  private readonly outgoing = new Map<string, { id: string; channel: Channel; host: RemoteHost }>();
  private readonly incoming = new Map<string, { channel: Channel; responder: Responder }>();
  private readonly stopTicks: () => void;
  private readonly waitingSince = new WeakMap<Channel, number>();
  private unsettledAt = 0;
  private tickedAt: number;

  constructor(
    private readonly bus: Bus,
    private readonly methods: Methods,
    private readonly clock: Clock,
  ) {
    this.tickedAt = clock.now();
    this.stopTicks = every(clock, TICK_MS, () => this.tick());
  }

  get isServing(): boolean {
    return [...this.incoming.values()].some(({ responder }) => responder.isBusy);
  }

  hostAt(replica: string): RemoteHost {
    const known = this.outgoing.get(replica);
    const isFresh = known && this.clock.now() - known.channel.heardAt < FRAME_LIFETIME_MS;
    if (known && !known.host.isBroken && isFresh) return known.host;
    const id = crypto.randomUUID();
    const onGone = (): void => host.fail(new ReplicaGone());
    const channel = new Channel(
      (frame) => this.transmit(replica, { ...frame, channel: id, isCall: true }, onGone),
      (text) => host.receive(text),
      this.clock.now,
    );
    let wasBusy = false;
    const onBusy = (isBusy: boolean): void => {
      // Silence counts only from when an answer is due.
      if (isBusy && !wasBusy) this.waitingSince.set(channel, this.clock.now());
      wasBusy = isBusy;
    };
    const host: RemoteHost = new RemoteHost((text) => channel.send(text), onBusy);
    this.outgoing.set(replica, { id, channel, host });
    return host;
  }

  receive(text: string): void {
    const envelope: Envelope = JSON.parse(text);
    if (Math.abs(this.clock.date() - envelope.at) > FRAME_LIFETIME_MS) return;
    const outgoing = this.outgoing.get(envelope.from);
    if (envelope.isCall)
      (this.incoming.get(envelope.channel) ?? this.accept(envelope)).channel.receive(envelope);
    else if (outgoing?.id === envelope.channel) outgoing.channel.receive(envelope);
  }

  /** Makes the calls that it serves return with what they have. */
  async cutAll(): Promise<void> {
    await Promise.all([...this.incoming.values()].map(({ responder }) => responder.cutAll()));
  }

  stop(): void {
    this.stopTicks();
    for (const { responder } of this.incoming.values()) responder.cancelAll();
  }

  private accept({ channel: id, from }: Envelope): { channel: Channel } {
    const onGone = (): void => responder.cancelAll();
    const channel = new Channel(
      (frame) => this.transmit(from, { ...frame, channel: id, isCall: false }, onGone),
      (text) => responder.receive(text),
      this.clock.now,
    );
    const onOtherVersion = (): string =>
      'That terminal is on a replica of another version of shuck. Try again until a call reaches that version';
    const responder: Responder = new Responder(
      this.methods,
      (text) => channel.send(text),
      onOtherVersion,
      this.clock,
    );
    this.incoming.set(id, { channel, responder });
    return { channel };
  }

  private transmit(to: string, frame: Omit<Envelope, 'from' | 'at'>, onGone: () => void): void {
    if (!this.bus.isUp) return;
    void this.bus
      .send(to, JSON.stringify({ ...frame, from: this.bus.self, at: this.clock.date() }))
      .then((mayLive) => mayLive || onGone());
  }

  private tick(): void {
    const now = this.clock.now();
    // After a pause of its own, this replica has not yet read what the others have said.
    if (!this.bus.isSettled || now - this.tickedAt > 4 * TICK_MS) this.unsettledAt = now;
    this.tickedAt = now;
    for (const [replica, { channel, host }] of this.outgoing) {
      const since = Math.max(channel.heardAt, this.waitingSince.get(channel) ?? 0);
      if (host.isBusy && now - Math.max(since, this.unsettledAt) > SILENCE_MS)
        host.giveUp(new ReplicaGone(true));
      if (host.isBusy && now - since > OUTAGE_MS) host.fail(outage());
      if (host.isBroken || now - since > FRAME_LIFETIME_MS) this.outgoing.delete(replica);
      else channel.tick(host.isBusy);
    }
    this.tickIncoming(now);
  }

  private tickIncoming(now: number): void {
    for (const [id, { channel, responder }] of this.incoming) {
      const silentMs = now - channel.heardAt;
      if (silentMs > 2 * FRAME_LIFETIME_MS) this.incoming.delete(id);
      else if (silentMs > OUTAGE_MS) responder.cancelAll();
      else channel.tick(false);
    }
  }
}
