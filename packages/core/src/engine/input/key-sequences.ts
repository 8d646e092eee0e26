import { type Notice, notice } from '../../notices.js';
import type { MenuQuestion, Question, Situation } from '../detect/situation.js';
import { plain } from './answers.js';

type Direction = 'Up' | 'Down' | 'Left' | 'Right';

export type Keystroke =
  { text: string } | { key: Direction | 'Enter' | 'Space' | 'Backspace'; times?: number };

/** How a reply fell short. After a failure nothing more is typed. */
export interface ReplyProblem {
  notice: Notice;
  isFailure: boolean;
}

/** A reply that takes several strokes. After each it is told what the program then waits for. */
export type KeySequence = Generator<Keystroke, ReplyProblem | undefined, Situation>;
type Steps = Generator<Keystroke, boolean, Situation>;

const MAX_MENU_STEPS = 1000;
const MAX_SINGLE_KEYS = 16;
/** A long value may have scrolled sideways, so only its end is compared. */
const COMPARED = 12;

const stillAsking = (now: Situation): now is Question => 'continued' in now && now.continued === true;
const squeezed = (text: string): string => text.replace(/[\s█_]/g, '').toLowerCase();

/** A field that shows nothing, or stars, cannot be checked. */
function shows({ value, prompt, question }: Question, reply: string): boolean {
  if (value === prompt && !prompt.endsWith(reply)) return false;
  return (
    value === undefined ||
    /[*•●▪][\W_]?$/.test(value) ||
    squeezed(value).includes(
      squeezed(reply).slice(value.startsWith(question) && !value.includes('…') ? 0 : -COMPARED),
    )
  );
}

export const typedInPart = (typed: string, reply: string): ReplyProblem | undefined =>
  typed === reply ? undefined : { notice: notice('typedInPart', typed, reply), isFailure: false };

/**
 * For a question in raw mode. It may take a single key as its whole answer, and whatever was typed after
 * that key would answer the next question. So the rest follows only while this question still stands, and
 * goes `keyByKey` to a reader that may stop after any number of them. If only a check can tell whether the first key `mayBeTaken`, even an
 * empty rest is a stroke.
 */
export function* typeReply(
  asked: Question,
  reply: string,
  keyByKey: boolean,
  mayBeTaken: boolean,
): KeySequence {
  if (asked.leftOver) yield { key: 'Backspace', times: asked.leftOver };
  let typed = '';
  let now: Question | undefined;
  for (const text of [...reply].slice(0, keyByKey ? MAX_SINGLE_KEYS : 1)) {
    const after = yield { text };
    typed += text;
    if (!stillAsking(after) || asked.takesOneKey) return typedInPart(typed, reply);
    now = after;
  }
  if (now && asked.value && squeezed(now.value ?? '').includes(squeezed(asked.value + typed))) {
    yield { key: 'Backspace', times: [...asked.value, ...typed].length };
    typed = '';
  }
  if (typed !== reply || mayBeTaken) {
    const after = yield { text: reply.slice(typed.length) };
    if (!stillAsking(after)) return undefined;
    now = after;
  }
  return yield* enterIfShown(now, reply);
}

function* enterIfShown(field: Question | undefined, reply: string): KeySequence {
  if (field && !shows(field, reply))
    return { notice: notice('fieldDiffers', field.value ?? '', reply), isFailure: true };
  yield { key: 'Enter' };
  return undefined;
}

/** An item in columns, such as a tag and its text, goes by each of them too. */
const namesOf = (label: string): string[] => [label, ...label.split(/ {2,}/)].map(plain);

const isNamed = (label: string, name: string): boolean =>
  namesOf(label).includes(plain(name)) || plain(label).replace(/ \(.*\)$/, '') === plain(name);

/** `install` is not in "Uninstall", and "Do not install" has it only to deny it. */
function holdsWords(label: string, name: string): boolean {
  const [before, after] = plain(label).split(plain(name));
  return after !== undefined && !/[\p{L}\p{N}]$|\b(?:not?|never|don't|without|skip)\b/u.test(before ?? '');
}

/** The one label that `name` means: itself, or else the only one that starts with it or holds it. */
export function labelFor(name: string, labels: string[]): string | undefined {
  const tests = [
    (label: string): boolean => isNamed(label, name),
    (label: string): boolean => namesOf(label).some((one) => one.startsWith(plain(name))),
    (label: string): boolean => name.length > 2 && holdsWords(label, name),
  ];
  const matches = tests.map((test) => labels.filter(test)).find(({ length }) => length > 0);
  return matches?.length === 1 ? matches[0] : undefined;
}

/** Walks a menu, which may scroll and may or may not wrap around, and notes what it passes. */
class MenuCursor {
  readonly ticked = new Map<string, boolean>();

  constructor(public menu: MenuQuestion) {
    this.ticked.set(menu.active.label, menu.active.checked);
  }

  /** Stops at the first item that is wanted. False after seeing them all, or if the menu has gone. */
  *to(isWanted: (label: string) => boolean): Steps {
    const start = this.menu.active.label;
    const [forth, back] = this.menu.sideways ? (['Right', 'Left'] as const) : (['Down', 'Up'] as const);
    let key: Direction = forth;
    for (let step = 0; step < MAX_MENU_STEPS && !isWanted(this.menu.active.label); step++) {
      const from = this.menu.active.label;
      if (!(yield* this.press(key))) return false;
      const { label } = this.menu.active;
      if (label === from && key === forth) key = back;
      else if (label === from || (label === start && key === forth)) return false;
    }
    return isWanted(this.menu.active.label);
  }

  *press(key: Direction | 'Space'): Steps {
    const now = yield { key };
    if (now.kind !== 'menu') return false;
    this.menu = now;
    this.ticked.set(now.active.label, now.active.checked);
    return true;
  }
}

function* pickOne(cursor: MenuCursor, name: string): Steps {
  if (yield* cursor.to((label) => isNamed(label, name))) return true;
  const meant = labelFor(name, [...cursor.ticked.keys()]);
  return meant !== undefined && (yield* cursor.to((label) => label === meant));
}

function* tickExactly(cursor: MenuCursor, reply: string): Steps {
  yield* cursor.to(() => false);
  const labels = [...cursor.ticked.keys()];
  const names = labels.some((label) => isNamed(label, reply))
    ? [reply]
    : reply.split(',').filter((name) => name.trim());
  const wanted = names.map((name) => labelFor(name.trim(), labels));
  if (wanted.includes(undefined)) return false;
  const isWrong = (label: string): boolean => cursor.ticked.get(label) !== wanted.includes(label);
  for (const _ of labels.filter(isWrong)) {
    if (!(yield* cursor.to(isWrong)) || !(yield* cursor.press('Space'))) return false;
  }
  return !labels.some(isWrong);
}

/** Chooses the item that `reply` names, or ticks exactly those that it lists. An empty reply takes what is offered. */
export function* pickFromMenu(menu: MenuQuestion, reply: string): KeySequence {
  const cursor = new MenuCursor(menu);
  const picked = !reply.trim() || (yield* (menu.multiple ? tickExactly : pickOne)(cursor, reply));
  if (picked && (!menu.isRadio || !reply.trim() || (yield* cursor.press('Space')))) {
    yield { key: 'Enter' };
    return undefined;
  }
  return { notice: notice('notInMenu', reply, [...cursor.ticked.keys()]), isFailure: true };
}
