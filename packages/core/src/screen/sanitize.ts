import { ShuckError } from '../errors.js';
import { Screen } from './screen.js';
import { DEFAULT_SIZE } from './view.js';

/** The text that a person would read if `output` were printed to a terminal. */
export function sanitize(output: string): string {
  if (typeof output !== 'string') {
    throw new ShuckError('INVALID_OPTION', 'sanitize takes a string. Decode bytes first: buffer.toString()');
  }
  let text = '';
  const screen = new Screen({
    size: DEFAULT_SIZE,
    lineFeedReturns: true,
    onFinal: (final) => {
      text += final;
    },
    onCleared: () => {},
  });
  screen.write(output);
  const rest = screen.rest();
  const shown = screen.display.alternate ? screen.text() : '';
  screen.dispose();
  return text + rest + (shown && /[^\n]$/.test(rest) ? '\n' : '') + shown;
}
