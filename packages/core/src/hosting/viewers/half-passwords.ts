import type { TypingStatus } from '../../engine/terminal/subscription.js';
import { ShuckError } from '../../errors.js';
import type { StandingQuestion } from './standing-question.js';

export const ENDS_LINE: RegExp = /[\r\n\x03]/;

interface Half {
  /** The prompt that it is meant for. Absent for a second try, which never had one. */
  identity?: string;
  /** Absent once it has been dropped. */
  text?: string;
  wasTold?: boolean;
}

/**
 * What each viewer has typed at a password prompt. It is kept here until its Enter, so that no part of it is ever echoed,
 * recorded or shown. If its prompt goes meanwhile, the rest must not reach the next reader either.
 */
export class HalfPasswords {
  private readonly halves = new Map<string, Half>();

  constructor(private readonly question: StandingQuestion) {}

  stateOf(viewer: string): TypingStatus['halfPassword'] {
    const half = this.halves.get(viewer);
    if (!half) return undefined;
    if (half.identity === undefined) return 'refused';
    const { isPassword, identity } = this.question.forKeys ?? {};
    if (!isPassword || identity !== half.identity) half.text = undefined;
    return half.text === undefined ? 'dropped' : 'held';
  }

  hold(viewer: string, identity: string, text: string): void {
    if (text) this.halves.set(viewer, { identity, text });
  }

  /** For keys that may be a second try, after the program that asked has ended. */
  refuse(viewer: string): void {
    this.halves.set(viewer, {});
  }

  take(viewer: string): string {
    const text = this.halves.get(viewer)?.text ?? '';
    this.halves.delete(viewer);
    return text;
  }

  /** For when this viewer acts. The others may go on typing unawares. */
  dropOthers(viewer: string): void {
    for (const [other, half] of this.halves) if (other !== viewer) half.text = undefined;
  }

  /** For keys that follow a dropped half. Gives what to tell the person, at the first key and at the last. */
  swallow(viewer: string, keys: string): ShuckError | undefined {
    const half = this.halves.get(viewer);
    const why =
      half?.identity === undefined
        ? 'The program that asked for the password has ended'
        : 'A half typed password has lost its prompt';
    const told = (what: string): ShuckError => new ShuckError('INVALID_OPTION', `${why}, so ${what}`);
    if (ENDS_LINE.test(keys)) {
      this.take(viewer);
      const next =
        half?.identity === undefined
          ? 'The shell reads now, so run the command again before you type a password'
          : 'You can type again now';
      return told(`nothing up to this key was typed. ${next}`);
    }
    if (!half || half.wasTold) return undefined;
    half.wasTold = true;
    return told('nothing is typed until you have pressed Enter');
  }
}
