// Stores on a real Redis, whose clock a test can move on.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { redisStore } from 'queue-contract/redis';
import { RedisConnection } from '../../pkg/esm/internals.js';
import { contentsOf } from '../support/redis-clients.mjs';

const READS_THE_CLOCK = 'KEYS[1], clock,';
const agedScripts = new Map();

function aged({ text: original }) {
  assert.ok(original.includes(READS_THE_CLOCK));
  const text = original.replace(
    READS_THE_CLOCK,
    "KEYS[1], clock + (redis.call('GET', KEYS[1] .. 'aged') or 0),",
  );
  return { text, sha: createHash('sha1').update(text).digest('hex') };
}

/** Redis's clock cannot be set, so from now on every script adds the key `aged` to it. */
export function letStoresAge() {
  for (const name of ['runForBytes', 'write']) {
    const original = RedisConnection.prototype[name];
    RedisConnection.prototype[name] = function (script, ...rest) {
      if (!agedScripts.has(script)) agedScripts.set(script, aged(script));
      return original.call(this, agedScripts.get(script), ...rest);
    };
  }
}

/** Counters, names of consumers, and answers that Redis drops by itself after a few seconds. */
const NO_RECORD = /\}:(aged|consumers|letters:last-(id|time)|receipt:.*)$/;

let stores = 0;
export const newPrefix = () => `test-${++stores}`;

/** `admin` is an ioredis on the server that holds `prefix`. */
export function openRedis(
  client,
  admin,
  { keyPrefix = '', prefix = newPrefix(), ...options } = {},
) {
  const root = `${keyPrefix}{${prefix}}:`;
  return {
    root,
    store: redisStore(client, { prefix, ...options }),
    age: (ms) => admin.incrby(`${root}aged`, Math.ceil(ms)),
    dump: async () =>
      [...(await contentsOf(admin, `${root}*`))].flatMap(([key, text]) =>
        NO_RECORD.test(key) ? [] : text,
      ),
  };
}
