/** Input belongs to the layer that it was written for. This decides when a layer's end holds the rest of it back. */
import { joinNotices, type Notice, notice } from '../../notices.js';
import { PERSON } from '../commands/line-model.js';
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

/** How others have changed the reader since this caller's last result, unless its own command has led on. */
function whyChanged({ lastResults, layers, line }: Terminal): Notice | undefined {
  const { layer, command, missedEnd } = lastResults.of(line.caller);
  const typist = line.typists.ofKeys ?? line.caller;
  if (missedEnd) return notice('layerEnded', missedEnd, false);
  if (!layer || layer === layers.top || typist === line.caller) return undefined;
  const hasLedOn = command && command === layer.command && layers.has(layer);
  return hasLedOn ? undefined : notice('readerChanged', typist === PERSON);
}

/** The ends that one call finds. */
export class LayerEnds {
  private seen = 0;
  private readonly told: Notice[] = [];

  constructor(private readonly terminal: Terminal) {}

  get hasFound(): boolean {
    return this.told.length > 0;
  }

  /** Whether the call has to type no more. An end that it finds before it `hasSent` anything is not of its making. */
  mustHold(hasSent: boolean): boolean {
    const { ends } = this.terminal.layers;
    for (const end of ends.slice(this.seen))
      if (holdsInput(end, hasSent)) this.told.push(notice('layerEnded', end, hasSent));
    const change = !hasSent && !this.hasFound && whyChanged(this.terminal);
    if (change) this.told.push(change);
    // One that holds stays until it is reported, so that a call which is broken off leaves it for the next.
    if (!this.hasFound) ends.length = 0;
    this.seen = ends.length;
    return this.hasFound;
  }

  /** For the call's result. After it, the caller's input is typed again. */
  report(staysOpen: boolean): Notice | undefined {
    const { terminal, told } = this;
    const [first] = terminal.layers.ends.splice(0, this.seen);
    if (first) terminal.lastResults.noteEndTold(first);
    return joinNotices([...told, this.hasFound && staysOpen && aboutReader(terminal)], true);
  }
}
