import {
  closeSync,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { scratchFolder, scratchPath } from '../paths.js';

const MAX_FILE_BYTES = 256 * 1024 * 1024;
const MAX_FOLDER_BYTES = 1024 * 1024 * 1024;
const MAX_FILES = 1000;
const LIFETIME_MS = 60 * 60 * 1000;

const OUTPUT_NAME = /^[0-9a-f]{8}-[0-9a-f]{4}(?:-[0-9a-f]{4})?\.txt$/;

const newPath = (folder: string, ending: string): string =>
  join(folder, `${crypto.randomUUID().slice(0, 18)}${ending}`);

/** Whether shuck made this file, on this machine. A link is none of its files. */
export function isOutputFile(path: string): boolean {
  const name = basename(path);
  if (!OUTPUT_NAME.test(name) || path !== join(scratchPath(), name)) return false;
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

/** The files that one runner handed out. They expire, and go when it closes. */
export class OutputFiles {
  private readonly timers = new Map<string, NodeJS.Timeout>();

  expireLater(path: string): void {
    this.timers.set(path, setTimeout(() => this.remove(path), LIFETIME_MS).unref());
  }

  /** Gives the fields of a result that has this picture. */
  savePicture(png: Buffer, note: string | undefined): { imageFile: string } | { note: string } {
    try {
      const folder = scratchFolder();
      makeRoom(folder);
      const imageFile = newPath(folder, '.png');
      writeFileSync(imageFile, png, { flag: 'wx', mode: 0o600 });
      this.expireLater(imageFile);
      return { imageFile };
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      return {
        note: [note, `The picture could not be saved: ${code ?? message}.`].filter(Boolean).join('\n'),
      };
    }
  }

  remove(path: string): void {
    clearTimeout(this.timers.get(path));
    this.timers.delete(path);
    try {
      rmSync(path, { force: true });
    } catch {
      // A folder that has become read-only must not cost a result.
    }
  }

  removeAll(): void {
    for (const path of this.timers.keys()) this.remove(path);
  }
}

/** Holds the whole of an output that was cut. A failure to write is reported, never thrown. */
export class OutputFile {
  private open: { path: string; fd: number } | undefined;
  private failure = '';
  private size = 0;

  constructor(private readonly files: OutputFiles) {
    this.attempt(() => {
      const folder = scratchFolder();
      makeRoom(folder);
      const path = newPath(folder, '.txt');
      this.open = { path, fd: openSync(path, 'wx+', 0o600) };
      beingWritten.add(path);
    });
  }

  append(bytes: Buffer): void {
    const room = MAX_FILE_BYTES - this.size;
    this.size += bytes.length;
    const { open } = this;
    if (open && room > 0) this.attempt(() => writeFileSync(open.fd, bytes.subarray(0, room)));
  }

  /** Tells a reader where the rest of the output is. */
  where(): string {
    this.restoreIfSwept();
    if (!this.open) return `the output file is missing, as it could not be written: ${this.failure}`;
    return `${this.size > MAX_FILE_BYTES ? 'the first 256 MiB are' : 'all output is'} in ${this.open.path}`;
  }

  handOut(): string | undefined {
    const { open } = this;
    if (!open) return undefined;
    this.open = undefined;
    beingWritten.delete(open.path);
    closeSync(open.fd);
    this.files.expireLater(open.path);
    return open.path;
  }

  discard(): void {
    if (!this.open) return;
    closeSync(this.open.fd);
    beingWritten.delete(this.open.path);
    this.files.remove(this.open.path);
    this.open = undefined;
  }

  /** Another process, making room, may have deleted it. The open descriptor still has all of it. */
  private restoreIfSwept(): void {
    const { open } = this;
    if (!open || existsSync(open.path)) return;
    this.attempt(() => {
      scratchFolder();
      const swept = open.fd;
      open.fd = openSync(open.path, 'wx+', 0o600);
      const block = Buffer.allocUnsafe(1024 * 1024);
      try {
        for (let at = 0, length = 1; length > 0; at += length) {
          length = readSync(swept, block, 0, block.length, at);
          writeFileSync(open.fd, block.subarray(0, length));
        }
      } finally {
        closeSync(swept);
      }
    });
  }

  private attempt(write: () => void): void {
    try {
      write();
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      this.failure = code ?? message;
      this.discard();
    }
  }
}
