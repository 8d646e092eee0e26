import { lazyDll } from '../platform/dll.js';
import type { ConsoleProcess } from './protocol.js';

const kernel = lazyDll('kernel32.dll', {
  OpenProcess: 'intptr_t (uint32, int, uint32)',
  QueryFullProcessImageNameW: 'int (intptr_t, uint32, void *, void *)',
  GetProcessTimes: 'int (intptr_t, void *, void *, void *, void *)',
  CloseHandle: 'int (intptr_t)',
});

const QUERY_LIMITED_INFORMATION = 0x1000;
const MS_FROM_1601_TO_1970 = 11_644_473_600_000;

/** Nothing for a process that has ended, or that this user may not look at. */
export function withProcess<T>(pid: number, act: (handle: number) => T): T | undefined {
  const handle = kernel().OpenProcess(QUERY_LIMITED_INFORMATION, 0, pid);
  try {
    return handle ? act(handle) : undefined;
  } finally {
    if (handle) kernel().CloseHandle(handle);
  }
}

function describe(pid: number): ConsoleProcess | undefined {
  return withProcess(pid, (handle) => {
    const [path, length] = [Buffer.alloc(4096), Uint32Array.of(2048)];
    const [start, other] = [Buffer.alloc(8), Buffer.alloc(8)];
    const hasPath = kernel().QueryFullProcessImageNameW(handle, 0, path, length);
    kernel().GetProcessTimes(handle, start, other, other, other);
    return {
      pid,
      file: hasPath ? path.toString('utf16le', 0, (length[0] ?? 0) * 2) : '',
      startedAt: Number(start.readBigUInt64LE() / 10_000n) - MS_FROM_1601_TO_1970,
    };
  });
}

/** The oldest first, and without this process. */
export const othersAmong = (pids: number[]): ConsoleProcess[] =>
  pids
    .flatMap((pid) => (pid !== process.pid && describe(pid)) || [])
    .sort((one, other) => one.startedAt - other.startedAt);
