/** The service worker. It only brings the page forward when a notification is pressed, and handles no request. */

interface Tab {
  focus(): Promise<unknown>;
  postMessage(address: string): void;
}

interface Press extends Event {
  notification: Notification;
  waitUntil(work: Promise<unknown>): void;
}

declare const clients: { matchAll(options: object): Promise<Tab[]> };

async function open(address: string): Promise<void> {
  const [tab] = await clients.matchAll({ type: 'window', includeUncontrolled: true });
  tab?.postMessage(address);
  await tab?.focus();
}

addEventListener('notificationclick', (event) => {
  const { notification } = event as Press;
  notification.close();
  (event as Press).waitUntil(open(notification.data));
});

export {};
