/**
 * Most calls are shorter than compiling the command. So its chunks are compiled once, and their bytecode is kept
 * beside them, where only one who could change the code itself can change that. Node 20 has no such cache of its own.
 */
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const FOLDER = join(__dirname, 'bytecode');
/** V8 compares only the length of the source, so a file has bytecode only if its name has a hash of its text. */
const HASHED = /-[\w-]{8}\.js$/;
/** V8 refuses what it has compiled under other flags. So each set has a file, from a number that is small enough to keep. */
const FLAGS = [...process.execArgv, process.env.NODE_OPTIONS ?? ''].join('');
const VARIANT = FLAGS && `.${Buffer.from(FLAGS).reduce((sum, byte) => (sum * 31 + byte) % 13, 0)}`;

const loaded = new Map<string, { exports: unknown }>();

/** Gives nothing where the folder is not this user's to write. */
function compileAndKeep(source: string, filename: string, path: string): Script | undefined {
  const unfinished = `${path}.${process.pid}`;
  try {
    // Whatever the umask, all may read it, and nobody else may write it.
    if (mkdirSync(FOLDER, { recursive: true, mode: 0o755 })) chmodSync(FOLDER, 0o755);
    writeFileSync(unfinished, '', { mode: 0o644 });
    chmodSync(unfinished, 0o644);
  } catch {
    return undefined;
  }
  // V8 would leave each function for its first call, and so out of the bytecode.
  const { setFlagsFromString }: typeof import('node:v8') = require('node:v8');
  setFlagsFromString('--no-lazy');
  // Without the offset, V8 would give back what it has just compiled in place of bytecode that it refused.
  const script = new Script(source, { filename, columnOffset: 1 });
  setFlagsFromString('--lazy');
  try {
    const bytecode = script.createCachedData();
    writeFileSync(unfinished, Buffer.concat([bytecode, bytecode]));
    renameSync(unfinished, path);
  } catch {
    rmSync(unfinished, { force: true });
  }
  return script;
}

function fromBytecode(source: string, filename: string, path: string): Script | undefined {
  try {
    const file = readFileSync(path);
    // V8 checks only the start, and crashes on damage further in. Comparing two copies is quicker than loading zlib's checksum.
    const cachedData = file.subarray(0, file.length / 2);
    if (!cachedData.equals(file.subarray(cachedData.length))) return undefined;
    const script = new Script(source, { filename, cachedData });
    return script.cachedDataRejected ? undefined : script;
  } catch {
    return undefined;
  }
}

function compile(name: string, filename: string): Script {
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
  const path = join(FOLDER, `${name}.${process.version}-${process.arch}${VARIANT}`);
  const kept =
    HASHED.test(name) && (fromBytecode(source, filename, path) ?? compileAndKeep(source, filename, path));
  return kept || new Script(source, { filename });
}

/** As `require`, for the files of this build. */
export function loadChunk(name: string): unknown {
  const known = loaded.get(name);
  if (known) return known.exports;
  const [filename, chunk] = [join(__dirname, name), { exports: {} }];
  if (!name.startsWith('./') || !existsSync(filename)) return require(name);
  const run = compile(name, filename).runInThisContext();
  loaded.set(name, chunk);
  try {
    run(chunk.exports, loadChunk, chunk, filename, __dirname);
  } catch (error) {
    loaded.delete(name);
    throw error;
  }
  return chunk.exports;
}
