// Runs a file's tests in memory, on PostgreSQL and on Redis.
import { after, before, describe } from 'node:test';
import { Redis } from 'ioredis';
import { memoryStore } from 'queue-contract/testing';
import { letStoresAge, openRedis } from '../store/redis-setup.mjs';
import { onServer } from '../store/setup.mjs';
import { skipWithoutRedis, startRedis } from '../support/redis.mjs';
import { billing, consoleOf } from './setup.mjs';

letStoresAge();

/** A store whose clock can be set back. */
function withClock({ store, age }) {
  async function inThePast(ms, work) {
    await age(-ms);
    await work();
    await age(ms);
  }
  return { store, inThePast };
}

/**
 * `define` is given `open(options)`, which resolves to `billing(options)` on an empty store, with
 * its console's `get`. What `inThePast(ms, work)` does first is dated back by that much.
 */
export function onEachStore(define) {
  const defineOn = (openStore) =>
    define(async (options) => {
      const { store, ...rest } = await openStore();
      const system = billing({ store, ...options });
      return { ...rest, ...system, get: consoleOf(system).get };
    });

  describe('in memory', () => {
    defineOn(() => {
      let offset = 0;
      const store = memoryStore({ now: () => Date.now() + offset });
      return withClock({ store, age: (ms) => (offset += ms) });
    });
  });

  onServer((open) =>
    defineOn(async () => {
      const { store, age } = await open();
      return { store, inThePast: (ms, work) => work().then(() => age(ms)) };
    }),
  );

  describe('on Redis', { skip: skipWithoutRedis }, () => {
    let [server, client] = [];
    before(async () => {
      server = await startRedis();
      client = new Redis(server.connection);
    });
    after(() => client.quit().finally(server.stop));
    defineOn(() => withClock(openRedis(client, client)));
  });
}
