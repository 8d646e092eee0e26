const occurrences = (text: string, part: string): number => text.split(part).length - 1;

/** Watches output for the text of `waitFor`. Each echo of it means that one more occurrence is needed. */
export class AwaitedText {
  private needed = 1;
  private counted = 0;
  private carried = '';
  private found = false;
  private readonly text: string;

  constructor(text: string) {
    this.text = text.replaceAll('\r\n', '\n');
  }

  expectEcho(typed: string): void {
    this.needed += occurrences(typed, this.text);
  }

  add(output: string): void {
    const parts = (this.carried + output).split(this.text);
    this.counted += parts.length - 1;
    const last = parts.at(-1) ?? '';
    this.carried = last.slice(Math.max(last.length - this.text.length + 1, 0));
  }

  /** `visible` is what stands on the screen and has not been added. */
  isSeen(visible: string): boolean {
    this.found ||= this.counted + occurrences(this.carried + visible, this.text) >= this.needed;
    return this.found;
  }
}
