// Lets workers prune their store. About once an hour, one of all the workers does so.

import { anyJson } from '../boundary/contract/built-in.js';
import type { Clock } from '../clock.js';
import { encodeForPublish } from '../index.js';
import type { StoreAdapter } from './adapter.js';
import { Desk } from './desk.js';
import { sha256 } from './keys.js';
import { payloads } from './payloads.js';
import { prune, type Retention } from './pruning.js';

const PRUNE_EVERY_MS = 3_600_000;
const LOCK_KEY = 'queue-contract/prune';

/**
 * The type of a store's '~pruneInTurn'. It resolves to the milliseconds to wait before the next
 * call.
 */
export type PruneInTurn = (retention: Retention, isStopped: () => boolean) => Promise<number>;

export function pruneInTurn(adapter: StoreAdapter, clock: Clock): PruneInTurn {
  return async (retention, isStopped) => {
    // A payload serves as the lock. A key keeps its first payload until that expires, so only one
    // worker's token is stored in each hour.
    const token = clock.uuid();
    const turn = { key: LOCK_KEY, subject: LOCK_KEY, data: token, ttlMs: PRUNE_EVERY_MS };
    // A store that is full has no room for the lock, and needs pruning most of all.
    const lock = await payloads(adapter.payloads)
      .put(turn)
      .catch(() => undefined);
    if (!lock || lock.contentHash === sha256(encodeForPublish(token, anyJson))) {
      await prune(new Desk(adapter, clock), retention, isStopped);
    }
    return lock ? Math.min(lock.expiresAt.getTime() - clock.now(), PRUNE_EVERY_MS) : 0;
  };
}
