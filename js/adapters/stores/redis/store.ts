import { optionalObject, refuseUnknown, wholeNumber } from '../../../options.js';
import { createStore, type Store } from '../../../store/store.js';
import { claim, hasEnded, renew } from './claims.js';
import type { IoRedis, NodeRedis } from './clients.js';
import { Connection } from './connection.js';
import { deadLetterRecords } from './dead-letters.js';
import { warnOfLosses } from './durability.js';
import { erase } from './erase.js';
import { history, subjectHistory } from './history.js';
import { payloadRecords } from './payloads.js';
import { prune } from './prune.js';
import { script } from './script.js';
import { deadLetter, note, settle } from './settlements.js';
import { outcomes, status } from './status.js';
import { beginStep, cancelStep, finishStep } from './steps.js';

export interface RedisStoreOptions {
  /** Every key starts with `{prefix}:`, after any `keyPrefix` of the client. Default `queue-contract`. */
  readonly prefix?: string | undefined;
  /**
   * How long Redis may take to answer a call, which has no effect if it arrives later. A connection
   * that then answers no PING in as long is replaced. Default 10 s.
   */
  readonly timeoutMs?: number | undefined;
}

/**
 * Keeps job records in Redis. It has no `ctx.transaction` and no outbox. The client may be shared, as
 * with BullMQ, and stays the caller's to connect and to close.
 */
export function redisStore(client: IoRedis | NodeRedis, options: RedisStoreOptions = {}): Store {
  return storeOnRedis(client, options, { keyPrefix: '', warnsAtStart: true });
}

/** It fails on a replica and on a Redis that is full, and leaves nothing. */
const PROBE = script([], "redis.call('SET', KEYS[2], '') redis.call('DEL', KEYS[2])");

/** The command has its own `keyPrefix`, which not every client takes, and warns only in `migrate`. */
export function storeOnRedis(
  client: IoRedis | NodeRedis,
  options: RedisStoreOptions,
  { keyPrefix, warnsAtStart }: { keyPrefix: string; warnsAtStart: boolean },
): Store {
  optionalObject(options, "redisStore's options", "{ prefix: 'billing' }");
  const { prefix = 'queue-contract', timeoutMs = 10_000, ...rest } = options;
  refuseUnknown(rest, 'redisStore');
  if (typeof prefix !== 'string' || !/^[\w.:-]{1,100}$/.test(prefix)) {
    throw new TypeError(
      'prefix must be 1 to 100 letters, digits, _, ., : and -. The store puts the braces of a hash tag around it.',
    );
  }
  wholeNumber(timeoutMs, 'timeoutMs', 1);
  const redis = new Connection(client, { root: `${keyPrefix}{${prefix}}:`, timeoutMs });

  let checked: Promise<void> | undefined;
  // If Redis cannot be asked now, the next claim asks again.
  const checkOnce = () =>
    (checked ??= warnOfLosses(redis).catch(() => {
      checked = undefined;
    }));
  if (warnsAtStart) redis.whenReady(checkOnce);

  return createStore({
    jobs: {
      probe: () => redis.run(PROBE, {}),
      claim(command) {
        void checkOnce();
        return claim(redis, command);
      },
      renew: renew.bind(null, redis),
      complete: (command) => settle(redis, command),
      retry: (command) => settle(redis, command),
      defer: (command) => settle(redis, command),
      deadLetter: deadLetter.bind(null, redis),
      note: note.bind(null, redis),
      hasEnded: hasEnded.bind(null, redis),
      beginStep: beginStep.bind(null, redis),
      finishStep: finishStep.bind(null, redis),
      cancelStep: cancelStep.bind(null, redis),
    },
    deadLetters: deadLetterRecords(redis),
    payloads: payloadRecords(redis),
    async migrate() {
      await redis.run(PROBE, {});
      await checkOnce();
      return [];
    },
    history: history.bind(null, redis),
    subjectHistory: subjectHistory.bind(null, redis),
    status: status.bind(null, redis),
    outcomes: outcomes.bind(null, redis),
    erase: erase.bind(null, redis),
    prune: prune.bind(null, redis),
  });
}
