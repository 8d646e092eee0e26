/** A command belongs to the caller that typed it. If its call returns before its end, its place in the text is kept for that caller. */
import { setRecent } from '../../recent.js';
import type { Command } from '../commands/commands.js';
import type { TypingEvent } from '../terminal/events.js';

const MAX_CALLERS = 32;

export interface Work {
  /** Absent for the launch, and for what is typed at no prompt. */
  command?: Command;
  /** Up to where its caller had read when another came. */
  position?: number;
}

export class UnfinishedWork {
  private readonly byCaller = new Map<string, Work>();
  private latest: Command | undefined;

  begin(caller: string, command?: Command): void {
    setRecent(this.byCaller, caller, { command }, MAX_CALLERS);
  }

  noteTyping({ actor, command }: TypingEvent, caller: string): void {
    this.latest = command ?? this.latest;
    if (actor === 'agent' && (command || !this.byCaller.has(caller))) this.begin(caller, this.latest);
  }

  /** For the start of a call, with the first unread offset. Gives the one from which this caller has to read, if that is earlier. */
  arrive(caller: string, unreadFrom: number): number | undefined {
    const own = this.byCaller.get(caller);
    const position = own?.position;
    for (const work of this.byCaller.values())
      work.position = work === own ? undefined : (work.position ?? unreadFrom);
    return position;
  }

  /** `isOver`: the call has ended at a command prompt, or with the program. */
  noteRead(caller: string, isOver: boolean): void {
    if (isOver || this.endedFor(caller)) this.byCaller.delete(caller);
  }

  /** For when the terminal has gone. It is given once. */
  take(caller: string): Work | undefined {
    const work = this.byCaller.get(caller);
    this.byCaller.delete(caller);
    return work;
  }

  /** This caller's command, if it has ended since the caller last read. */
  endedFor(caller: string): Command | undefined {
    const { command } = this.byCaller.get(caller) ?? {};
    return command?.durationMs === undefined ? undefined : command;
  }

  /** The same, if another's has followed it. */
  overtaken(caller: string): Command | undefined {
    const command = this.endedFor(caller);
    return command === this.latest ? undefined : command;
  }
}
