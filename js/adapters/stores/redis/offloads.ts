// Each record is a hash at `offload:NAME`. The time until which it is needed is its score in
// `offloads:at:HOME`. Its name is also in the sets `offloads` and `offloads:of:SUBJECT`.
import type { OffloadRecord, OffloadRecords } from '../../../store/offloads.js';
import type { RedisConnection } from './connection.js';
import { inTurns } from './read.js';
import { itemsOf, script } from './script.js';

const ADD = script(`
  local key = root .. 'offload:' .. given.name
  if redis.call('HSETNX', key, 'home', given.home) == 0 then return end
  redis.call('SADD', root .. 'offloads', given.name)
  if ARGV[3] then redis.call('HSET', key, 'data', ARGV[3]) end
  redis.call('HSET', key, 'subjects', table.concat(given.subjectHashes, ' '))
  for _, subject in ipairs(given.subjectHashes) do
    redis.call('SADD', root .. 'offloads:of:' .. subject, given.name)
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

const DISOWN = `
  local function disown(name)
    for subject in (redis.call('HGET', root .. 'offload:' .. name, 'subjects') or ''):gmatch('%x+') do
      redis.call('SREM', root .. 'offloads:of:' .. subject, name)
    end
    redis.call('HDEL', root .. 'offload:' .. name, 'subjects', 'data')
  end`;

const RELEASE = script(`${DISOWN}
  goOnWhenFull()
  local records = {}
  for at, name in ipairs(redis.call('SMEMBERS', root .. 'offloads:of:' .. given.subjectHash)) do
    records[at] = { name = name, home = redis.call('HGET', root .. 'offload:' .. name, 'home') }
    if not given.isDryRun then
      disown(name)
      redis.call('ZADD', root .. 'offloads:at:' .. records[at].home, 0, name)
    end
  end
  return records`);

const FIND_SPENT = script(`
  return redis.call('ZRANGEBYSCORE', root .. 'offloads:at:' .. given.home, '-inf', given['until'], 'LIMIT', 0, given.limit)`);

const REMOVE = script(`${DISOWN}
  goOnWhenFull()
  for _, name in ipairs(given) do
    local home = redis.call('HGET', root .. 'offload:' .. name, 'home')
    if home then redis.call('ZREM', root .. 'offloads:at:' .. home, name) end
    disown(name)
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
      itemsOf(await redis.write<OffloadRecord[]>(RELEASE, { subjectHash, isDryRun })),
    findSpent: async (home, until, limit) =>
      itemsOf(await redis.run<string[]>(FIND_SPENT, { home, until, limit })),
    remove: (names) => redis.write(REMOVE, names),
  };
}
