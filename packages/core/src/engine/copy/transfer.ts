/** Moves one file's bytes, a block at a time, and checks them before the target is touched. */
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { Clock } from '../../clock.js';
import { quote } from '../../errors.js';
import { permissionsIn } from '../../os/platform/private-folders.js';
import { Broken, type Channel } from './channel.js';
import { BLOCK_UNIT, FarFile } from './far-file.js';
import { causeIn, NearTarget, openToRead } from './near-file.js';

const MAX_BYTES = 256 * 1024 * 1024;
const MAX_BLOCK = 2 * 1024 * 1024;
/** A block that takes longer keeps its size, so that a copy can be stopped soon on any link. */
const QUICK_BLOCK_MS = 200;
const LEAST_PATIENCE_MS = 10_000;
const READ_TRIES = 4;
/** No set-user-id bit goes to a new file. */
const PERMISSIONS = 0o777;

export interface Progress {
  done: number;
  size?: number;
  /** The target's path, once it is known. */
  target?: string;
  /** `committing`: the target may have been touched. */
  stage: 'copying' | 'committing' | 'done';
}

export interface Transfer {
  from: string;
  to: string;
  /** Otherwise the policy has judged `to` as a file. */
  mayFindFolder: boolean;
  channel: Channel;
  clock: Clock;
  progress: Progress;
}

/** The target was written in part. */
export class Damaged extends Error {}

function checkSize(size: number): number {
  if (size > MAX_BYTES) throw new Broken('it is larger than 256 MiB');
  return size;
}

const nextBlock = (length: number, tookMs: number): number =>
  tookMs < QUICK_BLOCK_MS ? Math.min(length * 4, MAX_BLOCK) : length;

async function commit(
  { channel, progress }: Transfer,
  hashes: [string, string],
  work: () => Promise<string | undefined>,
): Promise<void> {
  if (hashes[0] !== hashes[1]) throw new Broken('the bytes have changed on the way, or while they were read');
  channel.passPointOfReturn();
  progress.stage = 'committing';
  const damage = await work();
  if (damage) throw new Damaged(damage);
  progress.stage = 'done';
}

export async function put(transfer: Transfer): Promise<void> {
  const { from, to, channel, clock, progress } = transfer;
  const { handle, status } = await openToRead(from);
  try {
    progress.size = checkSize(status.size);
    const far = await FarFile.at(channel, to);
    await far.openToWrite(basename(from), transfer.mayFindFolder);
    progress.target = far.path;
    const buffer = Buffer.allocUnsafe(MAX_BLOCK);
    let [hash, length, tookMs] = [createHash('sha256'), BLOCK_UNIT, 0];
    for (;;) {
      const { bytesRead } = await handle.read(buffer, 0, length, progress.done);
      if (bytesRead === 0) break;
      const [bytes, startedAt, wasBurst] = [buffer.subarray(0, bytesRead), clock.now(), channel.takesBursts];
      const size = checkSize(progress.done + bytesRead);
      if (await far.append(bytes, size, LEAST_PATIENCE_MS + tookMs * 20)) {
        hash.update(bytes);
        [progress.done, tookMs] = [size, clock.now() - startedAt];
        length = nextBlock(length, tookMs);
      } else if (wasBurst) {
        [channel.takesBursts, progress.done, hash, length] = [false, 0, createHash('sha256'), BLOCK_UNIT];
        await far.startAgain();
      } else throw new Broken('bytes were lost on the way');
    }
    await commit(transfer, [hash.digest('hex'), await far.hashOfCopy()], () =>
      far.commit(permissionsIn(status)),
    );
  } finally {
    await handle.close();
  }
}

export async function get(transfer: Transfer): Promise<void> {
  const { from, to, channel, clock, progress } = transfer;
  const far = await FarFile.at(channel, from);
  const { size, mode } = await far.openToRead();
  progress.size = checkSize(size);
  const near = await NearTarget.open(to, basename(from), `.shuck-${channel.tag}`).catch((error) => {
    throw new Broken(`${quote(to)} cannot be written: ${causeIn(error)}`);
  });
  progress.target = near.path;
  try {
    const hash = createHash('sha256');
    for (let [length, tries] = [BLOCK_UNIT, 0]; progress.done < size; ) {
      const startedAt = clock.now();
      const bytes = await far.read(progress.done, length, size);
      if (!bytes && length === BLOCK_UNIT && ++tries === READ_TRIES)
        throw new Broken('bytes were lost on the way, or the file has shrunk');
      length = bytes ? nextBlock(length, clock.now() - startedAt) : Math.max(length / 2, BLOCK_UNIT);
      if (!bytes) continue;
      hash.update(bytes);
      await near.copy.writeFile(bytes);
      [progress.done, tries] = [progress.done + bytes.length, 0];
    }
    await commit(transfer, [hash.digest('hex'), await far.hashOfFirst(size)], () =>
      near.commit(mode & PERMISSIONS),
    );
  } finally {
    await near.close();
  }
}
