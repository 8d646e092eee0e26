import type { Question } from '../detect/situation.js';

/** Text as it is compared: letter case and spacing make no difference. */
export const plain = (text: string): string => text.normalize().toLowerCase().replace(/\s+/g, ' ').trim();

/** A question's own words, and the lines above that belong to it. */
export interface Asked {
  question: string;
  block?: string[];
}

/** The number of the one item that a reply names, whole or by its first words. Any other reply stays as it is. */
export function numberOf(reply: string, items: Question['items'] = []): string {
  const name = plain(reply);
  const whole = items.filter(({ label }) => plain(label) === name);
  const named = whole.length > 0 ? whole : items.filter(({ label }) => plain(label).startsWith(`${name} `));
  return (/\p{L}{2}/u.test(name) && named.length === 1 && named[0]?.number) || reply;
}

const NEW_PASSWORD = /\bnew\b.{0,30}\bpass(?:word|phrase|code)/;

/** A call's replies, by the parts of questions that they belong to. */
export class Answers {
  private readonly longestFirst: { given: string; part: string; reply: string }[];
  private readonly answered = new Set<string>();
  private readonly used = new Set<string>();
  /** Those that have answered a question for something other than a new password. */
  private readonly usedForOld = new Set<string>();

  constructor(answers: Readonly<Record<string, string>> = {}) {
    this.longestFirst = Object.entries(answers)
      .map(([given, reply]) => ({ given, part: plain(given), reply: reply.replace(/[\r\n]+$/, '') }))
      .sort((one, other) => other.part.length - one.part.length);
  }

  get isEmpty(): boolean {
    return this.longestFirst.length === 0;
  }

  /** The parts that no question has matched. */
  get unused(): string[] {
    return this.longestFirst.map(({ given }) => given).filter((given) => !this.used.has(given));
  }

  /** Nothing for a question that was answered before, since asking again means that the reply was refused. */
  replyTo(asked: Asked): string | undefined {
    return this.wasAnswered(asked) || this.isOnlyForOld(asked) ? undefined : this.match(asked)?.reply;
  }

  /** A password that has served to log in is not thereby meant to become a new one. */
  isOnlyForOld(asked: Asked): boolean {
    const match = this.match(asked);
    return match !== undefined && NEW_PASSWORD.test(match.key) && this.usedForOld.has(match.given);
  }

  hasKeyIn(words: string): boolean {
    return this.match({ question: words }) !== undefined;
  }

  /** A question that comes after a command is a new one, and no sign of a refusal. */
  noteCommand(): void {
    this.answered.clear();
  }

  wasAnswered(asked: Asked): boolean {
    return this.answered.has(this.match(asked)?.key ?? '');
  }

  markAnswered(asked: Asked): void {
    const match = this.match(asked);
    if (!match) return;
    this.answered.add(match.key);
    if (!this.used.has(match.given) && !NEW_PASSWORD.test(match.key)) this.usedForOld.add(match.given);
    this.used.add(match.given);
  }

  /** The nearer to the cursor a line is, the more it counts. */
  private match({ question, block = [] }: Asked): { key: string; given: string; reply: string } | undefined {
    let text = '';
    for (const line of [question, ...block]) {
      text = plain(`${line} ${text}`);
      const found = this.longestFirst.find(({ part }) => text.includes(part));
      if (found) return { ...found, key: text };
    }
    return undefined;
  }
}
