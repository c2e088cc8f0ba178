// Taking a job, and keeping it.
import type { ClaimCommand, Lease } from '../../../store/commands.js';
import type { Claim } from '../../../store/records.js';
import type { Connection } from './connection.js';
import { JOBS } from './jobs.js';
import { addressesOf, HAS_ERASED_LETTER } from './letters.js';
import { hex, type Sealed, script, seal, unseal } from './script.js';
import { eventOf, TRAIL } from './trail.js';

const REFUSAL = `
  local function conflict(job)
    local hasSameContent = false
    for _, hash in ipairs(given.contentHashes) do
      hasSameContent = hasSameContent or contains(job.contentHashes, hash)
    end
    local otherContract = job.contract ~= given.contract and job.contract or nil
    -- With no steps that it could take for its own, it may be a contract that has just been renamed.
    local mayBeRenamed = otherContract and isUnfinished(job.state) and hasSameContent
      and redis.call('EXISTS', root .. 'steps:' .. given.key) == 0
    local isComparable = not given.ignoresConflicts and job.version == given.version
    if otherContract and not mayBeRenamed or isComparable and not hasSameContent then
      return { found = 'conflict', otherContract = otherContract }
    end
  end

  -- A lease from before a restart could not be renewed, so its holder gets one more lease's time.
  -- Redis counts its uptime in whole seconds, which may be one off either way.
  local function isJustAfterRestart(job)
    local info = redis.pcall('INFO', 'server')
    local seconds = type(info) == 'string' and info:match('uptime_in_seconds:(%d+)')
    if not seconds then return false end
    return job.updatedAt < clock - (seconds + 1) * 1000 and (seconds - 1) * 1000 < given.leaseMs
  end

  -- Why a known job cannot be claimed now, if it cannot.
  local function refusal(job)
    if job.state == 'erased' then return { found = 'erased' } end
    local clash = conflict(job)
    if clash then return clash end
    if job.state == 'completed' then return { found = 'completed' }, job.result end
    if job.state == 'dead-lettered' then
      return job.letterId and { found = job.state, reason = job.reason or '', deadLetterId = job.letterId }
    end
    local isFree = job.dueAt <= now
      and (job.state == 'waiting' or given.takesOver and not isJustAfterRestart(job))
    return not isFree and {
      found = job.state, dueInMs = job.dueAt - now, attempts = job.attempts, takeovers = job.takeovers or 0,
    }
  end`;

const CLAIM = script(
  [JOBS, TRAIL, HAS_ERASED_LETTER, REFUSAL],
  `
  local function claimed(job)
    return {
      found = 'claimed', attempt = job.attempts, deferrals = job.deferrals or 0,
      ageMs = now - job.openedAt, reason = job.reason,
    }
  end

  local job = readJob(given.key)
  if not job then
    if hasErasedLetter(given.letters) then return { found = 'erased' } end
    job = newJob(given.event.consumer, 'waiting')
    job.identifiers = given.identifiers
  elseif job.token == given.token and job.state == 'running' then
    -- The client has sent this claim again, after losing its reply.
    return claimed(job)
  else
    local refused, result = refusal(job)
    if refused then return refused, result end
  end

  if job.state == 'dead-lettered' then job.openedAt = now end
  job.reason = job.state == 'running' and 'LEASE_EXPIRED' or nil
  if job.reason then job.takeovers = (job.takeovers or 0) + 1 end
  job.state, job.token, job.attempts, job.letterId = 'running', given.token, job.attempts + 1, nil
  job.updatedAt, job.dueAt = now, now + given.leaseMs
  job.contract, job.version, job.contentHashes = given.contract, given.version, given.contentHashes
  for _, subject in ipairs(given.subjects) do
    if not contains(job.subjects, subject) then
      table.insert(job.subjects, subject)
      redis.call('ZADD', root .. 'jobs:of:' .. subject, now, given.key)
    end
  end
  saveJob(given.key, job)
  audit(given.key, given.event, { attempt = job.attempts, reason = job.reason })
  return claimed(job)`,
);

type Answer =
  Exclude<Claim, { found: 'conflict' }> | { found: 'conflict'; otherContract?: Sealed<string> };

export async function claim(redis: Connection, command: ClaimCommand): Promise<Claim> {
  const { message, lease, contentHash, comparableHash } = command;
  const { answer, bytes } = await redis.runForBytes<Answer>(CLAIM, {
    key: hex(lease.key),
    token: lease.token,
    leaseMs: lease.leaseMs,
    contract: seal(command.contract),
    version: seal(message.version),
    identifiers: seal(message.identifiers),
    subjects: message.subjectHashes.map(hex),
    contentHashes: contentHashesOf(contentHash, comparableHash),
    ignoresConflicts: command.ignoresConflicts,
    takesOver: command.takesOver,
    letters: addressesOf(command.letters),
    event: eventOf(command),
  });
  switch (answer.found) {
    case 'claimed':
      return { ...answer, reason: answer.reason };
    case 'completed':
    case 'erased':
      return { found: answer.found, result: bytes };
    case 'conflict':
      return { found: answer.found, otherContract: unseal(answer.otherContract) };
    default:
      return answer;
  }
}

export function contentHashesOf(content: Buffer, comparable: Buffer): string[] {
  return (content.equals(comparable) ? [content] : [content, comparable]).map((hash) =>
    hash.toString('base64url'),
  );
}

/** A renewal that arrives after the attempt has ended must not undo its backoff. */
const RENEW = script(
  [JOBS],
  `
  local job = heldJob()
  if job and job.state == 'running' then
    job.updatedAt, job.dueAt = now, now + given.leaseMs
    saveJob(given.key, job)
  end
  return job ~= nil`,
  { runsWhenFull: true },
);

export function renew(redis: Connection, { key, token, leaseMs }: Lease): Promise<boolean> {
  return redis.run(RENEW, { key: hex(key), token, leaseMs });
}

const HAS_ENDED = script(
  [JOBS],
  `
  local job = readJob(given.key)
  return job ~= nil and not isUnfinished(job.state)`,
);

export function hasEnded(redis: Connection, key: Buffer): Promise<boolean> {
  return redis.run(HAS_ENDED, { key: hex(key) });
}
