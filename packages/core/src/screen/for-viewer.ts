import { readSequence, splitUnfinished, unusualIn } from './sequences.js';

const MAX_COUNT = 1000;
/** The cursor keys, wrapping, the cursor, the alternate screen, the mouse and bracketed paste. */
const SHOWN_MODES = [1, 7, 25, 47, 1047, 1049, 1000, 1002, 1003, 1006, 2004];

function shown(text: string): string {
  const sequence = readSequence(text, MAX_COUNT);
  if (sequence.type === 'draw') return sequence.text;
  if (sequence.type === 'other') return '';
  const modes = sequence.modes.filter((mode) => SHOWN_MODES.includes(mode));
  return modes.map((mode) => `\x1b[?${mode}${sequence.on ? 'h' : 'l'}`).join('');
}

/**
 * Gives a filter for a stream that a person's terminal will show. Only what draws gets through: a query
 * would be answered twice, and other sequences could set a title or the clipboard.
 */
export function forViewer(): (chunk: string) => string {
  let unfinished = '';
  return (chunk) => {
    const [text, rest] = splitUnfinished(unfinished + chunk);
    unfinished = rest;
    let kept = '';
    let done = 0;
    for (const { 0: sequence, index } of unusualIn(text)) {
      kept += text.slice(done, index) + shown(sequence);
      done = index + sequence.length;
    }
    return kept + text.slice(done);
  };
}
