export type { LogEntry } from './log.js';
export { createServer } from './server.js';
export type { ServerOptions } from './service.js';
export { type HttpOptions, type HttpServer, serveHttp } from './transports/http.js';
export { type StdioServer, serveStdio } from './transports/stdio.js';
