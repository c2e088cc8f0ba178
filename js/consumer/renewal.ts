import type { JobRecords, Lease } from './records.js';

/**
 * Renews a lease three times in its length, until the returned function is called. A renewal does
 * not wait for the one before, which may be stuck on a dead connection.
 */
export function keepRenewed(records: JobRecords, lease: Lease, onLost: () => void): () => void {
  let isStopped = false;
  const timer = setInterval(async () => {
    // While the store is down nobody else can take the job either.
    const isHeld = await records.renew(lease).catch(() => true);
    if (!isHeld && !isStopped) onLost();
  }, lease.leaseMs / 3);
  return () => {
    isStopped = true;
    clearInterval(timer);
  };
}
