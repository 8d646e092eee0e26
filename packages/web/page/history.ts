import type { HistoryEntry } from '@shuck/core/sharing';
import { type Badge, badge, byId, element, showText } from './dom.js';
import { counted, durationOf, timeOf } from './format.js';
import type { ServerSocket } from './server-socket.js';

const TYPING_MS = 300;

function outcomeOf({ decision, exit_code, failure }: HistoryEntry): Badge | undefined {
  if (failure) return { text: failure === 'timeout' ? 'Timed out' : 'Not started', tone: 'bad' };
  if (decision === 'denied') return { text: 'Denied', tone: 'bad' };
  if (decision === 'declined') return { text: 'Declined', tone: 'bad' };
  return exit_code === null
    ? undefined
    : { text: `Exit ${exit_code}`, tone: exit_code === 0 ? 'good' : 'bad' };
}

function itemOf(entry: HistoryEntry & { client?: string }): HTMLElement {
  const { time, by, client, terminal, where, cwd, line, decision, duration_ms } = entry;
  const outcome = outcomeOf(entry);
  const took = duration_ms !== null && durationOf(duration_ms);
  const about = [timeOf(time), took, by, client, decision === 'approved' && decision, terminal, where ?? cwd];
  return element(
    'li',
    'record',
    element('code', '', line),
    outcome ? badge(outcome) : '',
    element('span', 'quiet', about.filter(Boolean).join(' · ')),
  );
}

/** The owner's history, with the newest first. It is read only when asked for, since it can be large. */
export class HistoryView {
  private readonly filter = byId<HTMLInputElement>('history-filter');
  private readonly failures = byId('history-failures');
  private latest = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly socket: ServerSocket) {
    byId('history-form').onsubmit = (event) => {
      event.preventDefault();
      void this.load();
    };
    this.failures.onclick = () => {
      this.failures.ariaPressed = String(this.failures.ariaPressed !== 'true');
      void this.load();
    };
    this.filter.oninput = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.load(), TYPING_MS);
    };
  }

  async load(): Promise<void> {
    const [number, filter] = [++this.latest, this.filter.value.trim()];
    const onlyFailures = this.failures.ariaPressed === 'true';
    const found = await this.socket.query('history', { filter, onlyFailures }).catch((error: Error) => error);
    if (number !== this.latest) return;
    if (found instanceof Error)
      return showText('history-note', `The history could not be read. ${found.message}.`);
    const { commands, hasOlder, unreadable } = found;
    const none =
      filter || onlyFailures
        ? 'No command in the history matches.'
        : 'The history is empty. It is kept while the policy has "history": true.';
    const notes = [
      commands.length === 0 && none,
      hasOlder && 'This leaves out older commands. The filter looks at all.',
      unreadable > 0 && `${counted(unreadable, 'line')} of it could not be read.`,
    ];
    byId('history-list').replaceChildren(...commands.toReversed().map(itemOf));
    showText('history-note', notes.filter(Boolean).join(' '));
  }
}
