const isContinuationByte = (byte: number | undefined): boolean => byte !== undefined && byte >> 6 === 2;
export const NEWLINE = 10;

/** At most `room` bytes from the start, ending with a whole line where that costs less than half. */
export function headOf(bytes: Buffer, room: number): Buffer {
  let end = Math.min(room, bytes.length);
  while (end > 0 && isContinuationByte(bytes[end])) end--;
  const lineEnd = bytes.subarray(0, end).lastIndexOf(NEWLINE) + 1;
  return bytes.subarray(0, lineEnd > end / 2 ? lineEnd : end);
}

/** At most `room` bytes from the end, starting with a whole line where that costs less than half. */
export function tailOf(bytes: Buffer, room: number): Buffer {
  let start = Math.max(bytes.length - room, 0);
  while (isContinuationByte(bytes[start])) start++;
  const lineStart = bytes.indexOf(NEWLINE, Math.max(start - 1, 0)) + 1;
  return bytes.subarray(lineStart > 0 && lineStart - start < room / 2 ? Math.max(lineStart, start) : start);
}

/** Beside half of the cap, the tail may get the room that a head of whole lines leaves. */
const TAIL_SHARE = 0.75;
/** The most by which a notice's room may shorten the head, unless its lines are very long. */
const SLACK_BYTES = 16 * 1024;

export interface LongText {
  totalBytes: number;
  /** How much of each end can be read, if not all. */
  readable?: { head: number; tail: number };
  /** Fills `target` with the bytes from this offset on. */
  readInto(target: Buffer, from: number): void;
}

/** Both lie in `bytes`, where they are joined too, since a result may be as long as 128 MiB. */
export interface Ends {
  bytes: Buffer;
  head: Buffer;
  tail: Buffer;
  totalBytes: number;
}

/** As much of a text's two ends as a result within `cap` may need. */
export function readEnds({ totalBytes, readable, readInto }: LongText, cap: number): Ends {
  const half = Math.floor(cap / 2);
  const most = Math.ceil(cap * TAIL_SHARE) + 1;
  const bytes = Buffer.allocUnsafe(half + 1 + most);
  const head = bytes.subarray(0, Math.min(half + 1, readable?.head ?? totalBytes));
  readInto(head, 0);
  const wanted = Math.min(cap - headOf(head, half).length + SLACK_BYTES, most, readable?.tail ?? totalBytes);
  const tail = bytes.subarray(head.length, head.length + wanted);
  readInto(tail, totalBytes - wanted);
  return { bytes, head, tail, totalBytes };
}

/** Head, notice and tail within `cap` bytes. A cap too small for the notice gets a shorter one. */
export function joinEnds(ends: Ends, cap: number, whereRest: string): { text: string; omittedBytes: number } {
  const forms = [
    (omitted: number): string => `\n[${omitted} bytes omitted; ${whereRest}]\n`,
    (omitted: number): string => `\n[${omitted} bytes omitted]\n`,
    (): string => '\n[...]\n',
  ];
  const sizeOf = (form: (omitted: number) => string): number => Buffer.byteLength(form(ends.totalBytes));
  const notice = forms.find((form) => sizeOf(form) <= cap * 0.75) ?? ((): string => '');
  const room = cap - sizeOf(notice);
  const head = headOf(ends.head, Math.floor(room / 2));
  const tail = tailOf(ends.tail, room - head.length);
  const omittedBytes = ends.totalBytes - head.length - tail.length;
  const cut = notice(omittedBytes).slice(head.at(-1) === NEWLINE ? 1 : 0);
  const tailAt = head.length + Buffer.byteLength(cut);
  const end = tailAt + tail.copy(ends.bytes, tailAt);
  ends.bytes.write(cut, head.length);
  return { text: ends.bytes.toString('utf8', 0, end), omittedBytes };
}
