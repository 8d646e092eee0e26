/** It stands apart from system.ts, since a call on a named terminal needs nothing else of the system. */
export const MAX_SOCKET_PATH: number = { darwin: 103, win32: Infinity }[process.platform as string] ?? 107;
