//   tombstones   sorted set of what erasures have left, by when
// A subject with many records takes several scripts. Each erases whole records and starts from the
// top, so the last has found nothing left at one moment, and an interrupted erasure can be repeated.
import type { EraseCommand, Erased } from '../../../store/removal.js';
import type { Connection } from './connection.js';
import { WITH_LETTERS } from './letters.js';
import { PAYLOADS } from './payloads.js';
import { hex, itemsOf, type List, script } from './script.js';
import { actionOf, TRAIL_READING } from './trail.js';

const RECORDS = `
  local erased, place = { jobs = 0, letterIds = {}, payloads = 0 }, given.place
  local PERSONAL = { 'messageId', 'resolution' }

  local function eraseLetter(letter)
    table.insert(erased.letterIds, letter.id)
    if given.isDryRun then return end
    removeBodies(letter)
    letter.state, letter.subjects, letter.addedSubjects = 'erased', {}, nil
    letter.personal, letter.cause.type = nil, 'null'
    for _, trail in ipairs(letter.trails) do removeFromEvents(trail, letter.id, PERSONAL) end
    saveWithEvent(letter, { facts = given.action })
    -- Without a job of that key, a later contract that accepts the message would run it.
    if letter.jobKey and not readJob(letter.jobKey) then
      local job = newJob(letter.consumer, 'erased')
      job.version = letter.cause.version ~= 'null' and letter.cause.version or nil
      saveJob(letter.jobKey, job)
    end
  end

  -- Without its token, a running attempt can store nothing more.
  local function eraseJob(key, job, hasLetter)
    erased.jobs = erased.jobs + 1
    if given.isDryRun then return end
    budget = budget - 2
    redis.call('UNLINK', root .. 'steps:' .. key)
    removeFromEvents(key, nil, PERSONAL)
    if not hasLetter then addEvent(key, { facts = given.action }) end
    forgetSubjects(key, job)
    if job.isEvicted then return end
    job.token, job.identifiers, job.result, job.reason = nil, nil, nil, nil
    job.state, job.contentHashes, job.updatedAt, job.dueAt = 'erased', {}, now, now
    saveJob(key, job)
  end`;

/** Each stage returns true if it came to its end, and otherwise notes in `place` how far it got. */
const STAGES = `
  local function eraseLettersIn(index, progress, isTheSubjects)
    while budget > 0 do
      local ids = redis.call('ZRANGEBYSCORE', root .. index, (progress.lastId or 0) + 1, '+inf', 'LIMIT', 0, 20)
      if #ids == 0 then return true end
      for _, id in ipairs(ids) do
        if budget <= 0 then return false end
        local letter = readLetter(id)
        if letter and letter.state ~= 'erased' and isTheSubjects(letter) then
          eraseLetter(letter)
          progress.hasLetter = true
        end
        progress.lastId = id
      end
    end
  end

  -- If Redis has evicted a job's record, its steps and its trail must still go.
  local function evictedJob()
    local job = newJob('', 'erased')
    job.subjects, job.isEvicted = { given.subject }, true
    return job
  end

  -- A dry run leaves each job in the index, and so must step over it.
  local function eraseJobs()
    while budget > 0 do
      local key = redis.call('ZRANGE', root .. 'jobs:of:' .. given.subject, place.jobsSeen, place.jobsSeen)[1]
      if not key then return true end
      local left = budget
      local job = readJob(key) or evictedJob()
      if place.job.key ~= key then place.job = { key = key } end
      -- A job with a large result is paid for afterwards, or its letters would never be reached.
      local cost = left - budget
      budget = left
      local isClear = eraseLettersIn('letters:of-job:' .. key, place.job, function(letter)
        return #letter.subjects == 0 or contains(job.subjects, letter.subjects[1])
          or contains(letter.subjects, given.subject) or contains(letter.addedSubjects or {}, given.subject)
      end)
      budget = budget - cost
      if not isClear then return false end
      eraseJob(key, job, place.job.hasLetter)
      if given.isDryRun then place.jobsSeen = place.jobsSeen + 1 end
    end
  end

  -- A correction may give the subject an older letter, so only a dry run goes on from where it was.
  local function eraseOwnLetters()
    return eraseLettersIn('letters:of:' .. given.subject, given.isDryRun and place.own or {}, function()
      return true
    end)
  end

  local function erasePayloads()
    while not given.isDryRun and budget > 0 do
      local hash = redis.call('SRANDMEMBER', root .. 'payloads:of:' .. given.subject)
      if not hash then return true end
      erasePayload(hash, given.subject)
      erased.payloads = erased.payloads + 1
    end
    return given.isDryRun
  end

  local function eraseMentions()
    return not bytes or eraseLettersIn('letters:ownerless', place.ownerless, function(letter)
      if jobOf(letter) then return false end
      for _, body in ipairs(redis.call('HMGET', root .. 'letter:' .. letter.id, 'body', 'correctedBody')) do
        if body then
          budget = budget - #body / 4096
          if body:find(bytes, 1, true) then return true end
        end
      end
    end)
  end`;

const ERASE = script(
  [...WITH_LETTERS, TRAIL_READING, PAYLOADS, RECORDS, STAGES],
  `
  if not given.isDryRun then redis.call('ZADD', root .. 'tombstones', now, given.tombstone) end
  if not (eraseJobs() and eraseOwnLetters() and erasePayloads() and eraseMentions()) then
    erased.place = place
  elseif given.isDryRun then
    erased.payloads = redis.call('SCARD', root .. 'payloads:of:' .. given.subject)
  end
  return erased`,
  { runsOnce: true, runsWhenFull: true },
);

interface Progress {
  jobs: number;
  letterIds: List<string>;
  payloads: number;
  /** Absent at the end. */
  place?: object;
}

export async function erase(redis: Connection, command: EraseCommand): Promise<Erased> {
  const given = {
    subject: hex(command.subjectHash),
    tombstone: hex(command.tombstone),
    action: actionOf('erased', command.actor),
    isDryRun: command.isDryRun,
  };
  // A dry run may come upon a letter twice: by its job, and by its subject.
  const letterIds = new Set<string>();
  let [jobs, payloads] = [0, 0];
  for (let place: Progress['place'] = { jobsSeen: 0, job: {}, own: {}, ownerless: {} }; place; ) {
    const progress: Progress = await redis.run(ERASE, { ...given, place }, command.mention);
    for (const id of itemsOf(progress.letterIds)) letterIds.add(id);
    jobs += progress.jobs;
    payloads += progress.payloads;
    place = progress.place;
  }
  return { jobs, deadLetters: letterIds.size, payloads };
}
