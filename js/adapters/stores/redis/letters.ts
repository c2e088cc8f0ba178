// A dead letter's record, and the indexes that follow it.
//   letter:<id>                  hash: record in MessagePack, body, correctedBody, resend and failure
//   letters:last-id              counter
//   letters:by-last-seen         sorted set of ids
//   letters:causes:<class>       sorted set of the causes that have letters in that class, by name
//   letters:hashed:<hash>        hash: the id for each consumer and reason
// Those that `indexesOf` names are sorted sets of ids, by id.

import { asLabel } from '../../../store/audit.js';
import { CAUSE_MEMBERS, type Cause, causeOf } from '../../../store/cause.js';
import type { DeadLetterCommand, LetterAddresses } from '../../../store/commands.js';
import type { DeadLetter } from '../../../store/dead-letters.js';
import { type DescribedStep, inOrder, JOBS, STEPS } from './jobs.js';
import { hex, type List, type Sealed, seal, unseal } from './script.js';
import { TRAIL } from './trail.js';

export const HAS_ERASED_LETTER = `
  local function hasErasedLetter(addresses)
    for _, hash in ipairs(addresses.hashes) do
      for _, id in ipairs(redis.call('HVALS', root .. 'letters:hashed:' .. hash)) do
        local letter = unpacked(redis.call('HGET', root .. 'letter:' .. id, 'record'))
        if letter and letter.state == 'erased' and contains(addresses.consumers, letter.consumer) then
          return true
        end
      end
    end
    return false
  end`;

const LETTERS = `
  local function readLetter(id)
    return unpacked(redis.call('HGET', root .. 'letter:' .. id, 'record'))
  end

  -- A JSON array of its members.
  local function causeName(cause)
    return '[' .. table.concat({ ${CAUSE_MEMBERS.map((name) => `cause.${name}`).join(', ')} }, ',') .. ']'
  end

  -- Letters are indexed by cause within each of their classes.
  local function classesOf(letter)
    if not letter then return {} end
    return { letter.state, letter.state == 'open' and letter.isUncertain and 'uncertain' or nil }
  end

  local function causeIndex(class, name)
    return root .. 'letters:cause:' .. class .. ':' .. redis.sha1hex(name)
  end

  local function indexesOf(letter)
    local names = { 'any', unpack(classesOf(letter)) }
    for _, subject in ipairs(letter.subjects) do names[#names + 1] = 'of:' .. subject end
    for _, subject in ipairs(letter.addedSubjects or {}) do names[#names + 1] = 'of:' .. subject end
    if #letter.subjects == 0 and letter.state ~= 'erased' then names[#names + 1] = 'ownerless' end
    if letter.state == 'open' then names[#names + 1] = 'open-of-consumer:' .. letter.consumer end
    if letter.jobKey then
      names[#names + 1] = 'of-job:' .. letter.jobKey
      if letter.state == 'open' then names[#names + 1] = 'open-of-job:' .. letter.jobKey end
    end
    local indexes = {}
    for _, name in ipairs(names) do indexes[root .. 'letters:' .. name] = true end
    for _, class in ipairs(classesOf(letter)) do indexes[causeIndex(class, causeName(letter.cause))] = true end
    return indexes
  end

  -- With no \`letter\`, it removes the one that has this id.
  local function replaceLetter(id, letter)
    local old = readLetter(id)
    local before, after = old and indexesOf(old) or {}, letter and indexesOf(letter) or {}
    budget = budget - 2
    if letter then
      redis.call('HSET', root .. 'letter:' .. id, 'record', cmsgpack.pack(letter))
      redis.call('ZADD', root .. 'letters:by-last-seen', letter.lastSeenAt, id)
    else
      redis.call('UNLINK', root .. 'letter:' .. id)
      redis.call('ZREM', root .. 'letters:by-last-seen', id)
    end
    for index in pairs(before) do
      if not after[index] then redis.call('ZREM', index, id) end
    end
    for index in pairs(after) do
      if not before[index] then redis.call('ZADD', index, id, id) end
    end
    for _, class in ipairs(classesOf(old)) do
      if redis.call('EXISTS', causeIndex(class, causeName(old.cause))) == 0 then
        redis.call('ZREM', root .. 'letters:causes:' .. class, causeName(old.cause))
      end
    end
    for _, class in ipairs(classesOf(letter)) do
      redis.call('ZADD', root .. 'letters:causes:' .. class, 0, causeName(letter.cause))
    end
  end

  local function addressOf(letter)
    return root .. 'letters:hashed:' .. letter.hash, letter.reason .. ' ' .. letter.consumer
  end

  -- A letter notes each trail that names it, since a correction may give it another key.
  local function trailFor(letter, jobKey)
    local trail = jobKey or 'letter-' .. letter.id
    if not contains(letter.trails, trail) then table.insert(letter.trails, trail) end
    return trail
  end

  local function saveWithEvent(letter, event)
    event.deadLetterId = letter.id
    addEvent(trailFor(letter, letter.jobKey), event)
    replaceLetter(letter.id, letter)
  end

  local function removeBodies(letter)
    local key = root .. 'letter:' .. letter.id
    budget = budget - redis.call('HSTRLEN', key, 'body') / 65536
    redis.call('HDEL', key, 'body', 'correctedBody', 'resend', 'failure')
    letter.isCorrected = nil
  end

  -- A conflicting message has a job's key, but is not that job's letter.
  local function jobOf(letter)
    local job = readJob(letter.jobKey)
    if job and job.letterId == letter.id then return job end
  end

  local function noteUncertainty(letter)
    letter.isUncertain = #uncertainSteps(letter.jobKey) > 0 or nil
  end

  local function uncertainStepsOf(letter)
    return letter.isUncertain and jobOf(letter) and uncertainSteps(letter.jobKey) or {}
  end`;

/** The parts of a script that reads or writes dead letters. */
export const WITH_LETTERS = [JOBS, STEPS, TRAIL, LETTERS];

export const addressesOf = ({ consumers, hashes }: LetterAddresses) => ({
  consumers,
  hashes: hashes.map(hex),
});

/** Each member as JSON, which is how Lua compares them. */
export function sealCause(cause: { readonly [Member in keyof Cause]?: unknown }) {
  return Object.fromEntries(CAUSE_MEMBERS.map((name) => [name, seal(cause[name])]));
}

export function causeNamed(name: string): Cause {
  const members: unknown[] = JSON.parse(name);
  return Object.fromEntries(CAUSE_MEMBERS.map((member, i) => [member, members[i]])) as never;
}

/** What a command says of its letter. */
export function letterOf({ message, letter, letters, reason, error }: DeadLetterCommand) {
  const { consumer, key, version, bytes, identifiers } = message;
  const { issues = [], hint, errorMessage, stack, jobType: type } = letter;
  return {
    consumer,
    reason,
    hash: hex(letters.hashes[0]),
    jobKey: key && hex(key),
    bytes,
    cause: sealCause(
      causeOf({ consumer, reason, issues, version, error, ...(type !== undefined && { type }) }),
    ),
    diagnosis: seal({ error, issues, hint }),
    subjects: message.subjectHashes.map(hex),
    personal: seal({ identifiers, messageId: asLabel(message.messageId) }),
    resend: seal(letter.resend),
    failure: seal({ errorMessage: errorMessage || undefined, stack: stack || undefined }),
  };
}

export interface StoredLetter
  extends Pick<DeadLetter, 'id' | 'consumer' | 'reason' | 'state' | 'bytes' | 'deliveries'> {
  jobKey?: string;
  createdAt: number;
  lastSeenAt: number;
  cause: { version: Sealed<number | null>; type: Sealed<string | null> };
  diagnosis: Sealed<Pick<DeadLetter, 'error' | 'issues' | 'hint'>>;
  personal?: Sealed<Pick<DeadLetter, 'identifiers' | 'messageId'>>;
  isCorrected?: true;
  uncertainSteps?: List<DescribedStep>;
}

export function toDeadLetter(letter: StoredLetter): DeadLetter {
  const { id, consumer, reason, state, jobKey, bytes, deliveries, isCorrected } = letter;
  const { identifiers = {}, messageId } = unseal(letter.personal) ?? {};
  const { error, issues, hint } = unseal(letter.diagnosis);
  const type = unseal(letter.cause.type);
  return {
    id,
    consumer,
    ...(type !== null && { type }),
    reason,
    state,
    jobKey,
    identifiers,
    messageId,
    version: unseal(letter.cause.version) ?? undefined,
    bytes,
    deliveries,
    createdAt: new Date(letter.createdAt),
    lastSeenAt: new Date(letter.lastSeenAt),
    error,
    issues,
    hint,
    uncertainSteps: inOrder(letter.uncertainSteps).map(({ name }) => name),
    ...(isCorrected && { isCorrected }),
  };
}
