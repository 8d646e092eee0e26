import { EXIT_ECHO, FAREWELL } from '../waiting/known-programs.js';
import { firstLine } from './lines.js';

/** More than this is no farewell. */
export const MAX_FAREWELL: number = 8 * 1024;

/** `left`: the program itself left in good order. `went-on`: a REPL inside it did. */
export type Parting = 'left' | 'went-on' | 'failed';

/** What to keep of the text that followed an end-of-file at a command prompt. */
export function keptOfFarewell(text: string, parting: Parting): string {
  if (parting === 'left') return '';
  let rest = EXIT_ECHO.test(firstLine(text)) ? text.slice(firstLine(text).length) : text;
  while (parting === 'went-on' && rest && FAREWELL.test(firstLine(rest).trim()))
    rest = rest.slice(firstLine(rest).length);
  return rest;
}
