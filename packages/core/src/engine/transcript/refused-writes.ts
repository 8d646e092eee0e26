import { type Notice, notice } from '../../notices.js';
import { GIT_SETTINGS, PROJECT_SETTINGS } from '../../programs/sandboxed.js';
import type { Listener } from '../terminal/events.js';

const NAMES = [...GIT_SETTINGS.map((name) => `.git/${name}`), ...PROJECT_SETTINGS];
const NAMED = new RegExp(`(?<![\\w.])(?:${NAMES.join('|').replaceAll('.', '\\.')})(?![\\w.])`);
/** A placeholder is a folder, which a shell says if it is to write a file there. */
const REFUSED = /read-only file system|resource busy|\bE(?:ROFS|BUSY)\b|sh:.*json: is a directory/i;
/** Cleaning a folder is no wish to change these. */
const REMOVING = /remove/i;
const MAX_LINE = 512;

/** The system's own error gives no hint that the sandbox is the cause. */
export function watchRefusedWrites(onNotice: (notice: Notice) => void): Listener {
  let unfinished = '';
  return (event) => {
    if (event.type !== 'output') return;
    const text = unfinished + event.text;
    unfinished = text.slice(Math.max(text.lastIndexOf('\n') + 1, text.length - MAX_LINE));
    if (!NAMED.test(text) || !/read-only|busy|EROFS|is a directory/i.test(text)) return;
    for (const line of text.split('\n')) {
      const end = line.slice(-MAX_LINE);
      const name = REFUSED.test(end) && !REMOVING.test(end) && NAMED.exec(end)?.[0];
      if (name) onNotice(notice('sandboxReadOnly', name));
    }
  };
}
