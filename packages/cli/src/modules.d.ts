declare module '*.md' {
  const text: string;
  export default text;
}

declare module 'yargs-parser/browser' {
  import parser from 'yargs-parser';
  export default parser;
}
