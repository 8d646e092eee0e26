/** Each sign-in is a file in SHUCK_HOME. A second file says that it has ended, so that no later refresh can undo that. */
import {
  accessSync,
  constants,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { ShuckError } from '@shuck/core';
import { causeOf } from '@shuck/core/internal';
import { homePath, makeFolder } from '@shuck/core/sharing';
import { REMEMBERED_MS, recordIn, SIGN_IN_FORMAT, type SignInRecord, type SignInStore } from './sign-ins.js';

/** Until there are so many, none is deleted, since the clock may be wrong. */
const KEPT_FILES = 2000;

export class SignInFiles implements SignInStore {
  private readonly folder: string;

  /** The sign-ins of each SHUCK_TOKEN have a folder of their own, which `name` names. */
  constructor(name: string) {
    this.folder = join(homePath(), 'sign-ins', name);
    try {
      makeFolder(this.folder);
      accessSync(this.folder, constants.W_OK);
    } catch (error) {
      throw new ShuckError(
        'INVALID_OPTION',
        `Sign-ins are kept in ${JSON.stringify(this.folder)}, which cannot be written (${causeOf(error)}). Set SHUCK_HOME to a folder that can`,
      );
    }
  }

  async spend(record: SignInRecord): Promise<boolean> {
    const { id, step } = record;
    if (existsSync(this.pathOf(id, 'ended')) || (this.recordAt(this.pathOf(id, 'json'))?.step ?? -1) >= step)
      return false;
    if (step === 0) this.prune();
    this.write(this.pathOf(id, 'json'), record);
    return true;
  }

  async end(id: string): Promise<boolean> {
    const isNew = !(await this.hasEnded(id));
    if (isNew) this.write(this.pathOf(id, 'ended'), { id, endedAt: Date.now() });
    return isNew;
  }

  async hasEnded(id: string): Promise<boolean> {
    return existsSync(this.pathOf(id, 'ended'));
  }

  async read(id: string): Promise<SignInRecord | undefined> {
    return this.recordAt(this.pathOf(id, 'json'));
  }

  async all(): Promise<SignInRecord[]> {
    return this.paths.filter((path) => path.endsWith('.json')).flatMap((path) => this.recordAt(path) ?? []);
  }

  private get paths(): string[] {
    return existsSync(this.folder) ? readdirSync(this.folder).map((name) => join(this.folder, name)) : [];
  }

  private pathOf(id: string, ending: 'json' | 'ended'): string {
    return join(this.folder, `${id.replace(/[^\w-]/g, '').slice(0, 64)}.${ending}`);
  }

  private recordAt(path: string): SignInRecord | undefined {
    return existsSync(path) ? recordIn(readFileSync(path, 'utf8')) : undefined;
  }

  private write(path: string, fields: object): void {
    const text = `${JSON.stringify({ format: SIGN_IN_FORMAT, ...fields })}\n`;
    makeFolder(this.folder);
    writeFileSync(`${path}.${process.pid}`, text, { mode: 0o600, flush: true });
    renameSync(`${path}.${process.pid}`, path);
  }

  private prune(): void {
    const { paths } = this;
    for (const path of paths.length > KEPT_FILES ? paths : [])
      if (Date.now() - statSync(path).mtimeMs > REMEMBERED_MS) rmSync(path, { force: true });
  }
}
