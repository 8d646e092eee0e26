/** Whether typed text has arrived, going by its echo. What an editor adds to the text is no loss. A missing character is. */
import ansiRegex from 'ansi-regex';
import { LOG_START } from '../../programs/devices.js';

/** One piece of a line, and what has come of it. */
export interface Echoed {
  /** The end of what the line had before the piece. It has been read back already. */
  earlier: string;
  piece: string;
  /** The cursor's line before any of the text was typed. */
  prompt: string;
  /** All that was printed since the piece was typed. */
  output: string;
  /** The screen up to the cursor. */
  shown: string;
  cols: number;
  /** It takes pastes. Such an editor has no limit, and may draw only what has changed. */
  isFullEditor: boolean;
  /** No more is going to come. */
  isFinal: boolean;
  /** It sets the indentation by itself. */
  indents: boolean;
}

export interface ReadBack {
  /**
   * - `silent`: nothing of the piece shows.
   * - `answered`: the reader has printed lines and a new prompt, and what follows that is not the text.
   */
  type: 'whole' | 'partial' | 'silent' | 'answered';
  /** How many of the piece's characters the output has in order. */
  arrived: number;
}

/** The characters by which a line that is drawn again is recognised. */
const OVERLAP = 6;
const TAB_WIDTH = 8;
const DRAWS_NOTHING = /\x1b\[[\d;:]*m|\x1b\[\?[\d;]+[hl]|\x1b\(B|[\x00\x07\x0f]/g;
const MOVES = new RegExp(`${ansiRegex().source}| *\x08+|[\r\n]+`);
/** What editors put before each later row of a line that they wrap by themselves. */
const MARGIN = /^ *\.{2,}[:>]? /gm;
/** A sign for the part of a line that has scrolled out of sight. */
const SCROLL_MARK = /^[\s$<>.…]{0,6}$/;
const HAS_WHOLE_LINE = /\n[^\n]*\n/;
const SPELT_OUT = /<([\da-f]{4}(?:[\da-f]{4})?)>|\\U\+([\dA-F]{4,6})|(?:\\[23][0-7]{2}|\\x[89A-F][\dA-F])+/g;
/** BusyBox shows a question mark for each character past this one. */
const LAST_DRAWN = '\u02ff';

function characterFor(spelling: string, zsh?: string, tcsh?: string): string {
  const number = Number.parseInt(zsh ?? tcsh ?? '', 16);
  if (number <= 0x10ffff) return String.fromCodePoint(number);
  const bytes = spelling.split('\\').slice(1);
  return Buffer.from(bytes.map((byte) => Number(byte.startsWith('x') ? `0${byte}` : `0o${byte}`))).toString();
}

/** One code unit for each character, so that a sign can stand for it. */
const narrowed = (wide: string): string =>
  String.fromCharCode(0xe000 + ((wide.codePointAt(0) ?? 0) % 0x1900));

const shows = (seen: string | undefined, typed = ''): boolean =>
  seen === typed || (seen === '?' && typed > LAST_DRAWN);

/**
 * Editors spell out what they cannot draw, and may leave out what only joins or modifies other characters. fish shows
 * letters in the case of its suggestion.
 */
const comparable = (text: string): string =>
  text
    .replace(SPELT_OUT, characterFor)
    .replace(/[\p{M}\p{Cf}]/gu, '')
    .replace(
      /[\x00-\x08\x0b-\x1f\x7f\u2400-\u241f]/g,
      (key) => `^${String.fromCharCode((key.charCodeAt(0) & 0x7f) ^ 64)}`,
    )
    .replaceAll('^I', '\t')
    .toLowerCase()
    .replace(/[\u{10000}-\u{10ffff}]/gu, narrowed);

/** How far into `text` the run goes on from `position`. */
function advance(run: string, text: string, position: number): number {
  let end = position;
  for (let at = 0; at < run.length && end < text.length; at++) {
    if (shows(run[at], text[end]) || (run[at] === ' ' && text[end] === '\t')) end++;
    else if (run[at] !== ' ') break;
  }
  return end;
}

/** How far the output has shown `text` without a gap. Each run between two moves goes on with it, or draws its end again. */
function reachOf(output: string, text: string, from: number, prompt: string): number {
  let position = from;
  for (const raw of output.replace(DRAWS_NOTHING, '').split(MOVES)) {
    while (text[position] === '\n') position++;
    const run = comparable(raw);
    const overlap = text.slice(Math.max(position - OVERLAP, 0), position);
    const again =
      overlap && run.length > overlap.length ? run.lastIndexOf(overlap, run.length - overlap.length - 1) : -1;
    const starts = [
      run,
      run.startsWith(prompt) ? run.slice(prompt.length) : run.replace(MARGIN, ''),
      again < 0 ? '' : run.slice(again + overlap.length),
    ];
    position = Math.max(...starts.map((start) => advance(start, text, position)));
  }
  return position;
}

interface Tail {
  /** So many of the text's last characters stand before the cursor. */
  length: number;
  /** What stands before them on their line. */
  rest: string;
  /** Where that line starts on the screen. */
  start: number;
}

type Editor = Pick<Echoed, 'isFullEditor' | 'cols'>;

const columnAt = (shown: string, end: number): number => end - shown.lastIndexOf('\n', end - 1) - 1;

/** One blank counts for a tab only at a tab stop, since an editor that completes a word adds one too. */
const isTabAt = (shown: string, end: number, { isFullEditor }: Editor): boolean =>
  shown[end - 1] === ' ' &&
  (isFullEditor || shown[end - 2] === ' ' || columnAt(shown, end) % TAB_WIDTH === 0);

/** A full editor passes over the blanks at the end of a row, and ksh over one in the last column. */
const mayOmitBlankAt = (shown: string, end: number, { isFullEditor, cols }: Editor): boolean =>
  shown[end] === '\n' && (isFullEditor || columnAt(shown, end) === cols - 1);

/** How many cells before `end`, and how many characters before `left`, belong together next. None if they differ. */
function stepBack(shown: string, end: number, text: string, left: number, editor: Editor): number[] {
  const [seen, typed = ''] = [shown[end - 1], text[left - 1]];
  if (shows(seen, typed) || (typed === '\t' && isTabAt(shown, end, editor))) return [1, 1];
  // In line mode, the key that quotes a tab leaves a caret where that starts.
  if (seen === ' ' || seen === '\n' || (seen === '^' && text[left] === '\t')) return [1, 0];
  if (seen === '^' && typed === '\t') return [1, 1];
  return /\s/.test(typed) && mayOmitBlankAt(shown, end, editor) ? [0, 1] : [];
}

function tailOn(shown: string, text: string, editor: Editor): Tail {
  let [end, left] = [shown.length, text.length];
  while (end > 0 && left > 0) {
    const [cells = 0, characters = 0] = stepBack(shown, end, text, left, editor);
    if (cells + characters === 0) break;
    end -= cells;
    left -= characters;
  }
  const start = end > 0 ? shown.lastIndexOf('\n', end - 1) + 1 : 0;
  return { length: text.length - left, rest: shown.slice(start, end), start };
}

function longestTail(shown: string, text: string, editor: Editor): Tail {
  const [plain, unwrapped] = [shown, shown.replace(MARGIN, '')].map((one) => tailOn(one, text, editor)) as [
    Tail,
    Tail,
  ];
  return unwrapped.length > plain.length ? unwrapped : plain;
}

/** A console may finish a keyword at the blank after it. */
const hasFinishedWords = (shown: string[], typed: string[]): boolean =>
  shown.length === typed.length &&
  shown.at(-1) === typed.at(-1) &&
  typed.every((word, at) => shown[at]?.startsWith(word) && /^[a-z-]*$/.test(shown[at].slice(word.length)));

/** A full editor may also quote a URL, or put a command in the place of its abbreviation. */
function hasGrown(line: string, text: string, isFullEditor: boolean): boolean {
  if (line.length <= text.length || text.includes('\t') || !line.endsWith(text.slice(-1))) return false;
  if (!isFullEditor) return hasFinishedWords(line.split(' '), text.split(' '));
  let at = 0;
  for (const character of text.replace(/^\S+(?= )/, '')) {
    at = line.indexOf(character, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

/** A piece's echo as it is compared. `text` is what is known of the line, and the piece starts at `from` in it. */
interface Compared extends Pick<Echoed, 'isFullEditor' | 'prompt' | 'isFinal'> {
  text: string;
  from: number;
  /** The cursor's line. */
  line: string;
  shown: string;
  tail: Tail;
  /** The output has shown all of the piece. */
  hasPassed: boolean;
  /** It began with just that. */
  isPlain: boolean;
  output: string;
  /** Lines have come, and then the prompt again. */
  isNewPrompt: boolean;
}

const isScrolled = ({ tail, text, prompt }: Compared): boolean =>
  tail.length > 0 && tail.length < text.length && SCROLL_MARK.test(tail.rest.replace(prompt.trimEnd(), ''));

/** The reader has ended, and the one below shows the rest of the line. */
const isAtOtherPrompt = (echo: Compared): boolean =>
  echo.tail.length < echo.text.length && /[$#%>] ?$/.test(echo.tail.rest) && !isScrolled(echo);

const endsInPiece = (echo: Compared): boolean =>
  echo.from > 0 &&
  echo.tail.length >= echo.text.length - echo.from &&
  !echo.isNewPrompt &&
  !isAtOtherPrompt(echo);

/** Any one of these shows that the piece has arrived. */
const PROOFS: ((echo: Compared) => boolean)[] = [
  // All of it stands before the cursor. The end of the prompt must not pass for the start of the text.
  ({ tail: { length, rest, start }, text, shown, prompt }) =>
    length === text.length && !(rest.length < prompt.length && shown.startsWith(prompt, start)),
  // It has passed by, and what can still be seen of it is right.
  (echo) => echo.hasPassed && (isScrolled(echo) || endsInPiece(echo)),
  // A log line has come after the echo, or amid it.
  ({ hasPassed, isNewPrompt, isPlain, isFinal, line, text }) =>
    hasPassed && !isNewPrompt && (isPlain || (text.endsWith(line) && (isFinal || line.trim() !== ''))),
  // An editor that counts bytes puts its cursor elsewhere, but it has drawn the whole line.
  ({ text, prompt, output }) =>
    prompt !== '' &&
    /[^\0-\x7f]/.test(text) &&
    comparable(output.replace(DRAWS_NOTHING, '')).includes(prompt + text),
  // A full screen of like characters changes in few cells.
  (echo) => echo.isFullEditor && echo.output !== '' && isScrolled(echo) && endsInPiece(echo),
  ({ line, prompt, text, isFullEditor }) =>
    line.startsWith(prompt) && hasGrown(line.slice(prompt.length), text, isFullEditor),
];

export function readBack({ output, isFullEditor, isFinal, ...echoed }: Echoed): ReadBack {
  const [shown = '', prompt = '', piece = ''] = [echoed.shown, echoed.prompt, echoed.piece].map(comparable);
  const typed = comparable(echoed.earlier) + piece;
  const text = echoed.indents || /^ +$/.test(prompt) ? typed.trimStart() : typed;
  const from = Math.max(text.length - piece.length, 0);
  const line = shown.slice(shown.lastIndexOf('\n') + 1);
  const arrived = reachOf(output, text, from, prompt) - from;
  const isNewPrompt =
    prompt.trim() !== '' && HAS_WHOLE_LINE.test(output) && line.startsWith(prompt.trimEnd());
  const echo: Compared = {
    ...{ text, from, line, shown, prompt, isFullEditor, isFinal, isNewPrompt },
    tail: longestTail(shown, text, { isFullEditor, cols: echoed.cols }),
    hasPassed: from + arrived === text.length,
    isPlain: output.startsWith(echoed.piece),
    output,
  };
  if (PROOFS.some((proves) => proves(echo))) return { type: 'whole', arrived };
  if (arrived === 0 && from === 0 && (line === prompt || !line.trim())) return { type: 'silent', arrived };
  const isAfterLog = LOG_START.test(output) && !piece.includes('?');
  return { type: isNewPrompt && !isFullEditor && !isAfterLog ? 'answered' : 'partial', arrived };
}
