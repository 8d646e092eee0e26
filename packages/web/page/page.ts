/**
 * The page: a list beside the main area, which shows a terminal, a recording or one of the owner's parts. The address says which.
 * The server's messages change server-view.ts, and then all is drawn anew from that.
 */
import './page.css';
import type { ToPage, Welcome } from '../src/protocol.js';
import { addressOf, inAddress, isSameName, replaceAddress } from './address.js';
import { ApprovalCards } from './approvals.js';
import { byId, show, showText, toast } from './dom.js';
import { drawHeader } from './header.js';
import { HistoryView } from './history.js';
import { Keys } from './keys.js';
import { drawNotice, type NoticeName } from './notices.js';
import { Notifications } from './notifications.js';
import { Player } from './player.js';
import { hasEnded, needsOf, type Row, titleOf } from './rows.js';
import { ServerSocket } from './server-socket.js';
import { ServerView } from './server-view.js';
import { Sidebar } from './sidebar.js';
import { SignInsView } from './sign-ins.js';
import { LiveTerminal } from './terminal/live-terminal.js';
import { ScreenView } from './terminal/screen.js';

const keys = new Keys();
const socket = new ServerSocket({ hello: () => keys.hello(), onMessage: receive, onLost });
const screen = new ScreenView();
const sidebar = new Sidebar(draw, () => socket.send({ type: 'more-recordings' }));
const notifications = new Notifications();
const approvalCards = new ApprovalCards(byId('approval-list'), socket);
const historyView = new HistoryView(socket);
const signInsView = new SignInsView(socket);
/** The list and the main area then take turns. */
const isNarrow = matchMedia('(max-width: 720px), (max-height: 480px) and (pointer: coarse)');

let server = new ServerView();
let shown: LiveTerminal | Player | undefined;

function ownersPart(): 'approvals' | 'history' | 'sign-ins' | undefined {
  return (['approvals', 'history', 'sign-ins'] as const).find((name) => inAddress(name) !== undefined);
}

function noticeNow(): NoticeName | undefined {
  const { refusal, hasList, connection, welcome } = server;
  if (refusal) return refusal.notice;
  if (!hasList) return connection === 'lost' ? 'unreachable' : 'connecting';
  if (inAddress('sign-in') !== undefined && welcome?.takesToken) return 'login';
  if (shown) return shown instanceof Player && shown.failure ? 'noRecording' : undefined;
  return noticeWhenNothingIsShown();
}

function noticeWhenNothingIsShown(): NoticeName | undefined {
  const { welcome, isStale, rows } = server;
  if (ownersPart()) return welcome?.isOwner ? undefined : 'notOwner';
  if (!inAddress('terminal') && rows.all.length > 0) return 'choose';
  if (isStale) return 'unknown';
  if (inAddress('terminal')) return 'missing';
  return welcome?.isServers ? 'emptyServer' : 'empty';
}

function drawApprovals(): void {
  const { approvals, approvalCount, connection } = server;
  const none = connection === 'live' ? 'Nothing waits for an approval.' : 'It is not known what waits.';
  const more = approvalCount - approvals.length;
  approvalCards.draw(approvals, server.unusedApprovals);
  showText(
    'approvals-note',
    approvalCount === 0 ? none : (more > 0 && `${more} more come after these.`) || undefined,
  );
}

function drawMain(notice: NoticeName | undefined): void {
  const { refusal } = server;
  const part = notice ? undefined : ownersPart();
  const cause = refusal?.cause ?? (shown instanceof Player ? shown.failure : undefined);
  show({
    notice,
    'terminal-view': shown && !notice,
    approvals: part === 'approvals',
    history: part === 'history',
    'sign-ins': part === 'sign-ins',
  });
  if (part === 'approvals') drawApprovals();
  if (notice) drawNotice(notice, { cause, asksForToken: refusal?.takesToken ?? notice === 'login' });
  else shown?.render();
}

function draw(): void {
  const { rows, welcome, hasList, isStale, recordings, approvals, approvalCount } = server;
  if (!sidebar.isInUse) rows.sort();
  const notice = noticeNow();
  const needs = needsOf(rows.all, approvals);
  const hasSidebar = hasList && welcome?.scope === 'all';
  const isChosen = Boolean(shown ?? ownersPart() ?? inAddress('terminal'));
  document.body.dataset.view = notice === 'choose' ? 'list' : (isChosen && 'chosen') || 'notice';
  document.body.classList.toggle('has-list', hasSidebar);
  show({ sidebar: hasSidebar, 'notice-back': isChosen, 'sign-ins-link': welcome?.hasSignIns });
  drawHeader(server, needs, socket.heardAt);
  notifications.drawButton(hasList);
  if (hasList && !isStale) notifications.follow(needs);
  sidebar.draw({
    rows: rows.all,
    isStale,
    recordings,
    approvalCount: welcome?.isOwner ? approvalCount : undefined,
  });
  drawMain(notice);
}

/** A link opens its own terminal, whatever the address says. */
function wantedRow(): Row | undefined {
  const { welcome, rows } = server;
  const name = inAddress('terminal');
  if (welcome?.scope !== 'one') return name ? rows.named(name) : undefined;
  const own = typeof welcome.linked === 'object' ? rows.withInstance(welcome.linked.instance) : undefined;
  if (!own || inAddress('sign-in') !== undefined) return own;
  if (location.hash && !isSameName(name ?? '', own.sessionId))
    toast(`This link opens only the terminal ${titleOf(own)}`);
  replaceAddress(addressOf('terminal', own.sessionId));
  return own;
}

/** Shows what the address names. */
function navigate(): void {
  const row = wantedRow();
  const recording = inAddress('recording');
  if (!(shown instanceof LiveTerminal && shown.instance === row?.instance) && server.hasList) {
    shown?.stop();
    socket.send({ type: 'watch' });
    shown = undefined;
    if (row) shown = new LiveTerminal(row, { server, screen, socket, draw, navigate });
    else if (recording) shown = new Player(recording, screen, socket);
  }
  if (ownersPart() === 'history' && server.welcome?.isOwner) void historyView.load();
  if (ownersPart() === 'sign-ins' && server.welcome?.isOwner) void signInsView.load();
  draw();
}

function takeList(message: ToPage & { type: 'list' }): void {
  const isFirst = !server.hasList;
  server.noteList(message);
  if (isFirst) server.rows.sort();
  const first = server.rows.all.find((row) => !hasEnded(row));
  if (first && !location.hash && !isNarrow.matches) replaceAddress(addressOf('terminal', first.sessionId));
  const isWanted = !shown && (inAddress('terminal') !== undefined || server.welcome?.scope === 'one');
  if (isFirst || isWanted || (shown instanceof LiveTerminal && shown.mayShowSuccessor)) navigate();
}

function welcome(message: Welcome): void {
  const { opened, problem } = keys.noteWelcome(message);
  server.noteWelcome(message);
  if (problem) toast(problem);
  if (opened) replaceAddress(addressOf('terminal', opened));
  if (shown instanceof Player && !shown.isWhole) navigate();
}

/** A link ends with its terminal, and a page that has shown that end has nothing to take back. */
function refuse(message: ToPage & { type: 'refused' }): void {
  const notice = keys.noteRefusal(message);
  if (notice === 'deadLink' && shown instanceof LiveTerminal && shown.isOver)
    server.connection = 'connecting';
  else {
    reset();
    server.refusal = { notice, takesToken: message.takesToken };
    if (notice === 'noToken') socket.openLater();
  }
}

function receive(message: ToPage): void {
  const confirm = (): void => void (message.wantsReceipt && socket.send({ type: 'taken' }));
  if (message.type === 'update' && shown instanceof LiveTerminal && shown.instance === message.instance) {
    shown.follow(message.update, confirm);
    return;
  }
  confirm();
  if (message.type === 'welcome') welcome(message);
  else if (message.type === 'refused') refuse(message);
  else if (message.type === 'unchecked' && !server.hasList)
    server.refusal = { notice: 'unchecked', cause: message.why };
  else if (message.type === 'list') takeList(message);
  else if (message.type === 'approvals') server.noteApprovals(message);
  else if (message.type === 'problem') toast(message.message);
  else shown?.receive(message);
  if (noticeNow()?.startsWith('empty') && server.approvalCount > 0) replaceAddress('#approvals');
  draw();
}

function onLost(): void {
  server.noteLost();
  if (shown instanceof LiveTerminal) shown.noteWatchEnded(socket.heardAt);
  draw();
}

function reset(): void {
  shown?.stop();
  [shown, server] = [undefined, new ServerView()];
}

function connect(): void {
  reset();
  socket.open();
  draw();
}

byId('login').onsubmit = (event) => {
  event.preventDefault();
  const token = byId<HTMLInputElement>('token');
  keys.offerToken(token.value);
  token.value = '';
  if (inAddress('sign-in') !== undefined) replaceAddress('');
  connect();
};
addEventListener('hashchange', () => {
  showText('toast', undefined);
  if (keys.takeFromAddress()) connect();
  else navigate();
});
// The address stays the same when a name has passed to another terminal.
byId('terminals').onclick = ({ target }) =>
  void ((target as Element).closest('[aria-current]') && navigate());
// Safari lays its keyboard over the page, where other browsers make the page shorter.
visualViewport?.addEventListener('resize', () => {
  if (visualViewport?.scale === 1) document.body.style.height = `${visualViewport.height}px`;
});
keys.takeFromAddress();
connect();
