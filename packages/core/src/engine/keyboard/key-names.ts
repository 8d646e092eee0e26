/** The way back from a key's bytes to how a caller writes it. */
import { type Key, parseKey } from './keys.js';

let names: Map<string, string> | undefined;

function allNames(): Map<string, string> {
  const moves = 'Up Down Left Right Home End Insert Delete PageUp PageDown'.split(' ');
  const sequences = [...moves, ...Array.from({ length: 12 }, (_, at) => `F${at + 1}`)];
  const held = ['', 'Shift+', 'Alt+', 'Ctrl+', 'Ctrl+Shift+', 'Alt+Shift+', 'Ctrl+Alt+'];
  const signs = Array.from({ length: 32 }, (_, at) => String.fromCharCode(64 + at));
  // Of two spellings for the same bytes, the later one counts.
  const spellings = [
    ...signs.flatMap((sign) => [`Ctrl+${sign}`, `Alt+${sign.toLowerCase()}`]),
    ...held.flatMap((prefix) => sequences.map((name) => prefix + name)),
    ...'Shift+Tab Alt+Enter Alt+Backspace Enter Escape Tab Space Backspace'.split(' '),
  ];
  return new Map(spellings.map((spelling) => [parseKey(spelling).bytes, spelling]));
}

export function spellingOf({ bytes, isText, isPaste }: Key): string {
  names ??= allNames();
  const name = isText ? undefined : names.get(bytes);
  return name ?? `${isPaste ? 'paste' : 'text'}:${bytes.replaceAll('\r', '\n')}`;
}
