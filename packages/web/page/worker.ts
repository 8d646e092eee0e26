/** The service worker, without which a phone shows no notification. It handles no request. */

interface Tab {
  id: string;
  focus(): Promise<unknown>;
  postMessage(address: string): void;
}

interface WorkerEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}

declare const clients: { get(id: string): Promise<Tab | undefined> };
declare const registration: ServiceWorkerRegistration;

/** Another tab may have a link that opens only its own terminal. */
async function openInItsTab({ tab: id, address }: { tab: string; address: string }): Promise<void> {
  const tab = await clients.get(id);
  tab?.postMessage(address);
  await tab?.focus();
}

addEventListener('message', (event) => {
  const { title, body, tag, address } = event.data;
  const data = { address, tab: Object(event.source).id };
  (event as unknown as WorkerEvent).waitUntil(registration.showNotification(title, { body, tag, data }));
});

addEventListener('notificationclick', (event) => {
  const { notification } = event as WorkerEvent & { notification: Notification };
  notification.close();
  (event as WorkerEvent).waitUntil(openInItsTab(notification.data));
});

export {};
