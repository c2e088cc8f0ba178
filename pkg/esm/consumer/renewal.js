/**
 * Renews a lease three times in its length, until the returned function is called. A renewal does
 * not wait for the one before, which may be stuck on a dead connection.
 */
export function keepRenewed(records, lease, onLost) {
    let isStopped = false;
    const timer = setInterval(async () => {
        // While the store is down nobody else can take the job either.
        const isHeld = await records.renew(lease).catch(() => true);
        if (!isHeld && !isStopped)
            onLost();
    }, lease.leaseMs / 3);
    return () => {
        isStopped = true;
        clearInterval(timer);
    };
}
