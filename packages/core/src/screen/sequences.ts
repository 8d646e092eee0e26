/** Longer than any sequence that means something here. The rest of a longer one is never kept. */
const MAX_SEQUENCE = 256;
/** A shell's mark holds its folder. */
const MAX_MARK = 4608;

// A newline ends a control string too: one that is never closed then costs a line, not all later output.
const PAYLOAD = String.raw`[^\x07\x18\x1a\x1b\n]*`;
const STRING = String.raw`\x1b[\]PX^_k]${PAYLOAD}`;
const CSI = String.raw`\x1b\[[ -?]*`;
const ESCAPE = String.raw`\x1b[ -/]*`;

export const STYLING: RegExp = /\x1b\[[\d;:]*m/g;

const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const ESC = 0x1b;

/**
 * The offset at which the styling that starts here ends, or 0. Its parameters are the bytes from `0` to `;`.
 * grep and gcc erase the rest of the row after each colour, which at the end of a line does nothing.
 */
function endOfStyling(bytes: Buffer, start: number, isAtEnd: boolean): number {
  if (bytes[start + 1] !== 0x5b) return 0;
  let end = start + 2;
  if (bytes[end] === 0x4b) return isAtEnd ? end : 0;
  while ((bytes[end] as number) >= 0x30 && (bytes[end] as number) <= 0x3b) end++;
  return bytes[end] === 0x6d ? end : 0;
}

/** Without styling, and with line feeds for its line ends. For a coloured log, one pass over bytes is faster than patterns. */
export function unstyledLines(text: string): string {
  if (!text.includes('\x1b')) return text.replaceAll('\r\n', '\n');
  // A single read past the end would slow every later call, so there is one byte more.
  const bytes = Buffer.from(`${text}\0`);
  let kept = 0;
  for (let at = 0, length = bytes.length - 1; at < length; at++) {
    const byte = bytes[at] as number;
    const isAfterReturn = byte <= ESC && kept > 0 && bytes[kept - 1] === RETURN;
    const end = byte === ESC ? endOfStyling(bytes, at, kept > 0 && !isAfterReturn) : 0;
    if (byte === LINE_FEED && isAfterReturn) kept--;
    if (end > 0) at = end;
    else bytes[kept++] = byte;
  }
  return bytes.toString('utf8', 0, kept);
}

const CONTROL = /[\x00-\x07\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]/;
const UNUSUAL = new RegExp(
  String.raw`(?!\x1b\[(?:K|[\d;:]{0,${MAX_SEQUENCE}}m))(?:${STRING}\x07?|${CSI}[@-~]?|${ESCAPE}[0-~]?)|${CONTROL.source}`,
  'g',
);

/** Every sequence and control character but styling, the plain erasure of a row's rest, CR, LF, tab and backspace. Broken ones match too. */
export function unusualIn(text: string): Iterable<RegExpExecArray> {
  return text.includes('\x1b') || CONTROL.test(text) ? text.matchAll(UNUSUAL) : [];
}

const UNFINISHED = new RegExp(`^(?:${STRING}|${CSI}|${ESCAPE})$`);

/** Splits off a sequence that the next chunk may finish. */
export function splitUnfinished(text: string): [whole: string, unfinished: string] {
  const start = text.includes('\x1b') ? text.lastIndexOf('\x1b') : -1;
  if (start < 0 || !UNFINISHED.test(text.slice(start))) return [text, ''];
  const most = text.startsWith('\x1b]133;', start) ? MAX_MARK : MAX_SEQUENCE + 8;
  return [text.slice(0, start), text.slice(start, start + most)];
}

export type Sequence =
  { type: 'draw'; text: string } | { type: 'modes'; modes: number[]; on: boolean } | { type: 'other' };

const COUNTED = /^\x1b\[([\d;]*)([@A-HJ-MPSTXZ`abdefrsu])$/;
const PRIVATE_MODES = /^\x1b\[\?([\d;]+)([hl])$/;
const DRAWING = /^(?:\x1b[78DEMc]|\x1b[()]0|\x1b[()]B|\x1b\[4[hl]|[\x0e\x0f])$/;

/** What one unusual sequence does. Counts are clamped, because the emulator loops over them. */
export function readSequence(sequence: string, maxCount: number): Sequence {
  if (sequence.length > MAX_SEQUENCE) return { type: 'other' };
  const [, counts, final] = COUNTED.exec(sequence) ?? [];
  if (counts !== undefined) {
    const clamped = counts.replace(/\d{3,}/g, (count) => String(Math.min(Number(count), maxCount)));
    return { type: 'draw', text: `\x1b[${clamped}${final}` };
  }
  const [, modes, state] = PRIVATE_MODES.exec(sequence) ?? [];
  if (modes) return { type: 'modes', modes: modes.split(';').map(Number), on: state === 'h' };
  if (sequence === '\v' || sequence === '\f') return { type: 'draw', text: '\r\n' };
  return DRAWING.test(sequence) ? { type: 'draw', text: sequence } : { type: 'other' };
}
