import { quote } from '../../errors.js';
import { refusal } from '../../refusals.js';

export interface Key {
  /** What a terminal sends, and what it sends in application cursor mode. */
  bytes: string;
  applicationBytes?: string;
  isText: boolean;
  isPaste?: boolean;
  /** It is no key, but a pause before the next. */
  waitMs?: number;
  /** It is a click on the place where this text stands. */
  clickOn?: string;
}

const ALIASES: Record<string, string> = {
  return: 'enter',
  ret: 'enter',
  esc: 'escape',
  spacebar: 'space',
  bspace: 'backspace',
  del: 'delete',
  ins: 'insert',
  pgup: 'pageup',
  pgdn: 'pagedown',
  pgdown: 'pagedown',
};
const PLAIN: Record<string, string> = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  space: ' ',
  backspace: '\x7f',
};
const CURSOR: Record<string, string> = { up: 'A', down: 'B', right: 'C', left: 'D', home: 'H', end: 'F' };
const FUNCTION: Record<string, string> = { f1: 'P', f2: 'Q', f3: 'R', f4: 'S' };
const NUMBERED: Record<string, number> = {
  ...{ insert: 2, delete: 3, pageup: 5, pagedown: 6 },
  ...{ f5: 15, f6: 17, f7: 18, f8: 19, f9: 20, f10: 21, f11: 23, f12: 24 },
};

// xterm's bits for the modifiers.
const SHIFT = 1;
const ALT = 2;
const CTRL = 4;
const MODIFIERS: Record<string, number> = {
  shift: SHIFT,
  alt: ALT,
  meta: ALT,
  option: ALT,
  ctrl: CTRL,
  control: CTRL,
};
const MODIFIER = /^(shift|alt|meta|option|ctrl|control|cmd|command|super|win)\s*[+-]\s*(?=.)/i;

const lookUp = <T>(table: Record<string, T>, name: string): T | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

function canonicalName(spelling: string): string {
  const name = spelling
    .toLowerCase()
    .replace(/^(page|arrow|up|down|left|right)[ _-](?=up|down|left|right|arrow)/, '$1');
  return (
    lookUp(ALIASES, name) ?? name.replace(/^arrow(?=up|down|left|right)|(?<=up|down|left|right)arrow$/, '')
  );
}

/** The keys that send a sequence, in which the modifiers are a number. */
function withSequence(name: string, held: number): Omit<Key, 'isText'> | undefined {
  const cursor = lookUp(CURSOR, name);
  const letter = cursor ?? lookUp(FUNCTION, name);
  if (letter && held) return { bytes: `\x1b[1;${held + 1}${letter}` };
  if (letter) return { bytes: `\x1b${cursor ? '[' : 'O'}${letter}`, applicationBytes: `\x1bO${letter}` };
  const number = lookUp(NUMBERED, name);
  return number ? { bytes: `\x1b[${number}${held ? `;${held + 1}` : ''}~` } : undefined;
}

function named(name: string, held: number): Omit<Key, 'isText'> | undefined {
  const key = withSequence(name, held);
  if (key) return key;
  if (name === 'tab' && held === SHIFT) return { bytes: '\x1b[Z' };
  if (name === 'space' && held === CTRL) return { bytes: '\0' };
  const plain = lookUp(PLAIN, name);
  return plain && (held === 0 || held === ALT) ? { bytes: (held ? '\x1b' : '') + plain } : undefined;
}

function withCharacter(character: string, held: number): Omit<Key, 'isText'> | undefined {
  if ([...character].length !== 1) return undefined;
  const upper = character.toUpperCase();
  if (held & CTRL && (held & SHIFT || !/^[@-_]$/.test(upper))) return undefined;
  const typed = held & SHIFT ? upper : character.toLowerCase();
  const bytes = held & CTRL ? String.fromCharCode(upper.charCodeAt(0) - 64) : typed;
  return { bytes: (held & ALT ? '\x1b' : '') + bytes };
}

const MAX_WAIT_SECS = 3600;

function parseAction(spelling: string): Key | undefined {
  const [, action = '', argument = ''] = /^\s*(wait|click)\s*:(.*)$/is.exec(spelling) ?? [];
  if (action.toLowerCase() === 'click' && argument.trim())
    return { bytes: '', isText: false, clickOn: argument.trim() };
  // "wait: and see" is text.
  const [, seconds] =
    action.toLowerCase() === 'wait' ? (/^\s*(\d*\.?\d+)\s*s?\s*$/i.exec(argument) ?? []) : [];
  if (seconds === undefined) return undefined;
  if (Number(seconds) > MAX_WAIT_SECS)
    throw refusal('badKey', { spelling, why: `. A wait is in seconds, and ${MAX_WAIT_SECS} at most` });
  return { bytes: '', isText: false, waitMs: Number(seconds) * 1000 };
}

/** A key's name or a combination gives that key. Anything else is text. */
export function parseKey(spelling: string): Key {
  const text = (typed: string): Key => ({ bytes: typed.replace(/\r?\n/g, '\r'), isText: true });
  if (/^text:/i.test(spelling)) return text(spelling.slice('text:'.length));
  if (/^paste:./is.test(spelling)) return { ...text(spelling.slice('paste:'.length)), isPaste: true };
  const action = parseAction(spelling);
  if (action) return action;
  // ^C, C-c and M-x are how terminals, Emacs and tmux write combinations.
  let rest = spelling
    .trim()
    .replace(/^(?:\^(?=[A-Z[\\\]]$)|C-(?=.$))/, 'ctrl+')
    .replace(/^M-(?=.$)/, 'alt+');
  let held = 0;
  for (let match = MODIFIER.exec(rest); match; match = MODIFIER.exec(rest)) {
    held |= lookUp(MODIFIERS, (match[1] ?? '').toLowerCase()) ?? -1;
    rest = rest.slice(match[0].length);
  }
  const key =
    held < 0
      ? undefined
      : (named(canonicalName(rest), held) ?? (held ? withCharacter(rest, held) : undefined));
  if (key) return { ...key, isText: false };
  if (!held) return text(spelling);
  const why = `, which a terminal cannot send. Combinations look like Ctrl+C, Alt+x or Shift+Tab. To type it as text, write ${quote(`text:${spelling}`)}`;
  throw refusal('badKey', { spelling, why });
}

const LONG_NAMES = [...Object.keys({ ...PLAIN, ...CURSOR, ...NUMBERED }), 'return', 'delete'].filter(
  ({ length }) => length > 3,
);

/** The name of the key that this text was probably meant for: two letters are swapped, or one is missing or doubled. */
export function nearestKey(spelling: string): string | undefined {
  if (!/^[A-Z][A-Za-z]{2,9}$/.test(spelling) || !parseKey(spelling).isText) return undefined;
  const typed = spelling.toLowerCase();
  const typosOf = (name: string): string[] =>
    [...name].flatMap((letter, at) => {
      const [before, after] = [name.slice(0, at), name.slice(at + 1)];
      return [
        before + after,
        before + letter + letter + after,
        before + after.charAt(0) + letter + after.slice(1),
      ];
    });
  return LONG_NAMES.find((name) => typosOf(name).includes(typed))?.replace(/^./, (first) =>
    first.toUpperCase(),
  );
}

/** Ctrl+C, Ctrl+Z and Ctrl+\ are meant for a program that is not listening. */
export const interrupts = (key: Key): boolean => ['\x03', '\x1a', '\x1c'].includes(key.bytes);
