import type { SecretAnswer } from '../../access/named-secrets.js';
import { type Notice, notice } from '../../notices.js';
import type { Evidence } from '../../os/evidence.js';
import { usualName } from '../../programs/profile.js';
import { choicesIn } from '../detect/choices.js';
import type { MenuQuestion, Question } from '../detect/situation.js';
import { Answers } from './answers.js';

/** Linux cuts a process's name to this length. */
const NAME_LENGTH = 15;

/** macOS names a process after the file that a link leads to, which for `python3` may be `python3.12`. */
function isProcessOf(program: string, processName: string): boolean {
  const [wanted, name] = [program.slice(0, NAME_LENGTH), processName.slice(0, NAME_LENGTH)];
  return [name, usualName(name), name.replace(/\.\d+$/, ''), name.replace(/\d+\.[\d.]+$/, '')].includes(
    wanted,
  );
}

const takesText = (asked: Question | MenuQuestion): boolean =>
  asked.kind === 'question' && !asked.takesOneKey && !asked.items && choicesIn(asked.prompt).length === 0;

/** A call's named secrets. Each is typed only at what may be a password prompt, and only for a reader that may have it. */
export class SecretAnswers {
  /** Why the secret for the latest question was not typed. */
  whyWithheld: Notice | undefined;
  readonly indexes: Answers;

  constructor(private readonly secrets: readonly SecretAnswer[] = []) {
    this.indexes = new Answers(Object.fromEntries(secrets.map(({ part }, index) => [part, String(index)])));
  }

  get unused(): string[] {
    return this.indexes.unused;
  }

  replyTo(asked: Question | MenuQuestion, { readerName = '', relay }: Evidence): string | undefined {
    const secret = this.secrets[Number(this.indexes.replyTo(asked) ?? -1)];
    this.whyWithheld = this.indexes.wasAnswered(asked) ? notice('secretRefused') : undefined;
    if (!secret) return undefined;
    if (asked.kind !== 'password' && !(relay === 'remote' && takesText(asked)))
      this.whyWithheld = notice('secretAtQuestion', secret.name);
    else if (secret.readers && !secret.readers.some((program) => isProcessOf(program, readerName)))
      this.whyWithheld = notice('secretForOthers', secret.name, secret.readers, readerName);
    return this.whyWithheld ? undefined : secret.value;
  }

  take(asked: Question | MenuQuestion, evidence: Evidence): SecretAnswer | undefined {
    if (this.replyTo(asked, evidence) === undefined) return undefined;
    const secret = this.secrets[Number(this.indexes.replyTo(asked))];
    this.indexes.markAnswered(asked);
    return secret;
  }
}
