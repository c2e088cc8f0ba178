// Prunes a store from its workers: about once an hour between all of them.

import { anyJson } from '../boundary/contract/built-in.js';
import type { Clock } from '../clock.js';
import { encodeForPublish } from '../index.js';
import type { StoreAdapter } from './adapter.js';
import { Desk } from './desk.js';
import { sha256 } from './keys.js';
import { payloads } from './payloads.js';
import { prune, type Retention } from './pruning.js';

const EVERY_MS = 3_600_000;
const TURN = 'queue-contract/prune';

/** What a store has as '~pruneInTurn'. It resolves to the wait before it is worth calling again. */
export type PruneInTurn = (retention: Retention, isStopped: () => boolean) => Promise<number>;

export function pruneInTurn(adapter: StoreAdapter, clock: Clock): PruneInTurn {
  return async (retention, isStopped) => {
    // A key keeps its first payload until that expires, so one worker's token stands for each hour.
    const token = clock.uuid();
    const turn = { key: TURN, subject: TURN, data: token, ttlMs: EVERY_MS };
    const { contentHash, expiresAt } = await payloads(adapter.payloads).put(turn);
    if (contentHash === sha256(encodeForPublish(token, anyJson))) {
      await prune(new Desk(adapter, clock), retention, isStopped);
    }
    return Math.min(expiresAt.getTime() - clock.now(), EVERY_MS);
  };
}
