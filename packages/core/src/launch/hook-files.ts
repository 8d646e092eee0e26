/** The start-up files by which bash and zsh get their hooks. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tryRead } from '../descriptors.js';
import { replaceFile, scratchFolder } from '../paths.js';
import { BASH_FILE, ZSH_FILE } from './shell-scripts.js';

const FILES = { bashrc: BASH_FILE, '.zshenv': ZSH_FILE };

/** In the scratch folder. It is named after its content, since another version of shuck may be running beside this one. */
export const hookFolderName = (): string =>
  `shell-${process.getBuiltinModule('node:zlib').crc32(Object.values(FILES).join()).toString(16)}`;

/** Gives their folder. A file that is missing or damaged is written anew. */
export function writeHookFiles(): string {
  const folder = join(scratchFolder(), hookFolderName());
  for (const [name, script] of Object.entries(FILES)) {
    const path = join(folder, name);
    if (tryRead(() => readFileSync(path, 'utf8')) !== script) replaceFile(path, script);
  }
  return folder;
}
