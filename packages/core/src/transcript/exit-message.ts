import { EXIT_ECHO, EXIT_MESSAGE } from '../programs/prompts.js';

/** More than this is no exit message. */
export const MAX_EXIT_MESSAGE: number = 8 * 1024;

/** What to keep of the text that followed an end-of-file at a command prompt. */
export function withoutExitMessage(text: string, hasFailed: boolean): string {
  const isDropped = (line: string, index: number): boolean =>
    (index < 2 && EXIT_ECHO.test(line)) || (!hasFailed && EXIT_MESSAGE.test(line.trim()));
  const lines = text.replace(/^\^D/, '').split(/(?<=\n)/);
  const firstKept = lines.findIndex((line, index) => !isDropped(line, index));
  return firstKept < 0 ? '' : lines.slice(firstKept).join('');
}
