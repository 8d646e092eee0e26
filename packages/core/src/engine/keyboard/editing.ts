/** What keys do to the field at which they are typed. */

/** What a line of keys leaves in its field. */
export function afterEditing(before: string, keys: string, most: number): string {
  const characters = [...before];
  for (const character of keys.replace(/\x1b[[O][\d;]*[~A-Za-z]/g, '')) {
    if (character === '\x15') characters.length = 0;
    else if (character === '\x7f' || character === '\b') characters.pop();
    else if (characters.length < most) characters.push(character);
  }
  return characters.join('');
}

/** The keys that submit a field or leave it: Enter, Tab, Shift+Tab, Up and Down. */
export const LEAVES_FIELD: RegExp = /\r\n?|[\n\t]|\x1b[[O][ABZ]/;
/** More is a text for an editor, and no form. */
const MAX_FIELDS = 4;

/** Whether text is a secret shows only once it has had the time to be drawn, so it goes apart from the key that submits it. */
export function apartFromEnter(bytes: string): string[] {
  const pieces = bytes.split(new RegExp(`(${LEAVES_FIELD.source})`), 2 * MAX_FIELDS + 2);
  return pieces.length > 2 * MAX_FIELDS + 1 || bytes.includes('\x1b[200~') ? [bytes] : pieces.filter(Boolean);
}

const CARET_KEYS: [keys: RegExp, act: (before: string[], after: string[]) => unknown][] = [
  [/^\x1b[[O]D|^\x02/, (before, after) => after.unshift(...before.splice(-1))],
  [/^\x1b[[O]C|^\x06/, (before, after) => before.push(...after.splice(0, 1))],
  [/^\x1b(?:[[O]H|\[[17]~)|^\x01/, (before, after) => after.unshift(...before.splice(0))],
  [/^\x1b(?:[[O]F|\[[48]~)|^\x05/, (before, after) => before.push(...after.splice(0))],
  [/^\x1b\[3~/, (_before, after) => after.shift()],
  [/^[\x7f\x08]/, (before) => before.pop()],
  [/^\x15/, (before) => before.splice(0)],
  [/^\x0b/, (_before, after) => after.splice(0)],
];

/** What these keys leave in an empty field that has a cursor. */
export function inEditor(keys: string): string {
  const [before, after]: [string[], string[]] = [[], []];
  for (const [key] of keys.matchAll(/\x1b[[O][\d;]*[~A-Za-z]|./gsu)) {
    if (!/^\p{Cc}/u.test(key)) before.push(key);
    else CARET_KEYS.find(([pattern]) => pattern.test(key))?.[1](before, after);
  }
  return [...before, ...after].join('');
}
