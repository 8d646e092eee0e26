/** It stands apart from system.ts, since a call on a named terminal needs nothing else of the system. */
export const MAX_SOCKET_PATH: number = process.platform === 'darwin' ? 103 : 107;
