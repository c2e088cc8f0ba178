// A job's record and steps, and the indexes that follow it. Times are epoch milliseconds by the server's clock.
//   job:<key>                the record, in MessagePack
//   jobs:by-age              sorted set of keys, by creation
//   jobs:due:<consumer>      sorted set of the unfinished ones, by when they are due
//   jobs:of:<subject>        sorted set of keys, by when each was first claimed for the subject
//   jobs:counts:<consumer>   hash: how many are in each state
//   steps:<key>              hash: each step's record by its name
//   consumers                set of names
import { itemsOf, type List } from './script.js';

export const JOBS = `
  -- The state in which each job was read, so that saving it can move it between the indexes.
  local storedStates = {}

  local function readJob(key)
    local job = key and unpacked(redis.call('GET', root .. 'job:' .. key))
    if job then storedStates[key] = job.state end
    return job
  end

  local function newJob(consumer, state)
    return {
      consumer = consumer, state = state, attempts = 0, subjects = {}, contentHashes = {},
      openedAt = now, updatedAt = now, dueAt = now,
    }
  end

  local function isUnfinished(state)
    return state == 'running' or state == 'waiting'
  end

  local function recount(key, consumer, state)
    local counts, before = root .. 'jobs:counts:' .. consumer, storedStates[key]
    if state == before then return end
    if state then redis.call('HINCRBY', counts, state, 1) end
    if before and redis.call('HINCRBY', counts, before, -1) == 0 then
      redis.call('HDEL', counts, before)
    end
    if isUnfinished(before) and not isUnfinished(state) then
      redis.call('ZREM', root .. 'jobs:due:' .. consumer, key)
    end
    storedStates[key] = state
  end

  local function saveJob(key, job)
    redis.call('SET', root .. 'job:' .. key, cmsgpack.pack(job))
    if not storedStates[key] then
      redis.call('ZADD', root .. 'jobs:by-age', now, key)
      redis.call('SADD', root .. 'consumers', job.consumer)
    end
    recount(key, job.consumer, job.state)
    if isUnfinished(job.state) then
      redis.call('ZADD', root .. 'jobs:due:' .. job.consumer, job.dueAt, key)
    end
  end

  local function forgetSubjects(key, job)
    for _, subject in ipairs(job.subjects) do
      redis.call('ZREM', root .. 'jobs:of:' .. subject, key)
    end
    job.subjects = {}
  end

  -- The job of the given lease, unless another token has taken its place.
  local function heldJob()
    local job = readJob(given.key)
    if job and job.token == given.token then return job end
  end`;

/** A step is done once it has `finishedAt`. Until then it is uncertain while any call is open. */
export const STEPS = `
  local function readStep(key, name)
    return unpacked(redis.call('HGET', root .. 'steps:' .. key, name))
  end

  local function saveStep(key, name, step)
    redis.call('HSET', root .. 'steps:' .. key, name, cmsgpack.pack(step))
  end

  local function isUncertain(step)
    return not step.finishedAt and next(step.openCalls) ~= nil
  end

  local function describeSteps(key)
    local fields, steps = redis.call('HGETALL', root .. 'steps:' .. key), {}
    for i = 1, #fields, 2 do
      local step = unpacked(fields[i + 1])
      steps[#steps + 1] = {
        name = fields[i], startedAt = step.startedAt, finishedAt = step.finishedAt,
        state = step.finishedAt and 'done' or isUncertain(step) and 'uncertain' or 'not-performed',
      }
    end
    return steps
  end

  local function uncertainSteps(key)
    local steps = {}
    for _, step in ipairs(describeSteps(key)) do
      if step.state == 'uncertain' then steps[#steps + 1] = step end
    end
    return steps
  end`;

export interface DescribedStep {
  name: string;
  state: 'done' | 'uncertain' | 'not-performed';
  startedAt: number;
  finishedAt?: number;
}

export const inOrder = (steps: List<DescribedStep> | undefined) =>
  itemsOf(steps).sort((a, b) => a.startedAt - b.startedAt || (a.name < b.name ? -1 : 1));
