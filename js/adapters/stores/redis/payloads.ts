//   payload:<hash>           hash: subject, contentHash and data until it is erased, and expiresAt
//   payloads:by-expiry       sorted set of hashes
//   payloads:of:<subject>    set of hashes
// No key has a TTL: an expired payload must say so, and a `volatile-*` policy must not evict it.
import type { PayloadRecords } from '../../../store/payloads.js';
import type { Connection } from './connection.js';
import { hex, script } from './script.js';

export const PAYLOADS = `
  local function readPayload(hash)
    local found = redis.call('HMGET', root .. 'payload:' .. hash, 'expiresAt', 'subject', 'contentHash')
    if not found[1] then return nil end
    return { expiresAt = tonumber(found[1]), subject = found[2] or nil, contentHash = found[3] or nil }
  end

  local function erasePayload(hash, subject)
    local key = root .. 'payload:' .. hash
    budget = budget - 1 - redis.call('HSTRLEN', key, 'data') / 65536
    redis.call('HDEL', key, 'subject', 'contentHash', 'data')
    if subject then redis.call('SREM', root .. 'payloads:of:' .. subject, hash) end
  end`;

const PUT = script(
  [PAYLOADS],
  `
  local known = readPayload(given.hash)
  if known and known.expiresAt > now then return known end
  local expiresAt = now + given.ttlMs
  redis.call('HSET', root .. 'payload:' .. given.hash, 'expiresAt', expiresAt,
    'subject', given.subject, 'contentHash', given.contentHash, 'data', bytes)
  if known and known.subject then
    redis.call('SREM', root .. 'payloads:of:' .. known.subject, given.hash)
  end
  redis.call('SADD', root .. 'payloads:of:' .. given.subject, given.hash)
  redis.call('ZADD', root .. 'payloads:by-expiry', expiresAt, given.hash)
  return readPayload(given.hash)`,
);

const GET = script(
  [PAYLOADS],
  `
  local payload = readPayload(given.hash)
  if not payload then return nil end
  payload.hasExpired = payload.expiresAt <= now
  return payload, redis.call('HGET', root .. 'payload:' .. given.hash, 'data') or nil`,
);

type Payload = { expiresAt: number; hasExpired: boolean } & (
  | { subject: string; contentHash: string }
  | { subject?: undefined }
);

function hashesOf(payload: Payload) {
  if (payload.subject === undefined) return undefined;
  const subjectHash = Buffer.from(payload.subject, 'hex');
  return { subjectHash, contentHash: Buffer.from(payload.contentHash, 'hex') };
}

export function payloadRecords(redis: Connection): PayloadRecords {
  return {
    async put(keyHash, { subjectHash, contentHash, data }, ttlMs) {
      const hashes = {
        hash: hex(keyHash),
        subject: hex(subjectHash),
        contentHash: hex(contentHash),
      };
      const payload = await redis.run<Payload>(PUT, { ...hashes, ttlMs }, data);
      return { content: hashesOf(payload), expiresAt: new Date(payload.expiresAt) };
    },
    async get(keyHash) {
      const found = await redis.runForBytes<Payload | undefined>(GET, { hash: hex(keyHash) });
      if (!found.answer) return undefined;
      const hashes = hashesOf(found.answer);
      const content = hashes && { ...hashes, data: found.bytes as Buffer };
      return { content, hasExpired: found.answer.hasExpired };
    },
  };
}
