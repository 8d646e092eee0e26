import type { TypingStatus } from '@shuck/core/internal';
import type { ViewerAction } from '../../src/protocol.js';
import { byId, show, showText, toast } from '../dom.js';

type Question = NonNullable<TypingStatus['question']>;

/** The field for a password or a code. What it holds is for one question, and goes when that does. */
export class SecretForm {
  private readonly field = byId<HTMLInputElement>('secret');
  private question: Question | undefined;
  /** The id of the question that has had its secret, or for which the person has asked for the field. */
  private sentTo: number | undefined;
  private openedFor: number | undefined;

  constructor(act: (action: ViewerAction) => boolean, draw: () => void) {
    const { field } = this;
    field.value = '';
    field.oninput = draw;
    byId('secret-open').onclick = () => {
      this.openedFor = this.question?.id;
      draw();
      field.focus();
    };
    byId('secret-form').onsubmit = (event) => {
      event.preventDefault();
      const question = this.question?.id;
      if (!field.value || question === undefined || !act({ type: 'password', text: field.value, question }))
        return;
      [field.value, this.sentTo] = ['', question];
      draw();
    };
  }

  /** Says whether the field shows. */
  render(question: Question | undefined, isAsked: boolean, mayType: boolean): boolean {
    const { field } = this;
    if (question?.id !== this.question?.id) this.empty('That question has gone');
    this.question = question;
    const isOffered = question !== undefined && question.id !== this.sentTo;
    const isShown = isOffered && (question.isPassword || isAsked || question.id === this.openedFor);
    const isNew = isShown && byId('secret-form').hidden;
    showText('secret-label', question?.prompt || 'A secret for the field on the screen');
    show({ 'secret-form': isShown, 'secret-open': isOffered && !isShown && mayType });
    byId<HTMLButtonElement>('secret-send').disabled = !field.value || !mayType;
    // An ordinary answer that went through the field would be kept from the agent.
    showText(
      'secret-note',
      `It goes to the program, and the agent is not shown it.${question?.isPassword ? '' : ' Type an ordinary answer in the terminal.'}`,
    );
    if (isNew && question.isPassword)
      queueMicrotask(() => document.activeElement === document.body && field.focus());
    return isShown;
  }

  /** The person may go on typing, so the focus goes where keys do nothing, and no later field takes it from there. */
  empty(why: string): void {
    if (!this.field.value) return;
    this.field.value = '';
    byId('terminal-view').focus();
    toast(`${why}, so the field was emptied, and nothing was sent`);
  }

  stop(): void {
    this.field.value = '';
    this.field.blur();
    show({ 'secret-form': false });
  }
}
