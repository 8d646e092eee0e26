import type { Screen } from '../../screen/screen.js';

const BORDER = /[│┃║]/;

/** The text on the screen up to the cursor. In a multiplexer, that of the cursor's pane. */
export function upToCursor(screen: Screen): string {
  if (!screen.display.alternate) {
    const { above, beforeCursor } = screen.view();
    return above + beforeCursor;
  }
  const parts = screen.aroundCursor().before.split(BORDER);
  const above = screen.rows().slice(0, screen.cursor().row);
  return [...above.map((row) => row.split(BORDER)[parts.length - 1] ?? ''), parts.at(-1)].join('\n');
}

export function cursorLineOf(screen: Screen): string {
  return screen.display.alternate
    ? (upToCursor(screen).split('\n').at(-1) ?? '')
    : screen.view().beforeCursor;
}
