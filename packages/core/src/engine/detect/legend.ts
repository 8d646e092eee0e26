/** The lines beside a menu that say which key does what. They are neither its question nor its items. */

const KEY = /[↑↓←→⏎↵]|\b(?:arrows?|space(?:bar)?|enter|return|esc(?:ape)?|tab|ctrl)\b/gi;
/** `a: Toggle all`, and `enter/return: Complete answer`. */
const KEY_AND_USE = /^\s*(?:\S|\S*(?:[↑↓←→]|space|enter|return|esc|tab|ctrl)\S*)(?::| [-–]) +\S/i;

/** A question may have its legend in brackets, on its own line. */
function namesKeys(line: string): boolean {
  const text = line.replace(/(?<=\S.*)[[(].*[\])]\W*$/, '');
  if (line.length > 300 || /[?？]/.test(text.slice(1))) return false;
  return KEY_AND_USE.test(text) || (text.match(KEY)?.length ?? 0) > 1;
}

/** A legend that has a line for each key may have a heading of one word, between it and the question. */
export function isLegend(lines: string[], at: number): boolean {
  const [line = '', next = ''] = lines.slice(at);
  const isHeading = /^\s*(?:instructions|keys|help|controls|usage):\s*$/i.test(line) && namesKeys(next);
  return isHeading || namesKeys(line);
}

export const saysSpaceTicks = (line: string): boolean =>
  /\bspace(?:bar)?\b\W{0,3}(?:to )?(?:select|toggle|tick|check|mark)/i.test(line);
