/** With its newline, if it has one. */
export function firstLine(text: string): string {
  return text.slice(0, text.indexOf('\n') + 1 || text.length);
}

/** The last line that is not blank, without its newline. */
export function lastWords(text: string): string {
  const trimmed = text.trimEnd();
  return trimmed.slice(trimmed.lastIndexOf('\n') + 1);
}
