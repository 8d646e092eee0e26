/**
 * Replicas share their terminals through Redis. It holds one expiring key for each terminal, which names its
 * replica, and passes encrypted messages between them. Nothing typed or printed is stored there.
 */
export { ReplicaHost } from './replica-host.js';
export type { SharedRecords } from './shared-records.js';
