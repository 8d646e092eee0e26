import { byId, show, showText } from './dom.js';

interface Notice {
  title: string;
  text?: string;
  code?: string;
}

/** What the page says when it shows nothing else. */
const NOTICES = {
  connecting: { title: 'Connecting…' },
  unreachable: {
    title: 'The server cannot be reached',
    text: 'This page keeps trying, and comes back by itself. If the server is running, a proxy in front of it may not be passing on WebSockets or the Host header.',
  },
  unchecked: { title: 'The link cannot be checked now', text: 'This page keeps trying.' },
  login: {
    title: 'Enter the token',
    text: "This is the server's SHUCK_TOKEN. It is kept in this tab alone.",
  },
  wrongToken: { title: 'That is not the token', text: "Enter the server's SHUCK_TOKEN." },
  noToken: {
    title: 'This server has no token',
    text: 'Start it with SHUCK_TOKEN set to see its terminals here. Links from an agent work without one.',
  },
  otherUser: {
    title: 'This link is for another account',
    text: "It opens only in a browser of the user who runs shuck, on that machine or through that user's ssh tunnel. At a terminal of theirs, this works too:",
    code: 'shuck --attach NAME',
  },
  noKey: {
    title: 'This page needs its link',
    text: 'Open the whole link that you were given, or get a new one with:',
    code: 'shuck --web',
  },
  oldPage: {
    title: 'This page was started anew',
    text: 'Each start has a link of its own. Open the one that was printed by the latest:',
    code: 'shuck --web',
  },
  cutLink: {
    title: 'This link is cut off',
    text: 'Its end is missing. Copy the whole link, and open it again.',
  },
  deadLink: {
    title: 'This link no longer works',
    text: 'Its terminal has ended, or the page was started anew. Ask for a new link.',
  },
  empty: {
    title: 'No terminal is open',
    text: 'One will appear here as soon as an agent opens it. To open one yourself:',
    code: 'shuck --name demo python3',
  },
  emptyServer: {
    title: 'No terminal is open',
    text: 'One will appear here as soon as an agent opens it with a name.',
  },
  unknown: { title: 'It is not known which terminals are open', text: 'This page keeps asking.' },
  choose: { title: 'Choose a terminal' },
  missing: {
    title: 'No terminal has that name',
    text: 'If one had, it ended over an hour ago, or with its host.',
  },
  noRecording: { title: 'That recording cannot be played' },
  notOwner: {
    title: 'Only the owner sees this',
    text: 'Sign in with the token, or run this at a terminal of your own:',
    code: 'shuck --web',
  },
} satisfies Record<string, Notice>;

export type NoticeName = keyof typeof NOTICES;

export function drawNotice(name: NoticeName, { cause = '', asksForToken = false }): void {
  const { title, text = '', code }: Notice = NOTICES[name];
  const isNew = byId('notice-title').textContent !== title;
  showText('notice-title', title);
  showText('notice-text', `${cause && `${cause}. `}${text}`);
  showText('notice-code', code);
  show({ login: asksForToken });
  if (isNew && (name === 'login' || name === 'wrongToken')) byId('token').focus();
}
