import { byId, show, showText } from './dom.js';

interface Notice {
  title: string;
  text?: string;
  code?: string;
  asksForToken?: boolean;
}

/** What the page says when it shows no terminal. */
export const NOTICES = {
  connecting: { title: 'Connecting…' },
  unreachable: {
    title: 'The server cannot be reached',
    text: 'This page keeps trying, and comes back by itself.',
  },
  login: {
    title: 'Enter the token',
    text: "This is the server's SHUCK_TOKEN. It is kept in this tab alone.",
    asksForToken: true,
  },
  wrongToken: { title: 'That is not the token', text: "Enter the server's SHUCK_TOKEN.", asksForToken: true },
  noToken: {
    title: 'This server has no token',
    text: 'Start it with SHUCK_TOKEN set to see its terminals here. Links from an agent work without one.',
  },
  noKey: {
    title: 'This page needs its link',
    text: 'Open the whole link that you were given, or get a new one with:',
    code: 'shuck --web',
  },
  deadLink: {
    title: 'This link no longer works',
    text: 'Its terminal has been closed, or the page was started anew. Ask for a new link.',
  },
  empty: {
    title: 'No terminal is open',
    text: 'One will appear here as soon as an agent opens it. To open one yourself:',
    code: 'shuck --name demo python3',
  },
  choose: { title: 'Choose a terminal', text: 'Those that need you are at the top of the list.' },
  missing: { title: 'That terminal is not open', text: 'It has ended, or it was closed.' },
} satisfies Record<string, Notice>;

export type NoticeName = keyof typeof NOTICES;

export function drawNotice(name: NoticeName): void {
  const { title, text, code, asksForToken }: Notice = NOTICES[name];
  const isNew = byId('notice-title').textContent !== title;
  showText('notice-title', title);
  showText('notice-text', text);
  showText('notice-code', code);
  show({ login: asksForToken });
  if (asksForToken && isNew) byId('token').focus();
}
