import { EXIT_ECHO, FAREWELL } from '../known-programs.js';

/** More than this is no farewell. */
export const MAX_FAREWELL: number = 8 * 1024;

/** `left`: the program itself left in good order. `went-on`: a REPL inside it did. */
export type Parting = 'left' | 'went-on' | 'failed';

/** What to keep of the text that followed an end-of-file at a command prompt. */
export function keptOfFarewell(text: string, parting: Parting): string {
  if (parting === 'left') return '';
  const isDropped = (line: string, index: number): boolean =>
    (index < 2 && EXIT_ECHO.test(line)) || (parting === 'went-on' && FAREWELL.test(line.trim()));
  const lines = text.split(/(?<=\n)/);
  const firstKept = lines.findIndex((line, index) => !isDropped(line, index));
  return firstKept < 0 ? '' : lines.slice(firstKept).join('');
}
