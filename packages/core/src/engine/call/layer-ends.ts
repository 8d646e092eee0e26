/** Input belongs to the layer that it was written for. This decides when a layer's end holds the rest of it back. */
import { joinNotices, type Notice, notice } from '../../notices.js';
import type { LayerEnd } from '../shells/layers.js';
import type { Terminal } from '../terminal/terminal.js';

export function holdsInput(end: LayerEnd, isDuringCall: boolean): boolean {
  if (!isDuringCall) return true;
  if (!end.isRemote && end.status === 0 && !end.isFollowed) return false;
  return !end.wasLeft;
}

function aboutReader({ reader, layers }: Terminal): Notice {
  const { name = 'another program', prompt = '', isPane, isShell, isRemote = false } = reader;
  return isPane
    ? notice('goesToPane', prompt)
    : notice('goesTo', isShell ? 'the shell' : name, layers.place.where, isRemote);
}

/** The ends that one call finds. */
export class LayerEnds {
  private seen = 0;
  private readonly told: Notice[] = [];

  constructor(private readonly terminal: Terminal) {}

  /** Whether the call has to type no more. An end that it finds before it `hasSent` anything is not of its making. */
  mustHold(hasSent: boolean): boolean {
    const { ends } = this.terminal.layers;
    for (const end of ends.slice(this.seen))
      if (holdsInput(end, hasSent)) this.told.push(notice('layerEnded', end, hasSent));
    // One that holds stays until it is reported, so that a call which is broken off leaves it for the next.
    if (this.told.length === 0) ends.length = 0;
    this.seen = ends.length;
    return this.told.length > 0;
  }

  /** For the call's result. After it, the caller's input is typed again. */
  report(staysOpen: boolean): Notice | undefined {
    const { terminal, told } = this;
    terminal.layers.ends.splice(0, this.seen);
    return joinNotices([...told, told.length > 0 && staysOpen && aboutReader(terminal)], true);
  }
}
