// Two scripts that read: one fetches the records for many commands, and one runs any read commands.
import type { Found, Wanted } from '../../../store/adapter.js';
import type { RedisConnection } from './connection.js';
import { toJob, toLetter, toStep } from './records.js';
import { itemsOf, script } from './script.js';

const READ = script(`
  local function addLetter(letters, id)
    local key = root .. 'letter:' .. id
    letters[#letters + 1] = asText(redis.call('HGET', key, 'record'), function(letter)
      letter.resend = redis.call('HGET', key, 'resend') or nil
    end) or nil
  end

  -- Time filters search by id, so a letter must never be older than the previous one, even if the
  -- clock goes back.
  local function newLetter()
    goOnWhenFull()
    local createdAt = math.max(now, redis.call('GET', root .. 'letters:last-time') or 0)
    redis.call('SET', root .. 'letters:last-time', createdAt)
    return { id = tostring(redis.call('INCR', root .. 'letters:last-id')), createdAt = createdAt }
  end

  local all = { now = now, found = {} }
  for n, wanted in ipairs(given) do
    local found = { letters = {} }
    found.job = wanted.key and asText(redis.call('GET', root .. 'job:' .. wanted.key), function(job)
      job.createdAt = tonumber(redis.call('ZSCORE', root .. 'jobs:by-age', wanted.key))
    end) or nil
    if wanted.key and wanted.steps then
      found.steps = redis.call('HGETALL', root .. 'steps:' .. wanted.key)
      for i = 2, #found.steps, 2 do found.steps[i] = asText(found.steps[i]) end
    end
    if wanted.letterId then addLetter(found.letters, wanted.letterId) end
    for _, hash in ipairs(wanted.lettersAt and wanted.lettersAt.hashes or {}) do
      for _, id in ipairs(redis.call('HVALS', root .. 'letters:hashed:' .. hash)) do addLetter(found.letters, id) end
    end
    for _, hash in ipairs(wanted.tombstones or {}) do
      local at = tonumber(redis.call('ZSCORE', root .. 'tombstones', hash))
      found.erasedAt = at and math.max(at, found.erasedAt or 0) or found.erasedAt
    end
    found.newLetter = wanted.newLetter and newLetter() or nil
    if wanted.startedAt and found.job and all.startedAt == nil then
      -- Redis counts its uptime in whole seconds, so this is the latest time at which it may have
      -- started.
      local info = redis.pcall('INFO', 'server')
      local seconds = type(info) == 'string' and info:match('uptime_in_seconds:(%d+)')
      all.startedAt = seconds and (time[1] - seconds + 1) * 1000 or false
    end
    all.found[n] = found
  end
  return all`);

interface Texts extends Pick<Found, 'erasedAt' | 'newLetter'> {
  job?: string;
  steps?: string[];
  letters: string[];
}

export async function read(redis: RedisConnection, wanted: readonly Wanted[]): Promise<Found[]> {
  type Answer = { now: number; startedAt?: number | false; found: Texts[] };
  const { now, startedAt, found } = await redis.run<Answer>(READ, wanted);
  return wanted.map(({ key, letterId, lettersAt }, n) => {
    const { job, steps, letters, erasedAt, newLetter } = found[n];
    return {
      now,
      startedAt: startedAt || undefined,
      job: job === undefined ? undefined : toJob(key as string, job),
      steps: steps && pairsOf(steps).map(([name, text]) => toStep(name, text)),
      letters: itemsOf(letters)
        .map(toLetter)
        .filter(({ id, consumer }) => id === letterId || lettersAt?.consumers.includes(consumer)),
      erasedAt,
      newLetter,
    };
  });
}

/**
 * Pairs up a flat reply: a hash's fields with their values, or a sorted set's members with their
 * scores.
 */
export function pairsOf(list: string[]): [string, string][] {
  return itemsOf(list).flatMap((item, at): [string, string][] =>
    at % 2 ? [] : [[item, list[at + 1]]],
  );
}

/** A command, its key without the store's prefix, and its other arguments. */
export type RedisCommand = readonly [command: string, key: string, ...rest: (string | number)[]];

const CALL = script(`
  local replies = {}
  for n, call in ipairs(given) do
    replies[n] = redis.call(call[1], root .. call[2], unpack(call, 3))
    for i, event in ipairs(call[1] == 'LRANGE' and replies[n] or {}) do replies[n][i] = asText(event) end
  end
  return replies`);

/** Redis serves no other client while a script runs, so a script is given at most this many items. */
export const MOST_AT_ONCE = 200;

export async function inTurns<Item, Result>(
  items: readonly Item[],
  work: (some: Item[]) => Promise<Result[]>,
  size = MOST_AT_ONCE,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let from = 0; from < items.length; from += size) {
    results.push(...(await work(items.slice(from, from + size))));
  }
  return results;
}

/** Runs commands that only read, and returns their replies by position. */
export function call<Reply = string[]>(
  redis: RedisConnection,
  calls: readonly RedisCommand[],
  size?: number,
) {
  const run = async (some: RedisCommand[]) => {
    const replies = await redis.run<unknown[]>(
      CALL,
      some.map((one) => one.map(String)),
    );
    return replies.map(
      (reply) => (typeof reply === 'object' ? itemsOf(reply as object) : reply) as Reply,
    );
  };
  return inTurns(calls, run, size);
}
