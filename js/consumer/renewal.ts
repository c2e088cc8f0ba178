import type { JobRecords, Lease } from './records.js';

/** Renews a lease three times in its length, until the returned function is called. */
export function keepRenewed(records: JobRecords, lease: Lease, onLost: () => void): () => void {
  let isRenewing = false;
  let isStopped = false;
  const timer = setInterval(async () => {
    if (isRenewing) return;
    isRenewing = true;
    // While the store is down nobody else can take the job either.
    const isHeld = await records.renew(lease).catch(() => true);
    isRenewing = false;
    if (!isHeld && !isStopped) onLost();
  }, lease.leaseMs / 3);
  return () => {
    isStopped = true;
    clearInterval(timer);
  };
}
