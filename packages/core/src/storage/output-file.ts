import { closeSync, lstatSync, openSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { causeOf } from '../errors.js';
import { scratchFolder, scratchPath } from '../paths.js';

const MAX_FOLDER_BYTES = 1024 * 1024 * 1024;
const MAX_FILES = 1000;
const LIFETIME_MS = 60 * 60 * 1000;

/** The name of a confined call's file ends in its sandbox's id. */
const OUTPUT_NAME = /^[0-9a-f]{8}-[0-9a-f]{4}(?:-[0-9a-f]{4})?(?:\.([0-9a-f]+))?\.txt$/;

const newPath = (folder: string, ending: string): string =>
  join(folder, `${crypto.randomUUID().slice(0, 18)}${ending}`);

/** Whether shuck made this file, on this machine, and if a `sandbox` is given, in that. A link is none of its files. */
export function isOutputFile(path: string, sandbox?: string): boolean {
  const name = basename(path);
  const found = OUTPUT_NAME.exec(name);
  if (!found || path !== join(scratchPath(), name) || (sandbox && found[1] !== sandbox)) return false;
  try {
    const stats = lstatSync(join(scratchFolder(), name));
    return stats.isFile() && stats.nlink === 1;
  } catch {
    return false;
  }
}

/** The files that this process is still writing. */
const beingWritten = new Set<string>();

/** Also covers what a process that has since ended left behind. The oldest files go first. */
function makeRoom(folder: string): void {
  const files = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => !beingWritten.has(path))
    .flatMap((path) => {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      return stats?.isFile() ? [{ path, size: stats.size, age: Date.now() - stats.mtimeMs }] : [];
    })
    .sort((one, other) => one.age - other.age);
  let total = 0;
  files.forEach(({ path, size, age }, index) => {
    total += size;
    if (age > LIFETIME_MS || total > MAX_FOLDER_BYTES || index >= MAX_FILES) rmSync(path, { force: true });
  });
}

/** The line that stands in an output file for what a journal has dropped. */
export const gapNotice = (bytes: number): string =>
  `[${bytes} bytes were dropped here: only the start and the newest 256 MiB are kept]`;
export const GAP_NOTICE: RegExp = /^\[(\d+) bytes were dropped here: /;

/** The files that one runner handed out. They expire, and go when it closes. */
export class OutputFiles {
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly ending: string;

  constructor(sandbox?: string) {
    this.ending = sandbox ? `.${sandbox}.txt` : '.txt';
  }

  /** Opens a new file that no caller can read yet, and that this process will not sweep. */
  create(ending: string): { fd: number; path: string } {
    const folder = scratchFolder();
    makeRoom(folder);
    const path = newPath(folder, ending);
    const fd = openSync(path, 'wx+', 0o600);
    beingWritten.add(path);
    return { fd, path };
  }

  /** Gives a file from `create` the name of a finished one. Nothing if another process, making room, has deleted it. */
  handOut(unfinished: string, path = newPath(scratchPath(), this.ending)): string | undefined {
    try {
      renameSync(unfinished, path);
    } catch {
      return undefined;
    }
    beingWritten.delete(unfinished);
    clearTimeout(this.timers.get(path));
    this.timers.set(path, setTimeout(() => this.remove(path), LIFETIME_MS).unref());
    return path;
  }

  /** Writes an output file, or with that `path` any other. A failure is reported, never thrown. */
  async save(
    blocks: Iterable<Buffer> | AsyncIterable<Buffer>,
    path?: string,
  ): Promise<{ path: string } | { cause: string }> {
    let file: { fd: number; path: string } | undefined;
    try {
      file = this.create('.part');
      for await (const block of blocks) writeFileSync(file.fd, block);
      const finished = this.handOut(file.path, path);
      return finished ? { path: finished } : { cause: 'ENOENT' };
    } catch (error) {
      return { cause: causeOf(error) };
    } finally {
      if (file) closeSync(file.fd);
      if (file) this.remove(file.path);
    }
  }

  savePicture(png: Buffer): ReturnType<OutputFiles['save']> {
    return this.save([png], newPath(scratchPath(), '.png'));
  }

  remove(path: string): void {
    clearTimeout(this.timers.get(path));
    this.timers.delete(path);
    beingWritten.delete(path);
    try {
      rmSync(path, { force: true });
    } catch {
      // A folder that has become read-only must not cost a result.
    }
  }

  /** It then stays until a later process makes room. */
  keepPastClose(path: string): void {
    clearTimeout(this.timers.get(path));
    this.timers.delete(path);
  }

  removeAll(): void {
    for (const path of this.timers.keys()) this.remove(path);
  }
}
