export const INTERRUPT = '\x03';
export const END_OF_FILE = '\x04';
export const ENTER = '\r';
export const ERASE_LINE = '\x15';
export const RUB_OUT = '\x7f';
export const LITERAL_NEXT = '\x16';
const PUSH = 0x04;
const NEWLINE = 0x0a;

const isControl = (byte: number): boolean => (byte < 0x20 && byte !== 0x09) || byte === 0x7f || byte === 0xff;

/**
 * Bytes that a canonical terminal will hand to its reader unchanged: control characters are quoted, and a
 * long line is pushed on in pieces. The last piece is left waiting for its newline or push.
 */
export function forCanonical(data: Uint8Array, pieceBytes: number, quoteNewlines = false): Buffer {
  const out = Buffer.allocUnsafe(data.length * 2 + Math.ceil(data.length / pieceBytes));
  let length = 0;
  let inLine = 0;
  for (const byte of data) {
    if (inLine === pieceBytes) {
      out[length++] = PUSH;
      inLine = 0;
    }
    const endsLine = byte === NEWLINE && !quoteNewlines;
    if (!endsLine && isControl(byte)) out[length++] = LITERAL_NEXT.charCodeAt(0);
    out[length++] = byte;
    inLine = endsLine ? 0 : inLine + 1;
  }
  return out.subarray(0, length);
}

/** It loses any Escape that would end the paste early. */
export const asPaste = (text: string): string => `\x1b[200~${text.replace(/\x1b+(?=\[201~)/g, '')}\x1b[201~`;

/** With any other letter after it, ssh passes a tilde on. */
const MAY_ESCAPE = /^~(?![AD-QS-UW-Za-uw-z\d/\r])/;

/** ssh takes a tilde for its escape right after a line end, and each hop does so again. So a key with no effect comes between. */
export function pastSshEscape(keys: string, startsLine: boolean, bracketedPaste: boolean): string {
  if (keys.startsWith('\x1b[200~')) return keys.replaceAll(/(?<=[\r\n])~/g, '\x1b[201~\x1b[200~~');
  if (!startsLine || !MAY_ESCAPE.test(keys)) return keys;
  return (bracketedPaste ? asPaste('~') : `${ERASE_LINE}~`) + keys.slice(1);
}

/** Text that a line editor will insert, where it would complete on a tab or obey a control character. */
export function forLineEditor(text: string, bracketedPaste: boolean): string {
  if (!/[\x00-\x1f\x7f]/.test(text)) return text;
  if (bracketedPaste && !text.includes('\x1b[201~')) return asPaste(text);
  return text.replace(/[\x00-\x1f\x7f]/g, '\x16$&');
}
