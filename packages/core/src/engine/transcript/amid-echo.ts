import { essenceOf } from './echo.js';

/** An editor's sign for a wrapped row, or for text that has scrolled out of sight. */
const SIGNS = /^[.:<>$…]{1,6}|[<>+*$…]$/g;

/** The part of `line` that follows a start of `typed`. */
function pastTyped(line: string, typed: string): string {
  let at = 0;
  while (at < line.length && line[at] === typed[at]) at++;
  return line.slice(at);
}

/**
 * Of the whole lines that came while a line was typed, those that are no echo: a log, or what the reader said to a key.
 * Help that `wasAnswered` may well repeat a word that was typed.
 */
export function amidEcho(text: string, prompt: string, typed: string, wasAnswered: boolean): string {
  const [whole, start] = [essenceOf(typed), essenceOf(prompt)];
  const isEcho = (line: string): boolean => {
    const shown = essenceOf(line);
    const hasPrompt = start !== '' && shown.startsWith(start);
    const rest = hasPrompt ? shown.slice(start.length) : shown;
    return (hasPrompt || !wasAnswered) && whole.includes(rest.replace(SIGNS, ''));
  };
  const [first = '', ...others] = text.split(/(?<=\n)/);
  const afterEcho = isEcho(first) ? '' : pastTyped(first, typed);
  return (afterEcho.trim() ? afterEcho : '') + others.filter((line) => !isEcho(line)).join('');
}

/** Where the echo ends in what is `fresh` on the screen. An editor may have drawn a preview below it, which Enter takes away again. */
export function endOfEcho(fresh: string, typed: string): number {
  const whole = essenceOf(typed).toLowerCase();
  const lines = typed.includes('\n') ? [] : fresh.split('\n');
  let [seen, end] = ['', -1];
  for (const line of lines) {
    seen += essenceOf(line).toLowerCase();
    end += line.length + 1;
    // A job's line may have joined the echo.
    if (seen.includes(whole)) return seen.endsWith(whole) ? end : Math.min(end + 1, fresh.length);
  }
  return fresh.length;
}
