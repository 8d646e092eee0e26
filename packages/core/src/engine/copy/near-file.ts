/** A file on shuck's own machine, under the same rules as far-file.ts. */
import { execFile } from 'node:child_process';
import { constants, type Stats } from 'node:fs';
import * as fs from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { Broken } from './channel.js';

const MAX_LINKS = 40;

/** Node's message also has the call and the path. */
export const causeIn = (error: unknown): string =>
  String(Object(error).message).replace(/^E[A-Z]+: (.*?),.*/s, '$1');

const statusOf = (path: string): Promise<Stats | undefined> =>
  fs.stat(path).catch((error) => (error.code === 'ENOENT' ? undefined : Promise.reject(error)));

const isWritable = (path: string): Promise<boolean> =>
  fs.access(path, constants.W_OK).then(
    () => true,
    () => false,
  );

/** Opening a named pipe would wait for its writer. */
export async function openToRead(path: string): Promise<{ handle: fs.FileHandle; status: Stats }> {
  const handle = await fs.open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const status = await handle.stat();
  if (status.isFile()) return { handle, status };
  await handle.close();
  throw new Broken('it is no regular file');
}

/** Node has no call for access lists and extended attributes. Where there is no GNU cp, the file is written in place. */
const copyAttributes = (from: string, to: string): Promise<unknown> =>
  promisify(execFile)('cp', ['--attributes-only', '--preserve=mode,xattr', '--', from, to]);

/** The last link may lead to a file that is still to be made. */
async function pastLinks(given: string): Promise<string> {
  let path = given;
  for (let count = 0; count < MAX_LINKS; count++) {
    const link = await fs.readlink(path).catch(() => undefined);
    if (link === undefined) break;
    path = isAbsolute(link) ? link : `${dirname(path)}/${link}`;
  }
  return path;
}

export class NearTarget {
  private isKept = false;

  private constructor(
    /** As the caller would name it. */
    readonly path: string,
    private readonly real: string,
    private readonly replaced: Stats | undefined,
    private readonly copyPath: string,
    readonly copy: fs.FileHandle,
  ) {}

  /** A folder takes the file under `name`. */
  static async open(to: string, name: string, copyName: string): Promise<NearTarget> {
    const isFolder = to.endsWith('/') || (await statusOf(to))?.isDirectory();
    const path = isFolder ? join(to, name) : to;
    const real = await pastLinks(path);
    const replaced = await statusOf(real);
    if (replaced && !replaced.isFile()) throw new Broken('it is no regular file');
    if (replaced) await fs.access(real, constants.W_OK);
    const folder = !replaced || (await isWritable(dirname(real))) ? dirname(real) : tmpdir();
    const copyPath = `${folder}/${copyName}`;
    return new NearTarget(path, real, replaced, copyPath, await fs.open(copyPath, 'wx', 0o600));
  }

  /** `mode` is for a new file. Gives what went wrong after the target was touched. */
  async commit(mode: number): Promise<string | undefined> {
    const { replaced, copy, copyPath, real } = this;
    const rename = async (): Promise<void> => {
      if (replaced) {
        await copyAttributes(real, copyPath);
        await copy.chown(replaced.uid, replaced.gid);
      }
      await copy.chmod(replaced?.mode ?? mode);
      await fs.rename(copyPath, real);
    };
    if (!replaced) return void (await rename());
    const mayRename = replaced.nlink === 1 && dirname(copyPath) === dirname(real);
    const wasRenamed =
      mayRename &&
      (await rename().then(
        () => true,
        () => false,
      ));
    try {
      if (!wasRenamed) await fs.writeFile(real, (await fs.open(copyPath)).createReadStream());
      return undefined;
    } catch (error) {
      this.isKept = true;
      return `${causeIn(error)}. The whole, checked copy is ${copyPath}`;
    }
  }

  async close(): Promise<void> {
    await this.copy.close();
    if (!this.isKept) await fs.rm(this.copyPath, { force: true });
  }
}
