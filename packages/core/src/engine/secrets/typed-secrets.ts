/**
 * Which of the things typed are secrets. A reply to a password prompt is one. So is text that a program takes with the
 * terminal's echo off, and then shows as stars or not at all, whatever its question says and in whatever language.
 */
import type { Clock } from '../../clock.js';
import type { Modes } from '../../os/device.js';
import type { Screen } from '../../screen/screen.js';
import { countOf, firstLine, HIDDEN } from '../../text.js';
import type { Actor } from '../../types.js';
import { asksForSecret } from '../detect/asking.js';
import { isAtPrompt, isUnproven, type Situation } from '../detect/situation.js';
import { SILENT_FIELD_MS, TERMINAL_MS } from '../detect/timings.js';
import { afterEditing, inEditor, LEAVES_FIELD } from '../keyboard/editing.js';
import { keystrokesOf, secretIn, strokesOf, type Typing } from '../keyboard/typing.js';
import type { ExposedText } from './exposed-text.js';
import { TELLING_LENGTH, withoutGaps } from './gaps.js';
import type { Redactor } from './redactor.js';
import { FEWEST_STARS, type Stars, starGained, starIn } from './stars.js';

const MAX_LENGTH = 4096;
const MAX_TYPINGS = 100;
/** An echo comes first. A flood that follows is not searched. */
const MAX_ECHO_CHUNKS = 64;
/** A dialog's question stands this near above its field. */
const ROWS_ABOVE = 6;
const FRAME = /[\u2500-\u259f]+/;
const ENDS_FIELD = new RegExp(`${LEAVES_FIELD.source}|[\\x03\\x04]|^\\x1b$`);

export interface Context {
  screen: Screen;
  redactor: Redactor;
  clock: Clock;
  modes(): Modes;
  waitingFor(): Situation | undefined;
  isRemote(): boolean;
  exposed: ExposedText;
  /** Gets all that is typed, with no secret in it, once it is known what is one. */
  onInput(actor: Actor, text: string): void;
}

/** Text of which it is not yet known whether it will show. */
interface Field {
  actor: Actor;
  text: string;
  strokes: string;
  since: number;
  before: { text: string; cursor: string };
  /** It is typed at a question or a screen whose cursor shows. Elsewhere, silence may be a busy program. */
  mayBeSilent: boolean;
  /** The cursor's row, if the words above it ask for a secret. Such a field may show anything in its place. */
  labelledRow?: number;
  /** As much of it as has come back as stars. */
  starred?: string;
}

/** The time in which a secret was typed and echoed, on the terminal's clock. */
export interface SecretTyping {
  from: number;
  to: number;
  strokes: string;
  star?: string;
}

const withoutText = (strokes: string): string => strokes.replace(/[^\r]+/g, HIDDEN);

export class TypedSecrets {
  /** The latest fields that turned out to be secret. */
  readonly typings: SecretTyping[] = [];
  private readonly stars: Stars;
  private field: Field | undefined;
  /** A password that was just submitted, while its echo may still come. */
  private submitted: { text: string; echo: string; mayBeWord?: boolean } | undefined;
  /** A line that was typed at what may not be a prompt. It is passed on once its echo says what it is. */
  private doubted: { actor: Actor; text: string; isDraft?: boolean } | undefined;
  /** Some of the present field's text has shown, so the rest is no secret either. */
  private isPlainField = false;
  private chunksLeft = 0;
  private latest = { strokes: '', at: -Infinity };
  /** It is hidden before its Enter, since a field of a fixed length needs none. */
  private provisional: string | undefined;

  constructor(private readonly context: Context) {
    this.stars = context.redactor.stars;
  }

  /** How long an Enter has to wait, for silence to mean that the text before it is not going to show. */
  get pauseMs(): number {
    const { field, context } = this;
    if (!field?.mayBeSilent || field.starred !== undefined || field.text.length < TELLING_LENGTH) return 0;
    const neededMs = SILENT_FIELD_MS[context.isRemote() ? 'remote' : 'local'];
    return Math.max(field.since + neededMs - context.clock.now(), 0);
  }

  /** What is being typed is known to be a secret, by its stars or by its label. */
  get isInSecretField(): boolean {
    return this.field?.starred !== undefined || this.field?.labelledRow !== undefined;
  }

  /** Whether what was typed at this time has turned out to be a secret, or still may. */
  mayBeSecretAt(time: number): boolean {
    const since = this.field?.since ?? Infinity;
    return time >= since || this.typings.some(({ from, to }) => time >= from - 1 && time <= to);
  }

  /** Whether output that ends in these letters is the echo of what was just typed. */
  isEcho(letters: string): boolean {
    const { strokes, at } = this.latest;
    return this.context.clock.now() - at < TERMINAL_MS.echo && strokes.endsWith(letters);
  }

  forRecording(output: string): string {
    return this.stars.forRecording(output, this.field !== undefined);
  }

  /** For each thing typed, before it is written. */
  noteTyping(typing: Typing, actor: Actor): void {
    const { redactor, clock, modes, onInput } = this.context;
    const strokes = keystrokesOf(typing);
    const secret = secretIn(typing);
    const isKeys = secret === undefined && (typing.type === 'key' || typing.type === 'text');
    this.forgetSubmitted();
    if (!isKeys || actor !== this.field?.actor) this.endField();
    this.chunksLeft = MAX_ECHO_CHUNKS;
    if (isKeys) {
      this.latest = { strokes: (this.latest.strokes + strokes).slice(-MAX_LENGTH), at: clock.now() };
      this.follow(strokes, actor, strokesOf(typing).at);
    } else if (
      typing.type === 'line' &&
      isUnproven(typing.at) &&
      typing.text.length >= FEWEST_STARS &&
      !modes().canonical
    ) {
      this.submitted = { text: typing.text, echo: '' };
      this.doubted = { actor, text: typing.text };
    } else if (secret === undefined) onInput(actor, redactor.hide(strokes));
    else {
      this.submit(secret, actor === 'agent' && !('isNamedSecret' in typing));
      onInput(actor, withoutText(strokes));
    }
  }

  noteSecretTyping(typing: SecretTyping): void {
    if (this.typings.push(typing) > MAX_TYPINGS) this.typings.shift();
  }

  /** For a line whose echo comes before it is entered. */
  noteDraft(text: string, mayBeSecret: boolean): void {
    this.forgetSubmitted();
    this.endField();
    this.latest = { strokes: text.slice(-MAX_LENGTH), at: this.context.clock.now() };
    if (!mayBeSecret || text.length < FEWEST_STARS) return;
    this.chunksLeft = MAX_ECHO_CHUNKS;
    this.submitted = { text, echo: '' };
    this.doubted = { actor: 'agent', text, isDraft: true };
  }

  /** For output as it was printed, before the redactor has it. */
  noteOutput(output: string): void {
    const { field, submitted } = this;
    if ((!field && !submitted) || this.chunksLeft-- <= 0) return;
    if (field) this.noteStar(field, starIn(output, field.text));
    if (!submitted || submitted.echo.includes('\n')) return;
    submitted.echo += firstLine(output);
    const star = starIn(submitted.echo, submitted.text);
    const isShown = withoutGaps(submitted.echo).includes(submitted.text);
    if (star) {
      this.stars.current = star;
      this.stars.add(star.repeat([...submitted.text].length));
    } else if (submitted.mayBeWord && isShown) this.context.redactor.hideOnlyAsWord(submitted.text);
    const isStarred = star !== undefined && countOf(submitted.echo, star) >= FEWEST_STARS;
    if (isStarred || isShown || submitted.echo.includes('\n')) this.settleDoubt(isStarred);
  }

  /** For when output has been drawn. */
  noteDrawn(): void {
    if (this.field && this.chunksLeft > 0) this.check(this.field, false);
    if (this.submitted?.echo.includes('\n')) this.chunksLeft = 0;
  }

  /** For when the program has come to rest, so that the screen is no frame in the making. */
  noteWaiting(): void {
    this.forgetSubmitted();
    if (this.field) this.check(this.field, true);
    this.stars.keepOnly(() => this.context.screen.shown());
  }

  /** For when the terminal ends. Text that has not shown by then is not going to. */
  finish(): void {
    this.settleDoubt(false);
    this.endField(undefined, true);
  }

  private submit(text: string, isCallers: boolean): void {
    const { redactor, exposed, modes } = this.context;
    const mayBeWord = isCallers && !redactor.has(text);
    const { canonical, echo } = modes();
    this.submitted = { text, echo: '', mayBeWord: mayBeWord && !canonical };
    // A short reply that the program would have shown as it was typed is in much ordinary text, and hardly a secret.
    if (isCallers && (exposed.holds(text) || (canonical && echo && text.length < TELLING_LENGTH))) return;
    if (!isCallers || mayBeWord) redactor.add(text);
    if (mayBeWord && canonical && echo) redactor.hideOnlyAsWord(text);
  }

  private settleDoubt(isSecret: boolean): void {
    const { doubted } = this;
    const { redactor, onInput } = this.context;
    this.doubted = undefined;
    if (!doubted) return;
    if (isSecret) this.hideFrom(doubted, false);
    if (!doubted.isDraft) onInput(doubted.actor, `${isSecret ? HIDDEN : redactor.hide(doubted.text)}\r`);
  }

  private forgetSubmitted(): void {
    this.settleDoubt(false);
    this.submitted = undefined;
    if (!this.field) this.stars.current = undefined;
  }

  private follow(strokes: string, actor: Actor, at: Situation | undefined): void {
    const end = strokes.search(ENDS_FIELD);
    const keys = end < 0 ? strokes : strokes.slice(0, end);
    const text = inEditor(((this.field?.strokes ?? '') + keys).slice(0, MAX_LENGTH));
    if (text) this.field ??= this.newField(actor, at ?? this.context.waitingFor());
    const { field } = this;
    if (field) Object.assign(field, { text, strokes: field.strokes + strokes });
    else this.context.onInput(actor, this.context.redactor.hide(strokes));
    if (end >= 0 || (field?.strokes.length ?? 0) > MAX_LENGTH) this.endField();
    if (end >= 0) this.isPlainField = false;
  }

  private newField(actor: Actor, at: Situation | undefined): Field | undefined {
    const { screen, clock, modes } = this.context;
    const { canonical, echo } = modes();
    if ((canonical && echo) || (at && isAtPrompt(at) && !isUnproven(at))) return undefined;
    const { alternate, addressed, cursorHidden } = screen.display;
    const isAsked = at ? at.kind === 'screen' || at.kind === 'question' : alternate || addressed;
    return {
      actor,
      text: '',
      strokes: '',
      since: clock.now(),
      before: { text: screen.shown(), cursor: this.cursorPlace },
      mayBeSilent: isAsked && !cursorHidden && !this.isPlainField,
      labelledRow: alternate && this.isLabelled ? screen.cursor().row : undefined,
    };
  }

  private get cursorPlace(): string {
    const { screen } = this.context;
    if (screen.display.alternate) return JSON.stringify([screen.cursor(), screen.aroundCursor().before]);
    const { above, beforeCursor } = screen.view();
    return `${countOf(above, '\n')} ${beforeCursor}`;
  }

  private get isLabelled(): boolean {
    const { screen } = this.context;
    const { row } = screen.cursor();
    return screen
      .rows()
      .slice(Math.max(row - ROWS_ABOVE, 0), row + 1)
      .some((text) => text.split(FRAME).some((part) => asksForSecret(part.replace(/[\s_*•]+$/, ''))));
  }

  private noteStar(field: Field, star: string | undefined): void {
    if (!star || field.text.replaceAll(star, '') === '') return;
    field.starred = field.text;
    this.stars.current = star;
    if (field.text.length >= TELLING_LENGTH) this.hideFrom(field, true);
  }

  private hideFrom({ text, actor }: Pick<Field, 'text' | 'actor'>, isProvisional: boolean): void {
    const { redactor, exposed } = this.context;
    if (this.provisional !== undefined) redactor.forget(this.provisional);
    this.provisional = isProvisional && !redactor.has(text) ? text : undefined;
    if (actor === 'person' || !exposed.holds(text)) redactor.add(text);
  }

  private check(field: Field, isAtRest: boolean): void {
    const { before, text, starred = '' } = field;
    const now = this.context.screen.shown();
    const gained = starGained(before.text, now, text);
    // So few may be a program's sign for a changed file, unless they stand where the text would.
    const isElsewhere =
      gained &&
      text.length < FEWEST_STARS &&
      !this.context.screen.display.cursorHidden &&
      !this.cursorPlace.includes(gained);
    const star = isElsewhere ? undefined : gained;
    this.noteStar(field, star);
    if (star && field.starred === text) return;
    const rest = text.startsWith(starred) ? text.slice(starred.length).trim() : '';
    const hasShown = rest !== '' && countOf(now, rest) > countOf(before.text, rest);
    const mayBeStarred = starred.length >= FEWEST_STARS;
    if (mayBeStarred && hasShown && isAtRest) this.endField(starred);
    else if (!mayBeStarred && (hasShown || (isAtRest && this.hasMoved(field)))) {
      this.field = undefined;
      this.isPlainField = hasShown;
      this.stars.current = undefined;
      this.context.onInput(field.actor, this.context.redactor.hide(field.strokes));
    }
  }

  private hasMoved({ before, labelledRow }: Field): boolean {
    if (labelledRow !== undefined) return this.context.screen.cursor().row !== labelledRow;
    return this.cursorPlace !== before.cursor;
  }

  /** `text` is given if the field has ended by itself, and the later keys went elsewhere. */
  private endField(text?: string, isLast = false): void {
    const { field, stars } = this;
    if (!field) return;
    field.text = text ?? field.text;
    const isSecret = field.starred !== undefined || this.isSilent(field, isLast);
    this.field = undefined;
    if (isSecret) this.noteSecret(field);
    this.provisional = undefined;
    if (stars.current) stars.add(stars.current.repeat([...field.text].length));
    const { redactor, onInput } = this.context;
    onInput(field.actor, isSecret ? withoutText(field.strokes) : redactor.hide(field.strokes));
  }

  /** A key that is held down at the end of a list does nothing either. */
  private isSilent(field: Field, isLast: boolean): boolean {
    const mayCount = field.labelledRow !== undefined || (field.mayBeSilent && (isLast || this.pauseMs === 0));
    const isRepeatedKey = /^(\p{L})\1*$/u.test(field.text);
    return (
      mayCount && field.text.length >= TELLING_LENGTH && !isRepeatedKey && (isLast || !this.hasMoved(field))
    );
  }

  private noteSecret(field: Field): void {
    const { since, strokes, text, actor } = field;
    // A reader with no cursor passes over the keys that would move one.
    const plainly = afterEditing('', strokes.split(ENDS_FIELD, 1)[0] ?? '', MAX_LENGTH).replace(
      /\p{Cc}/gu,
      '',
    );
    if (text.length >= FEWEST_STARS) this.hideFrom(field, false);
    if (plainly !== text && plainly.length === text.length) this.hideFrom({ text: plainly, actor }, false);
    this.noteSecretTyping({ from: since, to: this.context.clock.now(), strokes, star: this.stars.current });
  }
}
