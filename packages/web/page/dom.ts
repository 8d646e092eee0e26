/** Everything that a program, an agent or a name says reaches the page through `textContent`, and so stays text. */

const TOAST_MS = 6000;

export const byId = <T extends HTMLElement = HTMLElement>(id: string): T => document.getElementById(id) as T;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Hides the element if there is no text. */
export function showText(id: string, text: string | undefined): void {
  const target = byId(id);
  if (target.textContent !== (text ?? '')) target.textContent = text ?? '';
  target.hidden = !text;
}

export function show(visible: Record<string, unknown>): void {
  for (const [id, isVisible] of Object.entries(visible)) byId(id).hidden = !isVisible;
}

export interface Badge {
  text: string;
  tone?: 'alert' | 'good' | 'bad';
}

export function asBadge(target: HTMLElement, { text, tone }: Badge): HTMLElement {
  target.classList.add('badge');
  target.dataset.tone = tone ?? '';
  if (target.textContent !== text) target.textContent = text;
  return target;
}

export const badge = (look: Badge): HTMLElement => asBadge(element('span', ''), look);

/** Elements that stay are not moved, so that they keep the focus, a selection and a click that has begun. */
export function setChildren(parent: HTMLElement, children: Element[]): void {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, at) => {
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  });
}

/** Keeps the element that was made for each key, for as long as that key is drawn. */
export class KeyedElements {
  private known = new Map<string, HTMLElement>();

  draw<T>(items: T[], keyOf: (item: T) => string, make: (item: T) => HTMLElement): HTMLElement[] {
    const { known } = this;
    this.known = new Map(items.map((item) => [keyOf(item), known.get(keyOf(item)) ?? make(item)]));
    return [...this.known.values()];
  }
}

let toastTimer: ReturnType<typeof setTimeout> | undefined;

/** A passing message. It lies over the page, so that nothing moves under the pointer. */
export function toast(message: string): void {
  showText('toast', message.replace(/(?<![.?])$/, '.'));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => showText('toast', undefined), TOAST_MS);
}
