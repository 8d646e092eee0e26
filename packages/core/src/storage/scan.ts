export interface ScanJob {
  /** A file, by its name or as the first `length` bytes of an open one, and then a text. */
  source: { path?: string; fd?: number; length?: number; text?: string };
  pattern?: RegExp;
  fromLine: number;
  context: number;
  cap: number;
  /** Matches the line that says how many bytes the file lacks. */
  gap?: RegExp;
}

export interface Scanned {
  text: string;
  lineCount: number;
  matchCount: number;
  /** The first line that there was no room for. */
  nextLine?: number;
  /** Lines that are longer than the cap, and are shown only in part. */
  cutLines: number[];
  gap?: { line: number; bytes: number };
}

/** Runs in a worker, so it can use nothing outside itself. As in grep, a colon follows the number of a match, and a dash that of its context. */
export function scan(
  { source, pattern, fromLine, context, cap, gap }: ScanJob,
  require: NodeJS.Require,
): Scanned {
  const { StringDecoder }: typeof import('node:string_decoder') = require('node:string_decoder');
  const found: Scanned = { text: '', lineCount: 0, matchCount: 0, cutLines: [] };
  const before: string[] = [];
  let room = cap;
  let shownUpTo = 0;
  let contextUpTo = 0;

  const isLong = (line: string): boolean => line.length > cap || Buffer.byteLength(line) + 16 > cap;

  /** The part around the match. No character takes more than three bytes for each of its units. */
  function excerpt(line: string): string {
    const width = Math.max(Math.min(Math.floor((cap - 32) / 4), 2000), 1);
    const match = pattern?.exec(line);
    const outputBefore = Math.max(Math.floor((width - (match?.[0].length ?? 0)) / 2), 0);
    const start = Math.max((match?.index ?? 0) - outputBefore, 0);
    const part = line.slice(start, start + width).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
    return `${start > 0 ? '[...]' : ''}${part}${start + width < line.length ? '[...]' : ''}`;
  }

  function row(number: number, sign: string, line: string): { number: number; text: string; isCut: boolean } {
    const isCut = pattern !== undefined && line.length > 64 && isLong(line);
    return { number, isCut, text: `${number}${sign}${isCut ? excerpt(line) : line}\n` };
  }

  function show({ number, text, isCut }: ReturnType<typeof row>): void {
    if (found.nextLine) return;
    const whole = Buffer.from(`${shownUpTo && number > shownUpTo + 1 ? '--\n' : ''}${text}`);
    if (whole.length > room && found.text) {
      found.nextLine = number;
      return;
    }
    // A decoder holds back a character that the cut has split.
    found.text += new StringDecoder().write(whole.subarray(0, room));
    if (isCut || whole.length > room) found.cutLines.push(number);
    room = Math.max(room - whole.length, 0);
    shownUpTo = number;
  }

  function showMatch(number: number, line: string): void {
    const match = row(number, ':', line);
    const rows = before.splice(0).map((earlier, at, all) => row(number - all.length + at, '-', earlier));
    // The first match is shown in any case, and its context only as far as that leaves it room.
    const size = (): number => Buffer.byteLength([...rows, match].map(({ text }) => text).join(''));
    while (!found.text && rows.length > 0 && size() > room) rows.shift();
    for (const one of [...rows, match]) show(one);
    contextUpTo = number + context;
  }

  function noteGap(number: number, line: string): boolean {
    const dropped = found.gap ? undefined : gap?.exec(line)?.[1];
    if (dropped) found.gap = { line: number, bytes: Number(dropped) };
    return dropped !== undefined;
  }

  function take(line: string): void {
    const number = ++found.lineCount;
    const isText = !gap || !noteGap(number, line);
    if (number < fromLine) return;
    const isMatch = !pattern || (isText && pattern.test(line));
    if (isMatch) found.matchCount++;
    if (found.nextLine) return;
    if (isMatch) showMatch(number, line);
    else if (number <= contextUpTo) show(row(number, '-', line));
    else if (before.push(line) > context) before.shift();
  }

  function* pieces(): Iterable<string> {
    const { openSync, readSync, closeSync }: typeof import('node:fs') = require('node:fs');
    const { path, length = Infinity, text = '' } = source;
    const [decoder, block] = [new StringDecoder(), Buffer.allocUnsafe(64 * 1024)];
    const fd = path === undefined ? source.fd : openSync(path, 'r');
    for (let at = 0, read = 1; fd !== undefined && read > 0; at += read) {
      read = readSync(fd, block, 0, Math.min(block.length, length - at), at);
      yield decoder.write(block.subarray(0, read));
    }
    if (path !== undefined && fd !== undefined) closeSync(fd);
    yield text;
  }

  /** Such a pattern matches in a line just where it matches in a run of lines, and no match of it spans two. */
  const isLineBound = pattern && !/\[|\(\?|\\(?![dwbS])\w/.test(pattern.source);
  const anywhere = isLineBound ? new RegExp(pattern.source, `${pattern.flags}m`) : undefined;

  /** Counts lines that cannot be shown, but for the last few, which may be a later match's context. */
  function passOver(lines: string): string {
    let start = lines.length;
    for (let kept = 0; kept < context && start > 0; kept++) start = lines.lastIndexOf('\n', start - 1);
    if (start <= 0) return lines;
    for (let at = -1; at < start; at = lines.indexOf('\n', at + 1)) found.lineCount++;
    return lines.slice(start + 1);
  }

  /** `lines` has no newline at its end. */
  function takeAll(lines: string): void {
    const hasNoMatch = found.lineCount >= contextUpTo && anywhere?.test(lines) === false;
    const isUnwanted = !gap && (fromLine === Infinity || hasNoMatch);
    for (const line of (isUnwanted ? passOver(lines) : lines).split('\n')) take(line);
  }

  let unfinished = '';
  for (const piece of pieces()) {
    const [first, last] = [piece.indexOf('\n'), piece.lastIndexOf('\n')];
    if (first >= 0) take(unfinished + piece.slice(0, first));
    if (last > first) takeAll(piece.slice(first + 1, last));
    unfinished = first < 0 ? unfinished + piece : piece.slice(last + 1);
  }
  if (unfinished) take(unfinished);
  return found;
}
