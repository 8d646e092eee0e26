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

export interface Ends {
  head: Buffer;
  tail: Buffer;
  totalBytes: number;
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
  return { text: `${head}${cut}${tail}`, omittedBytes };
}
