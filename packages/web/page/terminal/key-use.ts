/** `browser`: the browser does what it always does with that key, such as moving the focus or pasting. */
export type KeyUse = 'type' | 'browser' | 'copy' | 'deselect' | 'leave' | 'scroll-back' | 'search' | 'pan';

export interface KeyContext {
  takesKeys: boolean;
  hasControl: boolean;
  /** The agent has asked for a person, who may have to pick from a menu. */
  isAsked: boolean;
  hasSelection: boolean;
  isMac: boolean;
}

type Key = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'shiftKey' | 'altKey' | 'metaKey'>;

/** The last three come from an input method, a dead key and a phone's keyboard. */
const MAKES_TEXT = /^(?:.|Enter|Backspace|Process|Dead|Unidentified)$/u;

/** With a layout that has no Latin letters, shortcuts go by the key's place. */
const letterOf = ({ key, code }: Key): string =>
  (/^[ -~]$/.test(key) ? key : code.replace(/^Key/, '')).toLowerCase();

function clipboardUseOf(
  { key, ctrlKey, shiftKey }: Key,
  letter: string,
  hasSelection: boolean,
): KeyUse | undefined {
  if (key === 'Insert' && (ctrlKey || shiftKey)) return ctrlKey ? 'copy' : 'browser';
  if (letter === 'c' && (hasSelection || shiftKey)) return 'copy';
  return letter === 'v' ? 'browser' : undefined;
}

function shortcutOf(event: Key, { hasControl, hasSelection, isMac }: KeyContext): KeyUse | undefined {
  const { key, ctrlKey, shiftKey, altKey, metaKey } = event;
  const letter = (isMac ? metaKey : ctrlKey && !altKey) ? letterOf(event) : '';
  const isPagesOwn = shiftKey || metaKey || !hasControl;
  if (ctrlKey && key === ']') return 'leave';
  if (key === 'Escape' && hasSelection) return 'deselect';
  if (letter === 'f' && isPagesOwn) return 'search';
  if (key === 'PageUp' && isPagesOwn) return 'scroll-back';
  return clipboardUseOf(event, letter, hasSelection) ?? (metaKey ? 'browser' : undefined);
}

/** Only typing takes control, so until then a key with which people look around is not the program's. */
export function useOf(event: Key, context: KeyContext): KeyUse {
  const { key, ctrlKey, altKey } = event;
  const { takesKeys, hasControl, isAsked, isMac } = context;
  const shortcut = shortcutOf(event, context);
  if (shortcut) return shortcut;
  if (takesKeys && hasControl) return 'type';
  if (key.startsWith('Arrow') && !ctrlKey && !altKey) return takesKeys && isAsked ? 'type' : 'pan';
  // AltGr comes as Ctrl with Alt, and a Mac's Option makes text too.
  const isText = MAKES_TEXT.test(key) && (ctrlKey === altKey || (isMac && altKey));
  const isInterrupt = ctrlKey && !altKey && letterOf(event) === 'c';
  return takesKeys && (isText || isInterrupt) ? 'type' : 'browser';
}
