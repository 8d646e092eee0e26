/** tsup.config.ts builds it from the folder page/. */
declare module 'page-assets' {
  const assets: { html: string; script: string; worker: string; styles: string };
  export default assets;
}
