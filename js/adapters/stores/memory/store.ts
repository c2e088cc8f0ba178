import { optionalFunction, optionalObject, refuseUnknown } from '../../../options.js';
import type { StoredHistory } from '../../../store/history.js';
import { OUTCOME_EVENTS, type OutcomesQuery, type OutcomeTally } from '../../../store/outcomes.js';
import type { PayloadRecords } from '../../../store/payloads.js';
import { MOST_OVERDUE_SHOWN, type StatusQuery, StatusSheet } from '../../../store/status.js';
import { createStore, type Store, type StoreAdapter } from '../../../store/store.js';
import { deadLetterRecords, stepsInOrder } from './dead-letters.js';
import { isUnfinished, MemoryJobs } from './jobs.js';
import { erase, prune } from './removal.js';
import { compact, hex, isUncertain, subjectsOf, Tables } from './tables.js';

export interface MemoryStoreOptions {
  /** The store's clock, by which leases, backoffs and payloads end. Default `Date.now`. */
  readonly now?: (() => number | Date) | undefined;
}

/** A whole store in this process's memory, for tests. It has no `ctx.transaction`. */
export function memoryStore(options: MemoryStoreOptions = {}): Store {
  optionalObject(options, "memoryStore's options", '{ now: () => time }');
  // Date.now is looked up at each call, so that fake timers move this clock too.
  const { now = () => Date.now(), ...rest } = options;
  refuseUnknown(rest, 'memoryStore');
  optionalFunction(now, 'now');
  return createStore(memoryAdapter(new Tables(() => Number(now()))));
}

export function memoryAdapter(tables: Tables): StoreAdapter {
  return {
    jobs: new MemoryJobs(tables),
    deadLetters: deadLetterRecords(tables),
    payloads: payloadRecords(tables),
    migrate: async () => [],
    history: async (key) => history(tables, hex(key)),
    subjectHistory: async (subjectHash, limit) => subjectHistory(tables, hex(subjectHash), limit),
    status: async (query) => status(tables, query),
    outcomes: async (query) => outcomes(tables, query),
    erase: async (command) => erase(tables, command),
    prune: async (command) => prune(tables, command),
  };
}

function payloadRecords({ payloads, now }: Tables): PayloadRecords {
  return {
    async put(keyHash, content, ttlMs) {
      const known = payloads.get(hex(keyHash));
      const payload =
        known && known.expiresAt > now() ? known : { content, expiresAt: now() + ttlMs };
      payloads.set(hex(keyHash), payload);
      return { content: payload.content, expiresAt: new Date(payload.expiresAt) };
    },
    async get(keyHash) {
      const payload = payloads.get(hex(keyHash));
      return payload && { content: payload.content, hasExpired: payload.expiresAt <= now() };
    },
  };
}

function history(tables: Tables, jobKey: string): StoredHistory | undefined {
  const trail = tables.trail.filter((entry) => entry.jobKey === jobKey);
  const events = structuredClone(trail.map(({ event }) => event));
  const job = tables.jobs.get(jobKey);
  if (job) {
    const { consumer, state, reason, version, attempts, deadLetterId } = job;
    const steps = stepsInOrder(job).map(([name, step]) =>
      compact<StoredHistory['steps'][number]>({
        name,
        startedAt: new Date(step.startedAt),
        finishedAt: step.finishedAt === undefined ? undefined : new Date(step.finishedAt),
        state: isUncertain(step)
          ? 'uncertain'
          : step.finishedAt === undefined
            ? 'not-performed'
            : 'done',
      }),
    );
    const dueAt = isUnfinished(job) ? new Date(job.dueAt) : undefined;
    const identifiers = { ...job.identifiers };
    const facts = { consumer, jobKey, identifiers, state, reason, version, attempts, dueAt };
    return compact<StoredHistory>({ ...facts, deadLetterId, steps, events });
  }
  const [letter] = [...tables.letters.values()]
    .filter((candidate) => candidate.jobKey === jobKey)
    .sort((a, b) => b.lastSeenAt - a.lastSeenAt);
  if (!letter) return undefined;
  const { consumer, reason, version, id: deadLetterId } = letter;
  const state = letter.state === 'erased' ? 'erased' : 'dead-lettered';
  const facts = {
    consumer,
    jobKey,
    identifiers: { ...letter.personal.identifiers },
    reason,
    version,
  };
  return compact<StoredHistory>({ ...facts, state, attempts: 0, deadLetterId, steps: [], events });
}

function subjectHistory(tables: Tables, subject: string, limit = Infinity): StoredHistory[] {
  const jobs = [...tables.jobs.values()].filter((job) => job.subjects.includes(subject));
  const ofLetters = [...tables.letters.values()].flatMap((letter) => {
    const { jobKey: key, createdAt } = letter;
    if (!key || !subjectsOf(letter).includes(subject)) return [];
    return tables.jobs.get(key) ?? { key, createdAt };
  });
  const oldestFirst = [...jobs, ...ofLetters].sort((a, b) => a.createdAt - b.createdAt);
  return [...new Set(oldestFirst.map(({ key }) => key))]
    .slice(-limit)
    .flatMap((key) => history(tables, key) ?? []);
}

function status(tables: Tables, { consumer: wanted, overdueAfterMs }: StatusQuery) {
  const sheet = new StatusSheet();
  for (const job of [...tables.jobs.values()].sort((a, b) => a.dueAt - b.dueAt)) {
    const tally = sheet.of(job.consumer);
    tally.jobs[job.state]++;
    if (!isUnfinished(job) || job.dueAt >= tables.now() - overdueAfterMs) continue;
    if (tally.overdue++ >= MOST_OVERDUE_SHOWN) continue;
    const { key: jobKey, identifiers, state, dueAt } = job;
    tally.oldestOverdue.push({
      jobKey,
      identifiers: { ...identifiers },
      state,
      dueAt: new Date(dueAt),
    });
  }
  for (const { consumer, state } of tables.letters.values()) {
    if (state === 'open') sheet.of(consumer).openDeadLetters++;
  }
  for (const { consumer, event } of tables.trail) {
    const { version, at } = event;
    if (version === undefined) continue;
    const tally = sheet.of(consumer);
    const others = tally.versions.filter((seen) => seen.version !== version);
    const versions = [...others, { version, lastSeenAt: new Date(at) }];
    tally.versions = versions.sort((a, b) => a.version - b.version);
  }
  return sheet.byName().filter(({ consumer }) => (wanted ?? consumer) === consumer);
}

function outcomes({ trail }: Tables, query: OutcomesQuery): OutcomeTally[] {
  return trail.flatMap(({ consumer, event: record }) => {
    const event = OUTCOME_EVENTS.find((name) => name === record.event);
    const step = Math.floor((record.at.getTime() - query.since) / query.stepMs);
    const isWanted = (query.consumer ?? consumer) === consumer && step >= 0 && step < query.steps;
    return event && isWanted ? { event, step, count: 1 } : [];
  });
}
