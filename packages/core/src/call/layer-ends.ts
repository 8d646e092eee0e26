/** Input belongs to the layer that it was written for. This decides when a layer's end holds the rest of it back. */
import { quote } from '../errors.js';
import type { LayerEnd, Layers } from '../terminal/layers.js';

export function holdsInput(end: LayerEnd, isDuringCall: boolean): boolean {
  if (!isDuringCall) return true;
  if (!end.isRemote && end.status === 0 && !end.isFollowed) return false;
  return !end.wasLeft;
}

function describe(
  { name, status, isFollowed, hasPrompted, isInferred }: LayerEnd,
  isDuringCall: boolean,
): string {
  if (isFollowed && !hasPrompted && status !== undefined)
    return `${name} has shown no prompt, and its line ended with status ${status}.`;
  const verb = isInferred ? 'seems to have ended' : 'has ended';
  const since = isDuringCall ? '' : ' since the last input';
  const withStatus = `${isFollowed ? 'and its line ended ' : ''}with status ${status}`;
  const how = status === undefined ? 'and its status is unknown' : withStatus;
  return `${name} ${verb}${hasPrompted ? since : ' before its first prompt'}, ${how}.`;
}

function readerOf({ top, place }: Layers): string {
  if (!top) return 'another program';
  if (top.isPane) return `the prompt ${quote(top.prompt)}`;
  const machine = top.isRemote ? 'on the other machine, or in the container' : 'on this machine';
  return `${top.isShell ? 'the shell' : top.name} ${place.where ? `at ${place.where}` : machine}`;
}

/** The ends that one call finds. */
export class LayerEnds {
  private seen = 0;
  private readonly told: string[] = [];

  constructor(private readonly layers: Layers) {}

  /** Whether the call has to type no more. An end that it finds before it `hasSent` anything is not of its making. */
  mustHold(hasSent: boolean): boolean {
    const { ends } = this.layers;
    for (const end of ends.slice(this.seen))
      if (holdsInput(end, hasSent)) this.told.push(describe(end, hasSent));
    // One that holds stays until it is reported, so that a call which is broken off leaves it for the next.
    if (this.told.length === 0) ends.length = 0;
    this.seen = ends.length;
    return this.told.length > 0;
  }

  /** For the call's result. After it, the caller's input is typed again. */
  report(staysOpen: boolean): string | undefined {
    const { layers, told } = this;
    layers.ends.splice(0, this.seen);
    if (told.length === 0) return undefined;
    return told.join(' ') + (staysOpen ? ` What is typed from now on goes to ${readerOf(layers)}.` : '');
  }
}
