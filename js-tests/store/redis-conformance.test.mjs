// The Redis store under the conformance suite, with each client: alone in RESP2, and on a cluster in
// RESP3, which is their default.
import { after, before, describe, test } from 'node:test';
import { conformanceTests } from 'queue-contract/store';
import { skipWithoutRedis, startRedis, startRedisCluster } from '../support/redis.mjs';
import { CLIENTS, closeClient } from '../support/redis-clients.mjs';
import { letStoresAge, newPrefix, openRedis } from './redis-setup.mjs';

letStoresAge();

/** It may touch only its own keys, and cannot search for any: SCAN, KEYS and CONFIG are forbidden. */
const LOGIN = { username: 'service', password: 'secret' };
const RULES = ['~{test-*}:*', '~app:{test-*}:*', '+@all', '-@dangerous', '-scan', '+info'];
const addUser = (admin) =>
  admin.acl('SETUSER', LOGIN.username, 'on', `>${LOGIN.password}`, ...RULES);
/** So that no store warns. */
const SETTINGS = { appendonly: 'yes', appendfsync: 'no' };

function conformance(name, options, { port, adminFor }) {
  const { keyPrefix, protocol, RESP } = options;
  const details = [(protocol ?? RESP) && `RESP${protocol ?? RESP}`, keyPrefix && 'keyPrefix'];
  describe([name, ...details.filter(Boolean)].join(', '), () => {
    let client;
    before(async () => {
      client = await CLIENTS[name](port(), options);
    });
    after(() => closeClient(client));
    async function open() {
      const prefix = newPrefix();
      return openRedis(client, await adminFor(prefix), { keyPrefix, prefix });
    }
    for (const { name, run } of conformanceTests(open)) test(name, run);
  });
}

describe('on Redis', { skip: skipWithoutRedis }, () => {
  let server;
  let admin;
  before(async () => {
    server = await startRedis(SETTINGS);
    admin = await CLIENTS.ioredis(server.port);
    await addUser(admin);
  });
  after(() => {
    closeClient(admin);
    return server.stop();
  });
  const place = { port: () => server.port, adminFor: () => admin };
  const asForBullmq = { maxRetriesPerRequest: null, keyPrefix: 'app:' };
  conformance('ioredis', { ...LOGIN, ...asForBullmq, protocol: 2 }, place);
  conformance('node-redis', { ...LOGIN, keyPrefix: 'app:', RESP: 2 }, place);
});

describe('on a cluster of three', { skip: skipWithoutRedis }, () => {
  let cluster;
  before(async () => {
    cluster = await startRedisCluster(SETTINGS);
    await Promise.all(cluster.admins.map(addUser));
  });
  after(() => cluster.stop());
  const place = {
    port: () => cluster.nodes[0].port,
    adminFor: async (prefix) =>
      cluster.admins[cluster.nodes.indexOf(await cluster.ownerOf(prefix))],
  };
  conformance('ioredis cluster', { redisOptions: LOGIN, enableAutoPipelining: true }, place);
  conformance('node-redis cluster', { defaults: LOGIN }, place);
});
