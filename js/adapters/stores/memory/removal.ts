import type { EraseCommand, Erased, PruneCommand, Pruned } from '../../../store/removal.js';
import { hex, type Job, type Letter, subjectsOf, type Tables, type TrailEntry } from './tables.js';

export function erase(tables: Tables, command: EraseCommand): Erased {
  const { subjectHash, mention, actor } = command;
  const subject = hex(subjectHash);
  const jobs = [...tables.jobs.values()].filter((job) => job.subjects.includes(subject));
  const jobsByKey = new Map<string | undefined, Job>(jobs.map((job) => [job.key, job]));
  const letters = [...tables.letters.values()].filter((letter) => {
    const { state, jobKey, personal } = letter;
    const { subjects = [], body, correctedBody } = personal;
    const job = jobsByKey.get(jobKey);
    if (subjectsOf(letter).includes(subject)) return true;
    if (subjects.length > 0) return job?.subjects.includes(subjects[0]);
    const isMentioned = mention && [body, correctedBody].some((bytes) => bytes?.includes(mention));
    return state !== 'erased' && (job !== undefined || (isMentioned && !tables.jobOf(letter)));
  });
  const payloads = [...tables.payloads.values()].filter(({ content }) =>
    content?.subjectHash.equals(subjectHash),
  );
  const counts = { jobs: jobs.length, deadLetters: letters.length, payloads: payloads.length };
  if (command.isDryRun) return counts;
  tables.tombstones.set(hex(command.tombstone), tables.now());
  for (const letter of letters) {
    tables.addToTrail(letter, { event: 'erased', deadLetterId: letter.id, actor });
    Object.assign(letter, { state: 'erased', personal: {} } satisfies Partial<Letter>);
    if (letter.jobKey === undefined || tables.jobs.has(letter.jobKey)) continue;
    tables.addJob(letter.jobKey, letter.consumer, 'erased').version = letter.version;
  }
  const ids = new Set<string | undefined>(letters.map((letter) => letter.id));
  for (const entry of tables.trail) {
    if (!jobsByKey.has(entry.jobKey) && !ids.has(entry.event.deadLetterId)) continue;
    const { messageId, step, resolvedAs, ...kept } = entry.event;
    entry.event = kept;
  }
  const keysOfLetters = new Set(letters.map(({ jobKey }) => jobKey));
  for (const job of jobs) {
    job.steps.clear();
    Object.assign(job, {
      state: 'erased',
      token: undefined,
      subjects: [],
      identifiers: {},
      contentHashes: [],
      result: null,
      reason: undefined,
      dueAt: tables.now(),
      updatedAt: tables.now(),
    } satisfies Partial<Job>);
    if (keysOfLetters.has(job.key)) continue;
    tables.addToTrail({ consumer: job.consumer, jobKey: job.key }, { event: 'erased', actor });
  }
  for (const payload of payloads) payload.content = undefined;
  return counts;
}

export function prune(tables: Tables, { jobsMs, deadLettersMs }: PruneCommand): Pruned {
  const now = tables.now();
  const letters = remove(tables.letters, ({ lastSeenAt }) => lastSeenAt <= now - deadLettersMs);
  for (const letter of letters.values()) {
    const others = tables.lettersByHash.get(letter.hash)?.filter((other) => other !== letter) ?? [];
    if (others.length > 0) tables.lettersByHash.set(letter.hash, others);
    else tables.lettersByHash.delete(letter.hash);
    const job = tables.jobOf(letter);
    if (letter.state === 'open' && job?.state === 'dead-lettered') {
      Object.assign(job, { deadLetterId: undefined, attempts: 0 });
    }
  }
  const open = [...tables.letters.values()].filter(({ state }) => state === 'open');
  const redrivable = new Set(open.map(({ jobKey }) => jobKey));
  const jobs = remove(
    tables.jobs,
    (job) => Math.max(job.updatedAt, job.dueAt) <= now - jobsMs && !redrivable.has(job.key),
  );
  tables.trail = tables.trail.flatMap((entry): TrailEntry[] => {
    const { jobKey = '' } = entry;
    if (jobs.has(jobKey)) return [];
    if (!letters.has(entry.event.deadLetterId ?? '')) return [entry];
    // What stays in a job's trail loses its message id, since the letter may be another subject's.
    const { messageId, ...event } = entry.event;
    return tables.jobs.has(jobKey) ? [{ ...entry, event }] : [];
  });
  remove(tables.tombstones, (leftAt) => leftAt <= now - jobsMs);
  const payloads = remove(tables.payloads, ({ expiresAt }) => expiresAt <= now);
  return { jobs: jobs.size, deadLetters: letters.size, payloads: payloads.size };
}

function remove<T>(records: Map<string, T>, isPast: (record: T) => boolean): Map<string, T> {
  const removed = new Map([...records].filter(([, record]) => isPast(record)));
  for (const key of removed.keys()) records.delete(key);
  return removed;
}
