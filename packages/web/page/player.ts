import type { ToPage } from '../src/protocol.js';
import { byId, element, show, showText } from './dom.js';
import type { ServerSocket } from './server-socket.js';
import { labelOf } from './sidebar.js';
import { showPanel } from './terminal/panels.js';
import type { ScreenView } from './terminal/screen.js';

/** A longer pause is played as this long. */
const LONGEST_PAUSE_SECS = 2;
const FRAME_MS = 40;
const MAX_TYPED_LINES = 1000;
/** xterm.js throws once too much waits to be parsed, so a long jump is made in steps. */
const STEP_LENGTH = 256 * 1024;

const clockOf = (secs: number): string =>
  `${Math.floor(secs / 60)}:${String(Math.floor(secs % 60)).padStart(2, '0')}`;
const spelt = (keys: string): string =>
  keys
    .replace(/\r\n?|\n/g, '⏎')
    .replace(/[\x00-\x1f\x7f]/g, (key) => `^${String.fromCharCode(key.charCodeAt(0) ^ 64)}`);

/** Replays one recording. */
export class Player {
  /** Why it cannot be played. */
  failure: string | undefined;
  /** All of it has come. */
  isWhole = false;
  private readonly events: { at: number; secs: number; code: string; data: string }[] = [];
  private readonly position = byId<HTMLInputElement>('position');
  private recordedSecs = 0;
  private actor = 'agent';
  private openLine: HTMLElement | undefined;
  private shown = 0;
  private time = 0;
  private isWriting = false;
  private isStopped = false;
  private timer: ReturnType<typeof setInterval> | undefined;

  constructor(
    private readonly name: string,
    private readonly screen: ScreenView,
    socket: ServerSocket,
  ) {
    byId('typed').replaceChildren();
    byId('play').onclick = () => (this.timer ? this.pause() : this.play());
    this.position.oninput = () => this.goTo(Number(this.position.value));
    screen.begin();
    showPanel('screen');
    this.goTo(0);
    if (!socket.send({ type: 'replay', name })) this.failure = 'The server cannot be reached';
  }

  receive(message: ToPage): void {
    if (message.type !== 'events' || message.name !== this.name) return;
    const { events, isLast, failure } = message;
    [this.failure, this.isWhole] = [failure, isLast];
    for (const [secs, code, data] of events) {
      this.events.push({
        at: this.length + Math.min(Math.max(secs - this.recordedSecs, 0), LONGEST_PAUSE_SECS),
        secs,
        code,
        data,
      });
      this.recordedSecs = secs;
      if (code === 'm' || code === 'i') this.note(secs, code, data);
    }
    if (isLast && !failure) this.play();
  }

  render(): void {
    showText('title', labelOf(this.name));
    showText('subtitle', this.name);
    show({
      state: false,
      close: false,
      request: false,
      ended: false,
      tabs: false,
      controls: false,
      player: true,
    });
    this.screen.open();
  }

  stop(): void {
    this.isStopped = true;
    this.pause();
  }

  private get length(): number {
    return this.events.at(-1)?.at ?? 0;
  }

  private note(secs: number, code: string, data: string): void {
    const list = byId('typed');
    const isActor = code === 'm' && (data === 'agent' || data === 'person');
    if (isActor) this.actor = data;
    if (code === 'm') this.openLine = undefined;
    if (isActor || list.children.length >= MAX_TYPED_LINES) return;
    const line =
      this.openLine ??
      list.appendChild(element('li', '', `${clockOf(secs)}  ${(code === 'i' ? this.actor : '').padEnd(8)}`));
    line.append(code === 'i' ? spelt(data.slice(0, 1000)) : data);
    this.openLine = code === 'i' && !/[\r\n]$/.test(data) ? line : undefined;
  }

  private play(): void {
    if (this.time >= this.length) this.goTo(0);
    byId('play').textContent = 'Pause';
    this.timer ??= setInterval(() => {
      this.goTo(Math.min(this.time + FRAME_MS / 1000, this.length));
      if (this.time >= this.length) this.pause();
    }, FRAME_MS);
  }

  private pause(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    byId('play').textContent = 'Play';
  }

  private goTo(time: number): void {
    if (time < this.time) {
      this.screen.clear();
      this.shown = 0;
    }
    this.time = time;
    Object.assign(this.position, { max: this.length + 0.05, value: time });
    this.catchUp();
    // The clock tells the time of the recording, as the list of what was typed does.
    const { at = 0, secs = 0 } = this.events[this.shown - 1] ?? {};
    byId('time').textContent = `${clockOf(secs + time - at)} / ${clockOf(this.recordedSecs)}`;
  }

  private catchUp(): void {
    if (this.isWriting || this.isStopped) return;
    let length = 0;
    for (
      let event = this.events[this.shown];
      event && event.at <= this.time && length < STEP_LENGTH;
      event = this.events[++this.shown]
    ) {
      const [cols = 80, rows = 24] = event.code === 'r' ? event.data.split('x').map(Number) : [];
      if (event.code === 'r') this.screen.resize({ rows, cols });
      if (event.code === 'o') this.screen.write(event.data);
      length += event.data.length;
    }
    if (length < STEP_LENGTH) return;
    this.isWriting = true;
    this.screen.write('', () => {
      this.isWriting = false;
      this.catchUp();
    });
  }
}
