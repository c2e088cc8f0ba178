// Each record is a hash at `offload:NAME`. The time until which it is needed is its score in
// `offloads:at:HOME`. Its name is also in the sets `offloads` and `offloads:of:SUBJECT`.
import type { OffloadRecords } from '../../../store/offloads.js';
import type { RedisConnection } from './connection.js';
import { inTurns } from './read.js';
import { itemsOf, script } from './script.js';

const ADD = script(`
  local key = root .. 'offload:' .. given.name
  if redis.call('HSETNX', key, 'home', given.home) == 0 then return end
  redis.call('SADD', root .. 'offloads', given.name)
  if ARGV[3] then redis.call('HSET', key, 'data', ARGV[3]) end
  if given.subjectHash then
    redis.call('HSET', key, 'subject', given.subjectHash)
    redis.call('SADD', root .. 'offloads:of:' .. given.subjectHash, given.name)
  end
  redis.call('ZADD', root .. 'offloads:at:' .. given.home, now + given.forMs, given.name)`);

const IS_EMPTY = script("return redis.call('EXISTS', root .. 'offloads') == 0");

const READ = script(
  "return true, { redis.call('HGET', root .. 'offload:' .. given, 'data') or nil }",
);

const KEEP = script(`
  for _, name in ipairs(given.names) do
    local home = redis.call('HGET', root .. 'offload:' .. name, 'home')
    local time = home and tonumber(redis.call('ZSCORE', root .. 'offloads:at:' .. home, name))
    if time and time > 0 then
      redis.call('ZADD', root .. 'offloads:at:' .. home, math.max(time, now + given.forMs), name)
    end
  end`);

const RELEASE = script(`
  goOnWhenFull()
  local homes = {}
  for at, name in ipairs(redis.call('SMEMBERS', root .. 'offloads:of:' .. given.subjectHash)) do
    homes[at] = redis.call('HGET', root .. 'offload:' .. name, 'home')
    if not given.isDryRun then
      redis.call('HDEL', root .. 'offload:' .. name, 'subject', 'data')
      redis.call('ZADD', root .. 'offloads:at:' .. homes[at], 0, name)
      redis.call('SREM', root .. 'offloads:of:' .. given.subjectHash, name)
    end
  end
  return homes`);

const FIND_SPENT = script(`
  return redis.call('ZRANGEBYSCORE', root .. 'offloads:at:' .. given.home, '-inf', given['until'], 'LIMIT', 0, given.limit)`);

const REMOVE = script(`
  goOnWhenFull()
  for _, name in ipairs(given) do
    local home, subject = unpack(redis.call('HMGET', root .. 'offload:' .. name, 'home', 'subject'))
    if home then redis.call('ZREM', root .. 'offloads:at:' .. home, name) end
    if subject then redis.call('SREM', root .. 'offloads:of:' .. subject, name) end
    redis.call('SREM', root .. 'offloads', name)
    redis.call('UNLINK', root .. 'offload:' .. name)
  end`);

export function offloadRecords(redis: RedisConnection): OffloadRecords {
  return {
    add: ({ data, ...record }, forMs) => redis.write(ADD, { ...record, forMs }, data ? [data] : []),
    isEmpty: () => redis.run(IS_EMPTY, {}),
    readData: async (name) => (await redis.runForBytes(READ, name)).bytes[0],
    async keep(all, forMs) {
      await inTurns(all, async (names) => [await redis.write(KEEP, { names, forMs })]);
    },
    release: async (subjectHash, isDryRun) =>
      itemsOf(await redis.write<string[]>(RELEASE, { subjectHash, isDryRun })),
    findSpent: async (home, until, limit) =>
      itemsOf(await redis.run<string[]>(FIND_SPENT, { home, until, limit })),
    remove: (names) => redis.write(REMOVE, names),
  };
}
