import { ShuckError } from '../errors.js';
import { DEFAULT_SIZE } from '../options.js';
import { Cleaner } from './cleaner.js';

/** The text that a person would read if `output` were printed to a terminal. */
export function sanitize(output: string): string {
  if (typeof output !== 'string') {
    throw new ShuckError('INVALID_OPTION', 'sanitize takes a string. Decode bytes first: buffer.toString()');
  }
  let text = '';
  const cleaner = new Cleaner({
    size: DEFAULT_SIZE,
    lineFeedReturns: true,
    onFinal: (final) => {
      text += final;
    },
    onCleared: () => {},
  });
  cleaner.write(output);
  const rest = cleaner.rest();
  const screen = cleaner.display.alternate ? cleaner.screen() : '';
  cleaner.dispose();
  return text + rest + (screen && /[^\n]$/.test(rest) ? '\n' : '') + screen;
}
