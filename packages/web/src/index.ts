/// <reference path="./assets.d.ts" />
export type { Access } from './access.js';
export { createApp } from './app.js';
export { linkTo } from './link-server.js';
export { pageRoutes } from './routes.js';
export { isSameSecret } from './secrets.js';
export { servePage } from './serve.js';
