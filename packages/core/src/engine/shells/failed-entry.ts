/** A line may enter a layer by way of an alias, a function, a variable, a script or some tool. Its failure holds the next line too. */
import { loadParser } from '../../programs/entry.js';
import {
  hiddenEntry,
  isSshComplaint,
  namesToAsk,
  SSH_FAILURE,
  unknownNames,
} from '../../programs/hidden-entry.js';
import { lastWords } from '../../text.js';
import type { CommandPrompt, Observation } from '../detect/situation.js';
import type { HookTypist } from './hook-typist.js';
import type { Layers } from './layers.js';

/** For a prompt at which there is more to type. Says whether it has set anything going, or has found a failure. */
export function explainFailure(
  layers: Layers,
  typist: HookTypist | undefined,
  at: CommandPrompt,
  { view }: Observation,
): boolean {
  const { unexplained, top } = layers;
  layers.unexplained = undefined;
  if (!unexplained || !top) return false;
  const { command, status } = unexplained;
  const [name] = unknownNames(command.text);
  if (name === undefined) return false;
  if (status === undefined ? isSshComplaint(lastWords(view.above)) : status === SSH_FAILURE) {
    layers.noteFailure(name, status);
    return true;
  }
  if (status === undefined || !at.isMarked) return false;
  const judge = (meanings: ReadonlyMap<string, string>): void =>
    layers.awaitParser(
      loadParser()
        .then((parse) => hiddenEntry(command.text, meanings, parse))
        .then((entry) => entry && layers.noteFailure(entry.name, status))
        // A line that is too much for the parser is a script.
        .catch(() => {}),
    );
  // A line of shuck's own would take the place of a pipeline's statuses.
  const names = /[^|]\|[^|]/.test(command.text) ? [] : namesToAsk(command.text);
  if (!typist?.askForMeanings(top, at, names, judge)) judge(new Map());
  return true;
}
