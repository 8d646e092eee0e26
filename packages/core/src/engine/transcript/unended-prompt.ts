/** Where a shell marks only the start of its prompt, what a job prints then shows as more than the prompt had before. */
export class UnendedPrompt {
  private last: { nonce?: string; lines: string[]; wasLonger?: boolean } = { lines: [] };

  /** What of `text` is no part of the prompt. One that is longer twice in a row has been changed. */
  outputIn(text: string, nonce: string | undefined): string {
    const lines = text.split(/(?<=\n)/);
    const usual = nonce && nonce === this.last.nonce ? this.last.lines : lines;
    const [end = '', usualEnd = ''] = [lines.at(-1), usual.at(-1)];
    const after =
      usualEnd.endsWith(' ') && end.startsWith(usualEnd) ? end.slice(usualEnd.length).trimEnd() : '';
    const output = lines.slice(0, -usual.length).join('') + after;
    this.last = { nonce, lines: output && !this.last.wasLonger ? usual : lines, wasLonger: output !== '' };
    return output;
  }
}
