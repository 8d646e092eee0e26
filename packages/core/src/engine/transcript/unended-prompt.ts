/** Where a shell marks only the start of its prompt, what a job prints then shows as more lines than the prompt had before. */
export class UnendedPrompt {
  private last: { nonce?: string; lines: number; wasLonger?: boolean } = { lines: Infinity };

  /** The lines of `text` that are no part of the prompt. One that is longer twice in a row has been changed. */
  outputIn(text: string, nonce: string | undefined): string {
    const lines = text.split(/(?<=\n)/);
    const usual = nonce && nonce === this.last.nonce ? this.last.lines : Infinity;
    const isLonger = lines.length > usual;
    this.last = {
      nonce,
      lines: isLonger && !this.last.wasLonger ? usual : lines.length,
      wasLonger: isLonger,
    };
    return lines.slice(0, -usual).join('');
  }
}
