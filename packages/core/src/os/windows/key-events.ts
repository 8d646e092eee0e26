/** Text as the INPUT_RECORDs that a keyboard would make, and back. */

export const RECORD_BYTES = 20;

const KEY_EVENT = 1;
const MENU_EVENT = 8;
const LEFT_CTRL_PRESSED = 8;
const SHIFT_PRESSED = 0x10;
const BACKSPACE = 8;
const DELETE = 0x7f;
/** Backspace, Tab, Enter, Escape and Space have the code of their character. */
const OWN_KEYS = [BACKSPACE, 9, 13, 27, 32];

const AT = { isDown: 4, count: 8, key: 10, character: 14, modifiers: 16 };

/** Other characters need no key, and which one has them depends on the keyboard's layout. */
function keyFor(code: number): [key: number, modifiers: number] {
  const character = String.fromCharCode(code);
  if (OWN_KEYS.includes(code)) return [code, 0];
  if (code > 0 && code <= 26) return [code + 64, LEFT_CTRL_PRESSED];
  if (/[A-Z]/.test(character)) return [code, SHIFT_PRESSED];
  return [/[a-z\d]/.test(character) ? character.toUpperCase().charCodeAt(0) : 0, 0];
}

/** `isData`: no character is a key with a meaning of its own, but for the Enter at a line's end. */
export function keyEvents(text: string, isData = false): Buffer {
  const records = Buffer.alloc(text.length * 2 * RECORD_BYTES);
  for (let index = 0; index < text.length * 2; index++) {
    const given = text.charCodeAt(index >> 1);
    const code = given === DELETE && !isData ? BACKSPACE : given;
    const [key, modifiers] = isData && code !== 13 ? [0, 0] : keyFor(code);
    const at = index * RECORD_BYTES;
    records.writeUInt16LE(KEY_EVENT, at);
    records.writeInt32LE(1 - (index % 2), at + AT.isDown);
    records.writeUInt16LE(1, at + AT.count);
    records.writeUInt16LE(key, at + AT.key);
    records.writeUInt16LE(code, at + AT.character);
    records.writeUInt32LE(modifiers, at + AT.modifiers);
  }
  return records;
}

/** A POSIX terminal's keys for a line: its end, erasing it, and handing over a long one, which a console has no need of. */
const LINE_KEYS: Record<string, string> = { '\n': '\r', '\x15': '\x1b', '\x04': '' };

export const forLineMode = (keys: string): string =>
  keys.replace(/\x16(.)|[\n\x15\x04]/gs, (key, quoted?: string) => quoted ?? LINE_KEYS[key] ?? key);

/** Every reader takes it out of the queue, and none acts on it. */
export const NUDGE: Buffer = Buffer.alloc(RECORD_BYTES).fill(MENU_EVENT, 0, 1);

/** The characters of the keys that are pressed in these records. */
export function textIn(records: Buffer): string {
  let text = '';
  for (let at = 0; at < records.length; at += RECORD_BYTES)
    if (records.readUInt16LE(at) === KEY_EVENT && records.readInt32LE(at + AT.isDown))
      text += String.fromCharCode(records.readUInt16LE(at + AT.character));
  return text;
}
