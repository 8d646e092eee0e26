/// <reference path="./assets.d.ts" />
export { linkTo } from './link-server.js';
export { createPage, type Page } from './routes.js';
export { servePage } from './serve.js';
