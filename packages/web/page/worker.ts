/** The service worker, without which a phone shows no notification. It handles no request. */

import type { NotificationChanges } from './notifications.js';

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

async function apply({ show, close }: NotificationChanges, tab: string): Promise<void> {
  for (const shown of await registration.getNotifications()) if (close.includes(shown.tag)) shown.close();
  for (const { title, body, tag, address } of show)
    await registration.showNotification(title, { body, tag, data: { address, tab } });
}

// Chromium forgets a notification that is on its way to the screen while the list is read, and it can then never be
// closed. So whoever reads or changes the list holds this lock.
addEventListener('message', (event) => {
  const applied = navigator.locks.request('notifications', () => apply(event.data, Object(event.source).id));
  (event as unknown as WorkerEvent).waitUntil(applied);
});

addEventListener('notificationclick', (event) => {
  const { notification } = event as WorkerEvent & { notification: Notification };
  notification.close();
  (event as WorkerEvent).waitUntil(openInItsTab(notification.data));
});
