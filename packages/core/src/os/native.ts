import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { ShuckError } from '../errors.js';
import { system } from './system.js';

/**
 * node-pty's binding, without its wrapper. That one loses the end of the output, closes the terminal under
 * a program that has closed its own side, and spins on a full queue. This is why the version is pinned.
 */
interface Binding {
  fork(
    file: string,
    args: readonly string[],
    env: string[],
    cwd: string,
    cols: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    helperPath: string,
    onExit: (code: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
  open(cols: number, rows: number): { master: number; slave: number; pty: string };
  resize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
}

export interface Platform {
  os: string;
  arch: string;
  musl: boolean;
  mainThread: boolean;
}

export function whyUnsupported({ os, arch, musl, mainThread }: Platform): string | undefined {
  if (!['linux', 'darwin'].includes(os) || !['x64', 'arm64'].includes(arch)) {
    return `shuck runs on Linux, macOS and Windows, on x64 and arm64. This is ${os} on ${arch}`;
  }
  if (musl)
    return 'shuck needs glibc, and this system has musl. Use a Debian-based image such as node:22-slim';
  return mainThread
    ? undefined
    : 'shuck cannot start programs in a worker thread. Call it from the main thread';
}

/** What the terminals of some sandboxed kernels lack. */
export function whyUnfit({ tellsForeground }: { tellsForeground: boolean }): string | undefined {
  if (tellsForeground) return undefined;
  return (
    "This kernel's terminals do not say which program is in the foreground, so shuck could not tell when one waits. " +
    'gVisor is such a kernel: run shuck under runc, or in a virtual machine'
  );
}

let loaded: { binding: Binding; helperPath: string } | undefined;

export function loadNative(): { binding: Binding; helperPath: string } {
  if (loaded) return loaded;
  const require = createRequire(import.meta.url);
  const { platform: os, arch } = process;
  // A glibc binary may load under musl and crash later, so this is settled before loading it.
  const musl = system.usesMusl();
  const problem = whyUnsupported({ os, arch, musl, mainThread: isMainThread });
  if (problem) throw new ShuckError('SPAWN_FAILED', problem);
  const folder = join(dirname(require.resolve('node-pty/package.json')), 'prebuilds', `${os}-${arch}`);
  loaded = { binding: require(join(folder, 'pty.node')), helperPath: join(folder, 'spawn-helper') };
  return loaded;
}
