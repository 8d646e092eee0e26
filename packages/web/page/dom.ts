/** Everything that a program, an agent or a name says reaches the page through `textContent`, and so stays text. */

export const byId = <T extends HTMLElement = HTMLElement>(id: string): T => document.getElementById(id) as T;

export function element(tag: string, className: string, text = ''): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: text });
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
