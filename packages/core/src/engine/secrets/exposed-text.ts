const KEPT = 64 * 1024;

/** What a caller has been shown in any case: the arguments, and the start and the end of the output. */
export class ExposedText {
  private start = '';
  private older = '';
  private recent = '';

  constructor(private readonly args: readonly string[]) {}

  /** The first characters that the program printed. */
  get opening(): string {
    return this.start;
  }

  add(output: string): void {
    if (this.start.length < KEPT) this.start += output;
    else if (this.recent.length < KEPT) this.recent += output;
    else [this.older, this.recent] = [this.recent, output];
  }

  /** Hiding such a password would keep nothing secret, and would blank a common word out of the data. */
  holds(password: string): boolean {
    const word = new RegExp(
      String.raw`(?<![\p{L}\p{N}])${password
        .trim()
        .slice(0, 1000)
        .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')}(?![\p{L}\p{N}])`,
      'u',
    );
    return (
      password.length <= 1000 &&
      [...this.args, this.start, this.older + this.recent].some((text) => word.test(text))
    );
  }
}
