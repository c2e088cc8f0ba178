// The script that writes a batch of changes, each given as an `Order` (see write.ts). It checks
// each change's revisions, and maintains the jobs' indexes and counts. Those updates are collected,
// and written once for each kind of change.
import { script } from './script.js';

/**
 * The most events in a trail. Erasure rewrites a trail in one script, so its length must be
 * limited. Events are dropped from the middle, which keeps the first and the latest.
 */
const MOST_EVENTS = 1000;

const CHECKS = `
  local function revisionOf(record)
    if not record or record == '' then return '' end
    return record:match('^%d+\\n(%d+)') or '0'
  end

  -- If any of these hashes has a letter or a tombstone, every change with unlessErased is refused.
  -- Matches are rare, so the changes are not checked one by one.
  local function mayBeErased()
    local places = {}
    for hash in given.hashes:gmatch('%x+') do places[#places + 1] = root .. 'letters:hashed:' .. hash end
    if #places > 0 and redis.call('EXISTS', unpack(places)) > 0 then return true end
    if given.tombstones == '' or redis.call('EXISTS', root .. 'tombstones') == 0 then return false end
    for hash in given.tombstones:gmatch('%x+') do
      if redis.call('ZSCORE', root .. 'tombstones', hash) then return true end
    end
  end

  local function isCurrent(letter)
    local holder = letter.was == '' and redis.call('HGET', root .. letter.address, letter.field)
    return revisionOf(redis.call('HGET', root .. 'letter:' .. letter.id, 'record')) == letter.was
      and not (holder and redis.call('EXISTS', root .. 'letter:' .. holder) == 1)
  end`;

/** Lua that updates the indexes and counts for all the written jobs of one kind. */
const INDEXES = `
  local function count(key, field, by)
    if redis.call('HINCRBY', root .. key, field, by) == 0 then redis.call('HDEL', root .. key, field) end
  end

  local function addAll(index, score, keys)
    local pairs = {}
    for i, key in ipairs(keys) do pairs[2 * i - 1], pairs[2 * i] = score, key end
    redis.call('ZADD', root .. index, unpack(pairs))
  end

  local function index(kind, keys)
    local consumer, due = kind.consumer, kind.dueAt or kind.dueIn and now + kind.dueIn
    if kind.isNew then addAll('jobs:by-age', stamp, keys) end
    if due then addAll('jobs:due:' .. consumer, string.format('%d', due), keys) end
    if kind.isNoLongerDue then redis.call('ZREM', root .. 'jobs:due:' .. consumer, unpack(keys)) end
    if kind.to then count('jobs:counts:' .. consumer, kind.to, #keys) end
    if kind.from then count('jobs:counts:' .. consumer, kind.from, -#keys) end
    if kind.isNew or kind.trail and consumer then redis.call('SADD', root .. 'consumers', consumer) end
    if kind.version then redis.call('ZADD', root .. 'versions:' .. consumer, stamp, kind.version) end
    if not kind.outcome then return end
    local hour = math.floor(now / 3600000)
    local name = hour .. ':' .. consumer
    count('outcomes:' .. name, kind.outcome .. ':' .. math.floor(now / 60000), #keys)
    if redis.call('HINCRBY', root .. 'outcomes:' .. name, kind.outcome, #keys) == #keys then
      redis.call('ZADD', root .. 'outcomes', hour, name)
    end
  end`;

const EXTRAS = `
  -- Removes personal data from a trail. With \`letterId\`, only that letter's events are changed.
  local function forget(trail, letterId, isRemoved)
    local key = root .. 'trail:' .. trail
    local removes = isRemoved and redis.call('EXISTS', root .. 'job:' .. trail) == 0
    for i, event in ipairs(redis.call('LRANGE', key, 0, -1)) do
      local named, rest = event:match('^%d+\\n(%d*)'), event:match('^.*\\n')
      if isOfLayout1(event) then
        local fields = cmsgpack.unpack(event)
        fields.messageId, fields.resolution = nil, nil
        named, rest = fields.deadLetterId, cmsgpack.pack(fields)
      end
      if not letterId or named == letterId then redis.call('LSET', key, i - 1, removes and '' or rest) end
    end
    if removes then redis.call('LREM', key, 0, '') end
  end

  local function writeExtras(kind)
    for _, one in ipairs(kind.forget or {}) do forget(one.trail, one.letterId, one.isRemoved) end
    -- An argument is a string, the index of a binary value in ARGV, or a list that holds a record
    -- which still needs its time.
    for _, call in ipairs(kind.calls) do
      for i = 3, #call do
        if type(call[i]) == 'number' then call[i] = ARGV[3 + call[i]] end
        if type(call[i]) == 'table' then call[i] = stamp .. call[i][1] end
      end
      redis.call(call[1], root .. call[2], unpack(call, 3))
    end
    for _, cause in ipairs(kind.leftCauses or {}) do
      if redis.call('EXISTS', root .. cause.index) == 0 then redis.call('ZREM', root .. cause.list, cause.name) end
    end
  end`;

/** The result that the script returns for each order. */
export const [REFUSED, WRITTEN, NO_ROOM] = ['0', '1', '2'];

/** The last argument holds the fields of all the orders. Each field ends in a tab. */
export const WRITE = script(`
  local stamp, call = string.format('%d', now), redis.call
  ${CHECKS}${INDEXES}${EXTRAS}

  local isFull = given.mayGrow and redis.pcall('SET', KEYS[2], '').err
  goOnWhenFull()
  -- A client resends a call after a lost reply. The receipt gives the repeat the first call's
  -- answer.
  local receipt = given.receipt and root .. 'receipt:' .. given.receipt
  local answer = receipt and call('GET', receipt)
  if not answer then
    local results, written, isSuspect = {}, {}, mayBeErased()
    local jobs, steps, trails, subjects = root .. 'job:', root .. 'steps:', root .. 'trail:', root .. 'jobs:of:'
    local text, at = ARGV[#ARGV], 1
    local function take()
      local from, to = at, text:find('\\t', at, true)
      at = to + 1
      return text:sub(from, to - 1)
    end
    for n, place in ipairs(given.orders) do
      local kind = given.kinds[place]
      local key = kind.trail or take()
      local was = kind.trail or kind.isNew and '' or take()
      local job = kind.hasJob and stamp .. take()
      local subject = kind.hasSubject and take()
      local step = kind.step and stamp .. take()
      local event = kind.hasEvent and stamp .. take()
      local result = '${WRITTEN}'
      if isSuspect and kind.unlessErased or kind.letter and not isCurrent(kind.letter) then
        result = '${REFUSED}'
      elseif isFull and kind.grows then
        result = kind.isNew and call('EXISTS', jobs .. key) == 1 and '${REFUSED}' or '${NO_ROOM}'
      elseif kind.isNew then
        if not call('SET', jobs .. key, job, 'NX') then result = '${REFUSED}' end
      elseif not kind.trail then
        local record = jobs .. key
        if revisionOf(call('GETRANGE', record, '0', '25')) ~= was then result = '${REFUSED}'
        elseif job then call('SET', record, job) end
      end
      results[n] = result
      if result == '${WRITTEN}' then
        written[place] = written[place] or {}
        table.insert(written[place], key)
        if subject then call('ZADD', subjects .. subject, stamp, key) end
        if step then call('HSET', steps .. key, kind.step, step) end
        if kind.calls then writeExtras(kind) end
        if event and call('RPUSH', trails .. key, event) > ${MOST_EVENTS} then
          call('LSET', trails .. key, ${MOST_EVENTS / 2}, '')
          call('LREM', trails .. key, 1, '')
        end
      end
    end
    for place, keys in pairs(written) do index(given.kinds[place], keys) end
    answer = stamp .. ' ' .. table.concat(results)
  end
  -- The receipt is written for a repeat too, so that WAIT has a write on this connection to wait
  -- for.
  if receipt then call('SET', receipt, answer, 'PX', deadline - clock) end
  return answer`);
