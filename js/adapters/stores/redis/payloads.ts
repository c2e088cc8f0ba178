// Payload keys have no TTL. An expired payload must be reported as expired rather than missing, and
// a `volatile-*` eviction policy must not evict a payload.
import type { PayloadRecords } from '../../../store/payloads.js';
import type { RedisConnection } from './connection.js';
import { call } from './read.js';
import { script } from './script.js';

const AT_ONCE = 50;

const PAYLOADS = `
  local function readPayload(hash)
    local found = redis.call('HMGET', root .. 'payload:' .. hash, 'expiresAt', 'subject', 'contentHash')
    if not found[1] then return nil end
    return { expiresAt = tonumber(found[1]), subject = found[2] or nil, contentHash = found[3] or nil }
  end`;

const PUT = script(`${PAYLOADS}
  local known = readPayload(given.hash)
  if known and known.expiresAt > now then return known end
  local expiresAt = now + given.ttlMs
  redis.call('HSET', root .. 'payload:' .. given.hash, 'expiresAt', expiresAt,
    'subject', given.subject, 'contentHash', given.contentHash, 'data', ARGV[3])
  if known and known.subject then
    redis.call('SREM', root .. 'payloads:of:' .. known.subject, given.hash)
  end
  redis.call('SADD', root .. 'payloads:of:' .. given.subject, given.hash)
  redis.call('ZADD', root .. 'payloads:by-expiry', expiresAt, given.hash)
  return readPayload(given.hash)`);

const GET = script(`${PAYLOADS}
  local payload = readPayload(given)
  if not payload then return nil end
  payload.hasExpired = payload.expiresAt <= now
  return payload, { redis.call('HGET', root .. 'payload:' .. given, 'data') or nil }`);

const ERASE = script(`
  goOnWhenFull()
  local hashes = redis.call('SRANDMEMBER', root .. 'payloads:of:' .. given, ${AT_ONCE})
  for _, hash in ipairs(hashes) do
    redis.call('HDEL', root .. 'payload:' .. hash, 'subject', 'contentHash', 'data')
    redis.call('SREM', root .. 'payloads:of:' .. given, hash)
  end
  return #hashes`);

const REMOVE_EXPIRED = script(`${PAYLOADS}
  goOnWhenFull()
  local hashes = redis.call('ZRANGEBYSCORE', root .. 'payloads:by-expiry', '-inf', now, 'LIMIT', 0, ${AT_ONCE})
  for _, hash in ipairs(hashes) do
    local subject = (readPayload(hash) or {}).subject
    if subject then redis.call('SREM', root .. 'payloads:of:' .. subject, hash) end
    redis.call('UNLINK', root .. 'payload:' .. hash)
    redis.call('ZREM', root .. 'payloads:by-expiry', hash)
  end
  return #hashes`);

export async function removeExpiredPayloads(redis: RedisConnection): Promise<number> {
  let total = 0;
  for (let count = AT_ONCE; count === AT_ONCE; total += count)
    count = await redis.run(REMOVE_EXPIRED, {});
  return total;
}

type Payload = { expiresAt: number; hasExpired: boolean } & (
  | { subject: string; contentHash: string }
  | { subject?: undefined }
);

function hashesOf(payload: Payload) {
  if (payload.subject === undefined) return undefined;
  return { subjectHash: payload.subject, contentHash: payload.contentHash };
}

export function payloadRecords(redis: RedisConnection): PayloadRecords {
  return {
    async put(hash, content, ttlMs) {
      const { subjectHash: subject, contentHash } = content;
      const payload = await redis.write<Payload>(PUT, { hash, subject, contentHash, ttlMs }, [
        content.data,
      ]);
      return { content: hashesOf(payload), expiresAt: new Date(payload.expiresAt) };
    },
    async get(keyHash) {
      const { answer, bytes } = await redis.runForBytes<Payload | undefined>(GET, keyHash);
      if (!answer) return undefined;
      const hashes = hashesOf(answer);
      return { content: hashes && { ...hashes, data: bytes[0] }, hasExpired: answer.hasExpired };
    },
    async erase(subject, isDryRun) {
      const [count] = await call<number>(redis, [['SCARD', `payloads:of:${subject}`]]);
      while (!isDryRun && (await redis.write<number>(ERASE, subject)) === AT_ONCE);
      return count;
    },
  };
}
