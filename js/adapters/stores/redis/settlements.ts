// How an attempt ends, and what a delivery leaves that had none.
import type {
  CompleteCommand,
  DeadLetterCommand,
  DeferCommand,
  NoteCommand,
  RetryCommand,
} from '../../../store/commands.js';
import type { DeadLettered } from '../../../store/records.js';
import type { Connection } from './connection.js';
import { JOBS } from './jobs.js';
import { addressesOf, HAS_ERASED_LETTER, letterOf, WITH_LETTERS } from './letters.js';
import { hex, script } from './script.js';
import { eventOf, TRAIL } from './trail.js';

const SETTLE = script(
  [JOBS, TRAIL],
  `
  local job = heldJob()
  if not job then return false end
  if job.state ~= 'running' then return job.state == given.state end
  job.state, job.reason, job.result = given.state, given.reason, bytes
  job.updatedAt, job.dueAt = now, now + given.delayMs
  if given.event.outcome == 'deferred' then
    job.attempts, job.deferrals = job.attempts - 1, (job.deferrals or 0) + 1
  end
  saveJob(given.key, job)
  audit(given.key, given.event, {})
  return true`,
  { runsWhenFull: true },
);

export function settle(
  redis: Connection,
  command: CompleteCommand | RetryCommand | DeferCommand,
): Promise<boolean> {
  const isComplete = command.type === 'complete';
  const failure = command.type === 'defer' ? command.reason : undefined;
  const given = {
    key: hex(command.lease.key),
    token: command.lease.token,
    state: isComplete ? 'completed' : 'waiting',
    reason: isComplete ? command.error && 'RESULT_NOT_STORED' : failure,
    delayMs: isComplete ? 0 : Math.ceil(command.delayMs),
    event: eventOf(command),
  };
  return redis.run(SETTLE, given, isComplete ? command.result : null);
}

const UPSERT = `
  local told = given.letter

  local function storeMessage(letter)
    redis.call('HSET', root .. 'letter:' .. letter.id,
      'body', bytes, 'resend', told.resend, 'failure', told.failure)
    redis.call('HDEL', root .. 'letter:' .. letter.id, 'correctedBody')
    letter.subjects, letter.personal, letter.cause.type = told.subjects, told.personal, told.cause.type
    letter.addedSubjects, letter.isCorrected = nil, nil
  end

  -- Filters by time search by id, so no letter is older than the one before, whatever the clock does.
  local function creationTime()
    local lastId = redis.call('ZRANGE', root .. 'letters:any', -1, -1)[1]
    local last = lastId and readLetter(lastId)
    return last and math.max(now, last.createdAt) or now
  end

  -- The message's letter with this delivery counted, and not yet saved. A new one is empty.
  local function deliveredLetter()
    local address, field = addressOf(told)
    local id = redis.call('HGET', address, field)
    local letter = id and readLetter(id)
    if not letter then
      letter = {
        id = tostring(redis.call('INCR', root .. 'letters:last-id')), createdAt = creationTime(),
        consumer = told.consumer, reason = told.reason, hash = told.hash, jobKey = told.jobKey,
        bytes = told.bytes, deliveries = 0, subjects = {}, trails = {},
        cause = { version = told.cause.version, type = 'null' },
      }
      redis.call('HSET', address, field, letter.id)
      redis.call('SADD', root .. 'consumers', told.consumer)
    end
    for member, value in pairs(told.cause) do
      if member ~= 'version' and member ~= 'type' then letter.cause[member] = value end
    end
    letter.deliveries, letter.lastSeenAt, letter.diagnosis = letter.deliveries + 1, now, told.diagnosis
    return letter
  end

  local function saveAndAudit(letter)
    audit(trailFor(letter, told.jobKey), given.event, { deadLetterId = letter.id })
    replaceLetter(letter.id, letter)
  end`;

/** A job that ran and failed again is news, whatever an operator did with its earlier letter. */
const DEAD_LETTER_JOB = script(
  [...WITH_LETTERS, UPSERT],
  `
  local job = heldJob()
  if job and job.state == 'dead-lettered' then return { id = job.letterId, isNew = true } end
  if not job or job.state ~= 'running' then return nil end
  local letter = deliveredLetter()
  letter.state, letter.jobKey = 'open', given.key
  noteUncertainty(letter)
  storeMessage(letter)
  saveAndAudit(letter)
  job.state, job.reason, job.letterId = 'dead-lettered', letter.reason, letter.id
  job.updatedAt, job.dueAt = now, now
  if not given.wasAttempt then job.attempts = job.attempts - 1 end
  saveJob(given.key, job)
  return { id = letter.id, isNew = true }`,
  { runsWhenFull: true },
);

/** The same message reopens a letter that was redriven. A discarded or erased one stays so. */
const DEAD_LETTER_MESSAGE = script(
  [...WITH_LETTERS, HAS_ERASED_LETTER, UPSERT],
  `
  local job = readJob(told.jobKey)
  local isErased = job and job.state == 'erased' or hasErasedLetter(given.letters)
  local letter = deliveredLetter()
  local isFirst = letter.deliveries == 1
  local isNew = isFirst and not isErased or letter.state == 'redriven'
  if isFirst and isErased then letter.state = 'erased' end
  if isNew then letter.state = 'open' end
  if letter.state == 'open' and not letter.isCorrected then
    if isFirst then storeMessage(letter) end
    redis.call('HSET', root .. 'letter:' .. letter.id, 'resend', told.resend)
  end
  if letter.state == 'erased' then given.event.messageId = nil end
  saveAndAudit(letter)
  return { id = letter.id, isNew = isNew }`,
  { runsOnce: true },
);

export function deadLetter(
  redis: Connection,
  command: DeadLetterCommand,
): Promise<DeadLettered | undefined> {
  const { lease, attempt, letters, letter } = command;
  const given = { letter: letterOf(command), event: eventOf(command) };
  if (!lease) {
    return redis.run(DEAD_LETTER_MESSAGE, { ...given, letters: addressesOf(letters) }, letter.body);
  }
  const held = { key: hex(lease.key), token: lease.token, wasAttempt: attempt !== undefined };
  return redis.run(DEAD_LETTER_JOB, { ...given, ...held }, letter.body);
}

const NOTE = script(
  [JOBS, TRAIL],
  `
  local job = readJob(given.key)
  if not job then return end
  -- A broker's message id may be made from the subject's, so it is kept only where erasure looks.
  local isErasable = job.state ~= 'erased'
  for _, subject in ipairs(given.subjects) do
    isErasable = isErasable and contains(job.subjects, subject)
  end
  if not isErasable then given.event.messageId = nil end
  audit(given.key, given.event, { deadLetterId = job.state == 'dead-lettered' and job.letterId or nil })`,
  { runsOnce: true },
);

export function note(redis: Connection, command: NoteCommand): Promise<void> {
  const { key, subjectHashes } = command.message;
  const given = { key: key && hex(key), subjects: subjectHashes.map(hex), event: eventOf(command) };
  return redis.run(NOTE, given);
}
