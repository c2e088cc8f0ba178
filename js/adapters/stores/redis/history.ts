import type { Identifiers } from '../../../boundary/identity.js';
import type { StoredHistory } from '../../../store/history.js';
import type { Connection } from './connection.js';
import { type DescribedStep, inOrder } from './jobs.js';
import { type StoredLetter, toDeadLetter, WITH_LETTERS } from './letters.js';
import { compact, hex, itemsOf, type List, type Sealed, script, unseal } from './script.js';
import { list } from './selection.js';
import { type StoredEvent, TRAIL_READING, toEvent } from './trail.js';

const HISTORY = script(
  [...WITH_LETTERS, TRAIL_READING],
  `
  local found = { job = readJob(given.key), steps = describeSteps(given.key), events = {} }
  eachEvent(given.key, nil, function(event) table.insert(found.events, event) end)
  if found.job then
    found.job.result = nil
    found.createdAt = tonumber(redis.call('ZSCORE', root .. 'jobs:by-age', given.key))
    return found
  end
  -- A message that was only ever refused is told by its latest letter.
  for _, id in ipairs(redis.call('ZREVRANGE', root .. 'letters:of-job:' .. given.key, 0, 99)) do
    local letter = readLetter(id)
    if letter then
      if not found.letter or letter.lastSeenAt > found.letter.lastSeenAt then found.letter = letter end
      found.createdAt = letter.createdAt
    end
  end
  return found`,
);

interface Found {
  job?: Pick<StoredHistory, 'consumer' | 'state' | 'reason' | 'attempts'> & {
    identifiers?: Sealed<Identifiers>;
    version?: Sealed<number>;
    dueAt: number;
    letterId?: string;
  };
  letter?: StoredLetter;
  createdAt: number;
  steps: List<DescribedStep>;
  events: List<StoredEvent>;
}

function toHistory(jobKey: string, { job, letter, ...found }: Found): StoredHistory | undefined {
  const events = itemsOf(found.events).map(toEvent);
  if (job) {
    const { consumer, state, reason, attempts, letterId: deadLetterId } = job;
    return compact<StoredHistory>({
      ...{ consumer, jobKey, state, reason, attempts, deadLetterId, events },
      identifiers: unseal(job.identifiers) ?? {},
      version: unseal(job.version),
      dueAt: state === 'running' || state === 'waiting' ? new Date(job.dueAt) : undefined,
      steps: inOrder(found.steps).map(({ startedAt, finishedAt, ...step }) => ({
        ...step,
        startedAt: new Date(startedAt),
        ...(finishedAt !== undefined && { finishedAt: new Date(finishedAt) }),
      })),
    });
  }
  if (!letter) return undefined;
  const { consumer, identifiers, reason, version, id: deadLetterId } = toDeadLetter(letter);
  const state = letter.state === 'erased' ? 'erased' : 'dead-lettered';
  const facts = { consumer, jobKey, identifiers, reason, version, deadLetterId };
  return compact<StoredHistory>({ ...facts, state, attempts: 0, steps: [], events });
}

export async function history(redis: Connection, key: Buffer): Promise<StoredHistory | undefined> {
  return toHistory(hex(key), await redis.run(HISTORY, { key: hex(key) }));
}

const NEWEST_JOBS = script(
  [],
  "return redis.call('ZREVRANGE', root .. 'jobs:of:' .. given.subject, given.from, given.to)",
);

const KEYS_AT_ONCE = 500;
/** Redis runs all that one connection has sent before it turns to the next. */
const HISTORIES_AT_ONCE = 20;

async function newestKeys(redis: Connection, subjectHash: Buffer, limit: number) {
  const keys: string[] = [];
  for (let from = 0; from === keys.length && from < limit; from += KEYS_AT_ONCE) {
    const to = Math.min(from + KEYS_AT_ONCE, limit) - 1;
    keys.push(
      ...itemsOf<string>(await redis.run(NEWEST_JOBS, { subject: hex(subjectHash), from, to })),
    );
  }
  const ofLetters = new Set<string>();
  for (let after: string | undefined; ofLetters.size < limit; ) {
    const page = {
      state: 'any',
      isNewestFirst: true,
      after,
      limit: Math.min(limit, KEYS_AT_ONCE),
    } as const;
    const letters = await list(redis, { subjectHash }, page);
    for (const { jobKey } of letters) if (jobKey) ofLetters.add(jobKey);
    if (letters.length < page.limit) break;
    after = letters[page.limit - 1].id;
  }
  return [...new Set([...keys.reverse(), ...[...ofLetters].reverse()])];
}

export async function subjectHistory(redis: Connection, subjectHash: Buffer, limit = Infinity) {
  const keys = await newestKeys(redis, subjectHash, limit);
  const read = async (key: string) => ({ key, found: await redis.run<Found>(HISTORY, { key }) });
  const jobs: Awaited<ReturnType<typeof read>>[] = [];
  for (let from = 0; from < keys.length; from += HISTORIES_AT_ONCE) {
    jobs.push(...(await Promise.all(keys.slice(from, from + HISTORIES_AT_ONCE).map(read))));
  }
  return jobs
    .sort((a, b) => a.found.createdAt - b.found.createdAt)
    .flatMap(({ key, found }) => toHistory(key, found) ?? [])
    .slice(-limit);
}
