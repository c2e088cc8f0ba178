"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.PAYLOADS = void 0;
exports.payloadRecords = payloadRecords;
const script_js_1 = require("./script.js");
exports.PAYLOADS = `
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
const PUT = (0, script_js_1.script)([exports.PAYLOADS], `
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
  return readPayload(given.hash)`);
const GET = (0, script_js_1.script)([exports.PAYLOADS], `
  local payload = readPayload(given.hash)
  if not payload then return nil end
  payload.hasExpired = payload.expiresAt <= now
  return payload, redis.call('HGET', root .. 'payload:' .. given.hash, 'data') or nil`);
function hashesOf(payload) {
    if (payload.subject === undefined)
        return undefined;
    const subjectHash = Buffer.from(payload.subject, 'hex');
    return { subjectHash, contentHash: Buffer.from(payload.contentHash, 'hex') };
}
function payloadRecords(redis) {
    return {
        async put(keyHash, { subjectHash, contentHash, data }, ttlMs) {
            const hashes = {
                hash: (0, script_js_1.hex)(keyHash),
                subject: (0, script_js_1.hex)(subjectHash),
                contentHash: (0, script_js_1.hex)(contentHash),
            };
            const payload = await redis.run(PUT, { ...hashes, ttlMs }, data);
            return { content: hashesOf(payload), expiresAt: new Date(payload.expiresAt) };
        },
        async get(keyHash) {
            const found = await redis.runForBytes(GET, { hash: (0, script_js_1.hex)(keyHash) });
            if (!found.answer)
                return undefined;
            const hashes = hashesOf(found.answer);
            const content = hashes && { ...hashes, data: found.bytes };
            return { content, hasExpired: found.answer.hasExpired };
        },
    };
}
