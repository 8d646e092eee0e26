/** The text that `echo`, `printf` or `cat` puts into a pipe. */
import { baseName } from './profile.js';

export const MAX_PIPED: number = 1024 * 1024;
const CONVERSION = /%[-+ #\d.]*[a-z%]/gi;

const unescaped = (text: string): string => text.replace(/\\[nr]/g, '\n').replaceAll('\\t', '\t');

/** The format is used again for as long as values are left. */
function formatted([format = '', ...values]: string[]): string | undefined {
  let [text, used] = ['', 0];
  do text += format.replace(CONVERSION, (sign) => (sign === '%%' ? '%' : (values[used++] ?? '')));
  while (used > 0 && used < values.length && text.length <= MAX_PIPED);
  return text.length > MAX_PIPED ? undefined : unescaped(text);
}

/** Nothing for any other command. */
export function printedBy({
  words: [program = '', ...args],
  input,
}: {
  words: string[];
  input?: string;
}): string | undefined {
  const name = baseName(program);
  // Such an escape can spell anything.
  if (args.some((arg) => /\\[xuU\d]/.test(arg))) return undefined;
  if (name === 'echo')
    return `${unescaped(
      args
        .slice(
          Math.max(
            args.findIndex((arg) => !/^-[neE]+$/.test(arg)),
            0,
          ),
        )
        .join(' '),
    )}\n`;
  if (name === 'printf') return formatted(args.slice(Number(args[0] === '--')));
  return name === 'tee' || (name === 'cat' && args.every((arg) => arg === '-'))
    ? input || undefined
    : undefined;
}
