/** Text as it is compared: letter case and spacing make no difference. */
export const plain = (text: string): string => text.normalize().toLowerCase().replace(/\s+/g, ' ').trim();

/** A call's replies, by the parts of questions that they belong to. */
export class Answers {
  private readonly longestFirst: [part: string, reply: string][];
  private readonly answered = new Set<string>();

  constructor(answers: Readonly<Record<string, string>> = {}) {
    this.longestFirst = Object.entries(answers)
      .map(([part, reply]): [string, string] => [plain(part), reply.replace(/[\r\n]+$/, '')])
      .sort(([one], [other]) => other.length - one.length);
  }

  /** Nothing for a question that was answered before, since asking again means that the reply was refused. */
  replyTo(question: string): string | undefined {
    const asked = plain(question);
    if (this.answered.has(asked)) return undefined;
    return this.longestFirst.find(([part]) => asked.includes(part))?.[1];
  }

  markAnswered(question: string): void {
    this.answered.add(plain(question));
  }
}
