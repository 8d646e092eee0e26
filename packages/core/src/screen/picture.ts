import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type Done, inWorker } from '../in-worker.js';
import { type Cell, DEFAULT_COLOURS } from './cells.js';
import type { Screen } from './screen.js';

/** DejaVu Sans Mono at this size fills a cell exactly, so that box drawing joins up. */
const CELL = { width: 9, height: 17, fontSize: 15, baseline: 13.5 };
const MOST = { rows: 120, cols: 300 };
const LEAST = { rows: 6, cols: 40 };
const LIMIT_MS = 20_000;

const escaped = (text: string): string =>
  text.replace(/[<>&]|[^\P{C}\p{Cf}]/gu, (sign) => ({ '<': '&lt;', '>': '&gt;', '&': '&amp;' })[sign] ?? '');

function backgroundRect({ row, col, width, background }: Cell): string {
  if (background === DEFAULT_COLOURS.background) return '';
  return `<rect x="${col * CELL.width}" y="${row * CELL.height}" width="${width * CELL.width}" height="${CELL.height}" fill="${background}"/>`;
}

function glyph({ text, row, col, foreground, bold, underlined, dim }: Cell): string {
  const looks = [
    bold && 'font-weight="bold"',
    underlined && 'text-decoration="underline"',
    dim && 'opacity=".6"',
  ].filter(Boolean);
  return (
    text &&
    `<text x="${col * CELL.width}" y="${row * CELL.height + CELL.baseline}" fill="${foreground}" ${looks.join(' ')}>${escaped(text)}</text>`
  );
}

/** It is as large as what the screen holds, so that a few lines do not cost a whole screen of pixels. */
function drawing(cells: Cell[]): string {
  const rows = cells.reduce((most, { row }) => Math.max(most, row + 1), LEAST.rows);
  const cols = cells.reduce((most, { col, width }) => Math.max(most, col + width), LEAST.cols);
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" width="${cols * CELL.width}" height="${rows * CELL.height}">` +
    `<rect width="100%" height="100%" fill="${DEFAULT_COLOURS.background}"/><g shape-rendering="crispEdges">${cells.map(backgroundRect).join('')}</g>` +
    `<g font-family="DejaVu Sans Mono" font-size="${CELL.fontSize}">${cells.map(glyph).join('')}</g></svg>`
  );
}

/** A secret may have stood on the screen before it was known to be one, and a row of stars tells its length. */
function shownCells(screen: Screen, hideSecrets: (text: string) => string): Cell[] {
  const lines = screen.styledRows().map(({ text }) => text);
  const hidden = hideSecrets(lines.join('\n')).split('\n');
  const differsAt = lines.map((line, row) =>
    line.split('').findIndex((character, at) => character !== hidden[row]?.[at]),
  );
  const shownUpTo = differsAt.map((offset, row) => (offset < 0 ? Infinity : screen.columnOf(row, offset)));
  const marks = shownUpTo.flatMap((col, row) =>
    [...(col === Infinity ? '' : (hidden[row] ?? '').slice(differsAt[row]).trimEnd())].map((text, at) => ({
      ...DEFAULT_COLOURS,
      ...{ text, row, col: col + at, width: 1, bold: false, underlined: false, dim: false },
    })),
  );
  return [...screen.cells(MOST).filter(({ row, col }) => col < (shownUpTo[row] ?? 0)), ...marks];
}

interface Renderer {
  library: string;
  wasm: Uint8Array;
  fonts: Uint8Array[];
}

let renderer: Renderer | undefined;

/** Its files are read once, since they may be gone by the time that a long-lived process draws. */
export function loadRenderer(): Renderer {
  const read = (name: string): Buffer => readFileSync(createRequire(import.meta.url).resolve(name));
  renderer ??= {
    library: read('@resvg/resvg-wasm').toString(),
    wasm: read('@resvg/resvg-wasm/index_bg.wasm'),
    fonts: ['DejaVuSansMono', 'DejaVuSansMono-Bold', 'DejaVuSans'].map((name) =>
      read(`dejavu-fonts-ttf/ttf/${name}.ttf`),
    ),
  };
  return renderer;
}

/** Runs in a worker. */
async function render(job: Renderer & { svg: string }, require: NodeJS.Require): Promise<string> {
  const library = { exports: {} as typeof import('@resvg/resvg-wasm') };
  require('node:vm').compileFunction(job.library, ['module', 'exports'])(library, library.exports);
  const { initWasm, Resvg } = library.exports;
  await initWasm(job.wasm);
  const font = { fontBuffers: job.fonts };
  return Buffer.from(new Resvg(job.svg, { font }).render().asPng()).toString('base64');
}

/** The screen as it is now, as a PNG in base64. */
export async function pictureOf(
  screen: Screen,
  hideSecrets: (text: string) => string,
): Promise<Done<string>> {
  const job = { ...loadRenderer(), svg: drawing(shownCells(screen, hideSecrets)) };
  return inWorker(render, job, { limitMs: LIMIT_MS });
}
