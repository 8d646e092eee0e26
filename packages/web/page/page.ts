/** The page: a list of terminals beside one that is shown live, or a recording. The address says which. */
import './page.css';
import type { ListedTerminal } from '@shuck/core/internal';
import type { RecordingInfo } from '@shuck/core/sharing';
import type { ToPage } from '../src/protocol.js';
import { asBadge, byId, show, showText } from './dom.js';
import { Live } from './live.js';
import { drawNotice, type NoticeName } from './notices.js';
import { Player } from './player.js';
import { ScreenView } from './screen.js';
import { ServerSocket } from './server-socket.js';
import { drawSidebar, inOrder, needsPerson } from './sidebar.js';

const PROBLEM_MS = 8000;

let scope: 'all' | 'one' | undefined;
let refusal: NoticeName | undefined;
let link: 'connecting' | 'live' | 'lost' = 'connecting';
let terminals: ListedTerminal[] | undefined;
let recordings: RecordingInfo[] | undefined;
let shown: Live | Player | undefined;
let problemTimer: ReturnType<typeof setTimeout> | undefined;

const connection = new ServerSocket({
  onMessage: receive,
  onLost: () => {
    link = 'lost';
    draw();
  },
});
const screen = new ScreenView(
  (text) => shown instanceof Live && shown.act({ type: 'keys', text }),
  () => byId('actions').querySelector<HTMLElement>('button:not([hidden])')?.focus(),
);

const inAddress = (name: string): string | undefined =>
  new URLSearchParams(location.hash.slice(1)).get(name) ?? undefined;

function noticeNow(): NoticeName | undefined {
  if (refusal) return refusal;
  if (!terminals) return link === 'lost' ? 'unreachable' : 'connecting';
  if (shown instanceof Live && shown.isOver && !shown.isKnown) return 'missing';
  if (shown) return undefined;
  return terminals.length > 0 ? 'choose' : 'empty';
}

function draw(): void {
  const notice = noticeNow();
  const waiting = terminals?.filter(needsPerson).length;
  const isListed =
    terminals?.some(({ sessionId }) => shown instanceof Live && sessionId === shown.id) ?? false;
  document.title = waiting ? `(${waiting}) shuck` : 'shuck';
  document.body.dataset.view = notice ? ({ choose: 'choice' }[notice as string] ?? 'notice') : 'stage';
  asBadge(
    byId('connection'),
    link === 'live' ? { text: 'Live', tone: 'good' } : { text: 'Reconnecting…', tone: 'bad' },
  );
  show({
    notice,
    stage: !notice,
    sidebar: scope === 'all' && !refusal,
    back: scope === 'all',
    connection: link !== 'connecting' && !refusal,
  });
  drawSidebar(terminals ?? [], recordings);
  if (notice) drawNotice(notice);
  else if (shown instanceof Live) shown.render(link === 'live', isListed);
  else shown?.render();
}

/** Shows what the address names. */
function navigate(): void {
  const [id, name] = [inAddress('terminal'), inAddress('recording')];
  if (shown instanceof Player) shown.stop();
  shown = undefined;
  if (name) shown = new Player(name, screen);
  else if (id) shown = new Live(id, screen, connection.send, draw);
  if (shown instanceof Live) shown.learn(terminals ?? []);
  draw();
  if (shown && terminals) screen.clear();
  connection.send(name ? { type: 'replay', name } : { type: 'watch', id });
}

function takeList(message: ToPage & { type: 'list' }): void {
  const isFirst = !terminals;
  ({ terminals, recordings } = message);
  const [first] = inOrder(terminals);
  const opensFirst = first && !location.hash && (scope === 'one' || innerWidth > 720);
  if (opensFirst) history.replaceState(null, '', `#terminal=${encodeURIComponent(first.sessionId)}`);
  const isBack =
    shown instanceof Live &&
    shown.isOver &&
    terminals.some(({ sessionId, state }) => sessionId === inAddress('terminal') && state !== 'exited');
  if (isFirst || opensFirst || isBack) navigate();
  else if (shown instanceof Live) shown.learn(terminals);
}

function refusalIn({ takesToken, hasNoToken }: ToPage & { type: 'refused' }): NoticeName {
  const kind = sessionStorage.getItem('kind');
  sessionStorage.clear();
  if (kind === 'link') return 'deadLink';
  if (takesToken) return kind === 'token' ? 'wrongToken' : 'login';
  return hasNoToken ? 'noToken' : 'noKey';
}

function report(message: string): void {
  showText('problem', message);
  clearTimeout(problemTimer);
  problemTimer = setTimeout(() => showText('problem', undefined), PROBLEM_MS);
}

function welcome(given: typeof scope): void {
  [scope, refusal, link] = [given, undefined, 'live'];
  if (terminals) navigate();
}

/** For what is about the terminal or the recording on show. */
function passOn(message: ToPage): void {
  const confirm = (): void => void (message.wantsReceipt && connection.send({ type: 'taken' }));
  if (message.type === 'update' && shown instanceof Live && shown.id === message.id) {
    shown.follow(message.update, confirm);
    return;
  }
  if (message.type === 'events' && shown instanceof Player && shown.name === message.name)
    shown.add(message.events, message.isLast);
  if (message.type === 'gone' && shown instanceof Live && shown.id === message.id) shown.end();
  confirm();
}

function receive(message: ToPage): void {
  if (message.type === 'welcome') welcome(message.scope);
  else if (message.type === 'refused') refusal = refusalIn(message);
  else if (message.type === 'list') takeList(message);
  else if (message.type === 'problem') report(message.message);
  else passOn(message);
  if (message.type !== 'update') draw();
}

/** The key is kept for a reload, in this tab alone. */
function enter(key: string, kind: 'link' | 'token'): void {
  sessionStorage.setItem('key', key);
  sessionStorage.setItem('kind', kind);
  [terminals, shown, link] = [undefined, undefined, 'connecting'];
  connection.open(key);
}

/** Says whether the address had a key. It is taken out, so that it is in no history or screenshot. */
function enterByAddress(): boolean {
  const key = inAddress('key');
  if (!key) return false;
  history.replaceState(null, '', location.pathname);
  enter(key, 'link');
  return true;
}

byId('login').onsubmit = (event) => {
  event.preventDefault();
  const token = byId<HTMLInputElement>('token');
  enter(token.value.trim(), 'token');
  token.value = '';
};
addEventListener('hashchange', () => enterByAddress() || navigate());
if (!enterByAddress()) connection.open(sessionStorage.getItem('key') ?? '');
draw();
