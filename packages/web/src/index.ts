/// <reference path="./assets.d.ts" />
export type { Access, OwnersSignIns } from './access.js';
export { createApp } from './app.js';
export { linkTo } from './link-server.js';
export type { SignIn } from './protocol.js';
export { pageRoutes } from './routes.js';
export { isSameSecret } from './secrets.js';
export { servePage } from './serve.js';
