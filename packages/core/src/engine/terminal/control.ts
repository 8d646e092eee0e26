import type { Clock } from '../../clock.js';
import { TERMINAL_MS } from '../detect/timings.js';

export interface ControlState {
  holder: 'agent' | 'person';
  /** Why the agent has asked for a person, until one has been there. */
  reason?: string;
}

/** Who may type at a terminal. */
export class Control {
  private viewer: string | undefined;
  private reason: string | undefined;
  /** A person has done what was asked, and the agent has not been told yet. */
  private wasAnswered = false;
  private cancelIdle: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly onChange: (state: ControlState) => void,
  ) {}

  get state(): ControlState {
    return { holder: this.viewer === undefined ? 'agent' : 'person', reason: this.reason };
  }

  isHeldBy(viewer: string): boolean {
    return this.viewer === viewer;
  }

  /** Says whether this is a new request, and not a repeat by an agent that waits for its answer. */
  ask(reason: string): boolean {
    if (this.reason !== undefined || this.wasAnswered) return false;
    this.reason = reason;
    this.onChange(this.state);
    return true;
  }

  /** The agent has its result, or has gone on by itself. */
  forgetRequest(): void {
    const wasOpen = this.reason !== undefined;
    this.reason = undefined;
    this.wasAnswered = false;
    if (wasOpen) this.onChange(this.state);
  }

  take(viewer: string): void {
    const isNew = this.viewer !== viewer;
    this.viewer = viewer;
    this.cancelIdle?.();
    this.cancelIdle = this.clock.after(TERMINAL_MS.idlePerson, () => this.handBack());
    if (isNew) this.onChange(this.state);
  }

  handBack(): void {
    this.cancelIdle?.();
    if (this.viewer === undefined && this.reason === undefined) return;
    this.wasAnswered ||= this.reason !== undefined;
    this.viewer = undefined;
    this.reason = undefined;
    this.onChange(this.state);
  }

  /** One who only looked has nothing to hand back. */
  leave(viewer: string): void {
    if (this.isHeldBy(viewer)) this.handBack();
  }

  close(): void {
    this.cancelIdle?.();
  }
}
