// Lets a consumer's workers prune its records. About once an hour, one of them does so.

import { anyJson } from '../boundary/contract/built-in.js';
import type { Clock } from '../clock.js';
import { encodeForPublish } from '../index.js';
import { sha256 } from '../sha256.js';
import type { StoreAdapter } from './adapter.js';
import { Desk } from './desk.js';
import { payloads } from './payloads.js';
import { prune, type Retention, type Share, THIRTY_DAYS_MS } from './pruning.js';
import { readPulses } from './pulses.js';

const PRUNE_EVERY_MS = 3_600_000;
const LOCK_KEY = 'queue-contract/prune';

/**
 * Says whose records a worker prunes. Other services may share its store, and a job that they still
 * need would run again if it were removed.
 */
export interface PrunedConsumers {
  readonly name: string;
  /** Set for a router, which also covers the routes that it once had. */
  readonly routes?: readonly string[] | undefined;
  /** The routes that have a retention of their own. */
  readonly except?: readonly string[];
}

/**
 * The type of a store's '~pruneInTurn'. It resolves to the milliseconds to wait before the next
 * call.
 */
export type PruneInTurn = (
  retention: Retention,
  consumers: PrunedConsumers,
  isStopped: () => boolean,
) => Promise<number>;

export function pruneInTurn(adapter: StoreAdapter, clock: Clock): PruneInTurn {
  return async (retention, consumers, isStopped) => {
    // A payload serves as the lock. A key keeps its first payload until that expires, so only one
    // worker's token is stored in each hour.
    const token = clock.uuid();
    const key = JSON.stringify([LOCK_KEY, consumers]);
    // A store that is full has no room for the lock, and needs pruning most of all.
    const lock = await payloads(adapter.payloads)
      .put({ key, subject: LOCK_KEY, data: token, ttlMs: PRUNE_EVERY_MS })
      .catch(() => undefined);
    if (!lock || lock.contentHash === sha256(encodeForPublish(token, anyJson))) {
      const share = await shareOf(adapter, consumers);
      await prune(new Desk(adapter, clock), retention, share, isStopped);
    }
    return lock ? Math.min(lock.expiresAt.getTime() - clock.now(), PRUNE_EVERY_MS) : 0;
  };
}

async function shareOf(
  adapter: StoreAdapter,
  { name, routes, except = [] }: PrunedConsumers,
): Promise<Share> {
  const { storedPulses } = await readPulses(adapter.pulses);
  const own = new Set([name, ...(routes ?? [])]);
  // A name may look like a route's, but the consumer's pulses show that it is none.
  const strangers = new Set(
    storedPulses.filter(({ router }) => router !== name).map(({ consumer }) => consumer),
  );
  const wasRoute = (consumer: string) =>
    routes !== undefined && consumer.startsWith(`${name}/`) && !strangers.has(consumer);
  const has = (consumer: string) =>
    (own.has(consumer) || wasRoute(consumer)) && !except.includes(consumer);
  const others = storedPulses.filter(({ consumer }) => !has(consumer));
  return {
    has,
    othersNeedMs: Math.max(0, ...others.map(({ jobsMs }) => jobsMs ?? THIRTY_DAYS_MS)),
  };
}
