import { isSameName } from './address.js';
import { byId, toast } from './dom.js';
import type { Need } from './rows.js';

const MAX_TEXT = 200;
const isPossible = 'Notification' in window && 'serviceWorker' in navigator;

/** What the page asks of its service worker. */
export interface NotificationChanges {
  show: { title: string; body: string; tag: string; address: string }[];
  /** Their tags. */
  close: string[];
}

/** The browser's notifications, for what begins to need the person while they look elsewhere. */
export class Notifications {
  private readonly button = byId('notify');
  /** The text of each need that the person knows of. Absent before the first list, which they see for themselves. */
  private known: Map<string, string> | undefined;
  private worker: Promise<ServiceWorkerRegistration> | undefined;

  constructor() {
    this.button.onclick = () => this.toggle();
    if (isPossible)
      navigator.serviceWorker.onmessage = ({ data }) => {
        location.hash = String(data);
      };
  }

  drawButton(isSignedIn: boolean): void {
    this.button.hidden = !isPossible || !isSignedIn;
    this.button.setAttribute('aria-pressed', String(this.isOn));
    this.button.textContent = this.isOn ? 'Notifying' : 'Notify me';
  }

  follow(needs: Need[]): void {
    const { known } = this;
    this.known = new Map(needs.map(({ key, text }) => [key, text]));
    if (!known || !this.isOn) return;
    const isInSight = ({ address }: Need): boolean =>
      document.hasFocus() && isSameName(address, location.hash);
    const fresh = needs.filter((need) => known.get(need.key) !== need.text && !isInSight(need));
    const over = [...known.keys()].filter((key) => !this.known?.has(key));
    if (fresh.length + over.length > 0)
      this.update(fresh, over).catch(({ message }) => toast(`A notification could not be shown: ${message}`));
  }

  private get isOn(): boolean {
    return isPossible && Notification.permission === 'granted' && !localStorage.getItem('muted');
  }

  private async toggle(): Promise<void> {
    if (this.isOn) localStorage.setItem('muted', 'true');
    else if ((await Notification.requestPermission()) === 'granted') localStorage.removeItem('muted');
    else
      toast(
        "The browser does not allow this page's notifications. Its settings for this site can change that",
      );
    this.drawButton(true);
  }

  private async update(fresh: Need[], over: string[]): Promise<void> {
    this.worker ??= navigator.serviceWorker.register('worker.js').then(() => navigator.serviceWorker.ready);
    const changes: NotificationChanges = {
      show: fresh.map(({ key, title, text, address }) => ({
        title,
        body: text.slice(0, MAX_TEXT),
        tag: key,
        address,
      })),
      close: over,
    };
    (await this.worker).active?.postMessage(changes);
  }
}
