// The one script that writes changes: see `Order` in write.ts. It checks each one's revisions, and
// keeps the indexes and counts that follow a job. Those are gathered, and written once for all.
import { script } from './script.js';

/** Erasure rewrites a trail in one script, so its length has a limit. Its two ends are kept. */
const MOST_EVENTS = 1000;

const CHECKS = `
  local function revisionOf(record)
    if not record or record == '' then return nil end
    return isOfLayout1(record) and '0' or record:match('^%d+')
  end

  local function isCurrent(order)
    if order.key and revisionOf(redis.call('GETRANGE', root .. 'job:' .. order.key, 0, 15)) ~= order.was then
      return false
    end
    for _, hash in ipairs(order.hashes or NONE) do
      if redis.call('EXISTS', root .. 'letters:hashed:' .. hash) == 1 then return false end
    end
    for _, hash in ipairs(order.tombstones or NONE) do
      if redis.call('ZSCORE', root .. 'tombstones', hash) then return false end
    end
    local letter = order.letter
    if not letter then return true end
    local holder = not letter.was and redis.call('HGET', root .. letter.address, letter.field)
    return revisionOf(redis.call('HGET', root .. 'letter:' .. letter.id, 'record')) == letter.was
      and not (holder and redis.call('EXISTS', root .. 'letter:' .. holder) == 1)
  end`;

const GATHERING = `
  local counts, lists = {}, { ZADD = {}, ZREM = {}, SADD = {} }

  local function count(key, field, by)
    counts[key] = counts[key] or {}
    counts[key][field] = (counts[key][field] or 0) + by
  end

  local function gather(command, key, first, second)
    local list = lists[command][key] or {}
    lists[command][key], list[#list + 1] = list, first
    list[#list + 1] = second
  end

  local function writeGathered()
    for command, byKey in pairs(lists) do
      for key, list in pairs(byKey) do redis.call(command, root .. key, unpack(list)) end
    end
    for key, fields in pairs(counts) do
      for field, by in pairs(fields) do
        if redis.call('HINCRBY', root .. key, field, by) == 0 then redis.call('HDEL', root .. key, field) end
      end
    end
  end`;

const JOBS = `
  local function writeJob(order)
    local key, consumer = order.key, order.consumer
    if order.job then redis.call('SET', root .. 'job:' .. key, order.job[1] .. stamp .. order.job[2]) end
    if order.job and not order.was then gather('ZADD', 'jobs:by-age', stamp, key) end
    if order.from then count('jobs:counts:' .. consumer, order.from, -1) end
    if order.to then count('jobs:counts:' .. consumer, order.to, 1) end
    local due = order.dueAt or order.dueIn and now + order.dueIn
    if due then gather('ZADD', 'jobs:due:' .. consumer, string.format('%d', due), key) end
    if order.isNoLongerDue then gather('ZREM', 'jobs:due:' .. consumer, key) end
    for _, subject in ipairs(order.subjects or NONE) do gather('ZADD', 'jobs:of:' .. subject, stamp, key) end
  end`;

const EVENTS = `
  local hour, minute, seen = math.floor(now / 3600000), ':' .. math.floor(now / 60000), {}

  local function writeEvent(order)
    local key, consumer, outcome = root .. 'trail:' .. (order.trail or order.key), order.consumer, order.outcome
    if redis.call('RPUSH', key, order.event[1] .. stamp .. order.event[2]) > ${MOST_EVENTS} then
      redis.call('LSET', key, ${MOST_EVENTS / 2}, '')
      redis.call('LREM', key, 1, '')
    end
    local name = hour .. ':' .. consumer
    if outcome then
      count('outcomes:' .. name, outcome, 1)
      count('outcomes:' .. name, outcome .. minute, 1)
    end
    local kind = name .. ' ' .. (order.version or '') .. (outcome and '.' or '')
    if seen[kind] then return end
    seen[kind] = true
    gather('SADD', 'consumers', consumer)
    if order.version then gather('ZADD', 'versions:' .. consumer, stamp, order.version) end
    if outcome then gather('ZADD', 'outcomes', hour, name) end
  end

  -- With \`letterId\`, only in the events that name that letter.
  local function forget(trail, letterId, isRemoved)
    local key = root .. 'trail:' .. trail
    local removes = isRemoved and redis.call('EXISTS', root .. 'job:' .. trail) == 0
    for i, event in ipairs(redis.call('LRANGE', key, 0, -1)) do
      local named, rest = event:match('^%d*'), event:match('^.*\\n')
      if isOfLayout1(event) then
        local fields = cmsgpack.unpack(event)
        fields.messageId, fields.resolution = nil, nil
        named, rest = fields.deadLetterId, cmsgpack.pack(fields)
      end
      if not letterId or named == letterId then redis.call('LSET', key, i - 1, removes and '' or rest) end
    end
    if removes then redis.call('LREM', key, 0, '') end
  end`;

const CALLS = `
  -- An argument is text, the place of a binary value, or the two sides of a record's time.
  local function run(call)
    for i = 3, #call do
      local kind = type(call[i])
      if kind == 'number' then call[i] = ARGV[3 + call[i]] end
      if kind == 'table' then call[i] = call[i][1] .. stamp .. call[i][2] end
    end
    redis.call(call[1], root .. call[2], unpack(call, 3))
  end`;

/** What becomes of each order. */
export const [REFUSED, WRITTEN, NO_ROOM] = ['0', '1', '2'];

export const WRITE = script(`
  local NONE, stamp = {}, string.format('%d', now)
  ${CHECKS}${GATHERING}${JOBS}${EVENTS}${CALLS}

  local isFull = given.mayGrow and redis.pcall('SET', KEYS[2], '').err
  goOnWhenFull()
  -- A client sends a call again after a lost reply. It then gets the first answer.
  local receipt = given.receipt and root .. 'receipt:' .. given.receipt
  local answer = receipt and redis.call('GET', receipt)
  if not answer then
    local results = {}
    for n, order in ipairs(given.orders) do
      results[n] = not isCurrent(order) and '${REFUSED}' or isFull and order.grows and '${NO_ROOM}' or '${WRITTEN}'
      if results[n] == '${WRITTEN}' then
        if order.key then writeJob(order) end
        for _, one in ipairs(order.forget or NONE) do forget(one.trail, one.letterId, one.isRemoved) end
        for _, call in ipairs(order.calls or NONE) do run(call) end
        for _, cause in ipairs(order.leftCauses or NONE) do
          if redis.call('EXISTS', root .. cause.index) == 0 then redis.call('ZREM', root .. cause.list, cause.name) end
        end
        if order.event then writeEvent(order) end
      end
    end
    writeGathered()
    answer = stamp .. ' ' .. table.concat(results)
  end
  -- It is written again for a repeat too, so that there is a write to wait for on this connection.
  if receipt then redis.call('SET', receipt, answer, 'PX', deadline - clock) end
  return answer`);
