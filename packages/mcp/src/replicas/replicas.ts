/**
 * Replicas share their terminals through Redis. It holds one expiring key for each terminal, which names its
 * replica, and passes sealed messages between them. Nothing typed or printed is stored there.
 */
import type { Local, RoutingHost } from '@shuck/core/internal';
import type { Log } from '../log.js';
import { Bus } from './bus.js';
import { cipherOf } from './cipher.js';
import { ReplicaHost } from './replica-host.js';

export interface Replicas {
  route(local: Local): RoutingHost;
  join(): Promise<void>;
  cancelElsewhere(key: string): void;
}

export function replicasOn(url: string, token: string, log: Log, onCancel: (key: string) => void): Replicas {
  const bus = new Bus(url, cipherOf(token), log);
  let host: ReplicaHost | undefined;
  return {
    route(local) {
      host = new ReplicaHost(local, bus);
      return host;
    },
    join: async () => host?.join(onCancel),
    cancelElsewhere: (key) => host?.cancelElsewhere(key),
  };
}
