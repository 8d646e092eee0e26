/** What stands in place of a secret. */
export const HIDDEN = '[hidden]';

export const countOf = (text: string, part: string): number => text.split(part).length - 1;

/** No character in it can move the cursor, hide text or turn it round. */
export const visible = (text: string): string =>
  text.replace(/[^\P{C}\n]|[^\S \n]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return code < 0x20
      ? `^${String.fromCharCode(code + 64)}`
      : `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
  });

/** With its newline, if it has one. */
export function firstLine(text: string): string {
  return text.slice(0, text.indexOf('\n') + 1 || text.length);
}

/** The last line that is not blank, without its newline. */
export function lastWords(text: string): string {
  const trimmed = text.trimEnd();
  return trimmed.slice(trimmed.lastIndexOf('\n') + 1);
}

/** Prompts are short. Only the end of a longer line is read, which also bounds the patterns' work. */
export const tailOf = (line: string): string => line.trimEnd().slice(-500).trim();

/** Throws if it is no regular expression. A leading `(?i)` makes it ignore letter case, as in most other tools. */
export const patternOf = (source: string): RegExp =>
  source.startsWith('(?i)') ? new RegExp(source.slice('(?i)'.length), 'i') : new RegExp(source);

/** As one would type them at a shell. */
export const shellWords = (words: readonly string[]): string =>
  words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ');

/** For a costly reading of a line. Many rules ask about one line, and a REPL shows the same one at each turn. */
export function remembering<Result>(read: (line: string) => Result): (line: string) => Result {
  let last: { line: string; result: Result } | undefined;
  return (line) => {
    if (last?.line !== line) last = { line, result: read(line) };
    return last.result;
  };
}
