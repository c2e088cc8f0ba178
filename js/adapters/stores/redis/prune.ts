import type { PruneCommand, Pruned } from '../../../store/removal.js';
import type { Connection } from './connection.js';
import { JOBS } from './jobs.js';
import { WITH_LETTERS } from './letters.js';
import { PAYLOADS } from './payloads.js';
import { type Script, script } from './script.js';
import { consumersOf } from './status.js';
import { TRAIL_READING } from './trail.js';

/**
 * Goes through the members of an index whose scores, in `unitMs`, are past retention. `removal`
 * says whether it removed one. Those that stay are counted, and the next call steps over them. A member
 * may have no record, if Redis has evicted it.
 */
const sweep = (parts: string[], removal: string) =>
  script(
    parts,
    `
    local cutoff, index = given.cutoff or now - given.retentionMs, root .. given.index
    local function remove(member) ${removal}
    end
    local entries = redis.call('ZRANGE', index, given.kept, given.kept + given.batchSize - 1, 'WITHSCORES')
    local progress = { cutoff = cutoff, removed = 0, kept = given.kept, isDone = #entries == 0 }
    for i = 1, #entries, 2 do
      progress.isDone = entries[i + 1] * given.unitMs > cutoff
      if progress.isDone or budget <= 0 then break end
      if remove(entries[i]) then
        redis.call('ZREM', index, entries[i])
        progress.removed = progress.removed + 1
      else
        progress.kept = progress.kept + 1
      end
    end
    return progress`,
    { runsOnce: true, runsWhenFull: true },
  );

const OF_LETTERS = sweep(
  [...WITH_LETTERS, TRAIL_READING],
  `
      local letter = readLetter(member)
      if not letter then return true end
      local job = jobOf(letter)
      if job and job.state == 'dead-lettered' and letter.state == 'open' then
        job.letterId, job.attempts = nil, 0
        saveJob(letter.jobKey, job)
      end
      for _, trail in ipairs(letter.trails) do
        if redis.call('EXISTS', root .. 'job:' .. trail) == 1 then
          -- What stays in a job's trail loses its message id, since the letter may be another subject's.
          removeFromEvents(trail, member, { 'messageId' })
        else
          local key = root .. 'trail:' .. trail
          eachEvent(trail, member, function(_, position) redis.call('LSET', key, position, '') end)
          redis.call('LREM', key, 0, '')
        end
      end
      removeBodies(letter)
      redis.call('HDEL', addressOf(letter))
      replaceLetter(member, nil)
      return true`,
);

const OF_JOBS = sweep(
  [JOBS],
  `
      local job = readJob(member)
      if job then
        if math.max(job.updatedAt, job.dueAt) > cutoff
          or redis.call('EXISTS', root .. 'letters:open-of-job:' .. member) == 1 then return false end
        budget = budget - 1
        forgetSubjects(member, job)
        recount(member, job.consumer, nil)
      end
      redis.call('UNLINK', root .. 'job:' .. member, root .. 'steps:' .. member, root .. 'trail:' .. member)
      return true`,
);

const OF_PAYLOADS = sweep(
  [PAYLOADS],
  `
      erasePayload(member, redis.call('HGET', root .. 'payload:' .. member, 'subject'))
      redis.call('DEL', root .. 'payload:' .. member)
      return true`,
);

const OF_OUTCOMES = sweep([], "redis.call('UNLINK', root .. 'outcomes:' .. member) return true");
const OF_INDEX_ALONE = sweep([], 'return true');

const LARGEST_BATCH = 250;
const HOUR_MS = 3_600_000;

export async function prune(redis: Connection, command: PruneCommand): Promise<Pruned> {
  const { jobsMs, deadLettersMs } = command;
  const batchSize = Math.min(command.batchSize, LARGEST_BATCH);

  async function run(sweeping: Script, index: string, retentionMs: number, unitMs = 1) {
    let progress = { kept: 0, removed: 0, isDone: false };
    let total = 0;
    while (!progress.isDone) {
      progress = await redis.run(sweeping, { ...progress, index, retentionMs, unitMs, batchSize });
      total += progress.removed;
    }
    return total;
  }

  const deadLetters = await run(OF_LETTERS, 'letters:by-last-seen', deadLettersMs);
  const jobs = await run(OF_JOBS, 'jobs:by-age', jobsMs);
  const payloads = await run(OF_PAYLOADS, 'payloads:by-expiry', 0);
  await run(OF_INDEX_ALONE, 'tombstones', jobsMs);
  // Counts stay for as long as any record that they count.
  const longestMs = Math.max(jobsMs, deadLettersMs);
  await run(OF_OUTCOMES, 'outcomes', longestMs + HOUR_MS, HOUR_MS);
  for (const consumer of await consumersOf(redis)) {
    await run(OF_INDEX_ALONE, `versions:${consumer}`, longestMs);
  }
  return { jobs, deadLetters, payloads };
}
