import { optionalFunction, optionalObject, refuseUnknown } from '../../../options.js';
import type { JobQuery, StoreAdapter } from '../../../store/adapter.js';
import { groupsOf } from '../../../store/cause.js';
import type { Selection } from '../../../store/dead-letter-filter.js';
import { EVERY_OPEN, isSelected, type Page } from '../../../store/dead-letter-filter.js';
import { OUTCOME_EVENTS, type OutcomesQuery, type OutcomeTally } from '../../../store/outcomes.js';
import type { PayloadRecords } from '../../../store/payloads.js';
import { MOST_OVERDUE_SHOWN, type StatusQuery, StatusSheet } from '../../../store/status.js';
import { createStore, type Store } from '../../../store/store.js';
import { isUnfinished, type JobRecord } from '../../../store/stored.js';
import { offloadRecords } from './offloads.js';
import { copyOf, Tables } from './tables.js';

/** The options of `memoryStore`. */
export interface MemoryStoreOptions {
  /**
   * The store's clock, which decides when leases, backoffs and payloads expire. Pass your own to
   * move time forward in a test. Default `Date.now`.
   */
  readonly now?: (() => number | Date) | undefined;
}

/**
 * Makes a store that keeps its records in memory, for tests. It does not support `ctx.transaction`.
 */
export function memoryStore(options: MemoryStoreOptions = {}): Store {
  optionalObject(options, "memoryStore's options", '{ now: () => time }');
  // Date.now is looked up at each call, so that fake timers move this clock too.
  const { now = () => Date.now(), ...rest } = options;
  refuseUnknown(rest, 'memoryStore');
  optionalFunction(now, 'now');
  return createStore(memoryAdapter(new Tables(() => Number(now()))));
}

export function memoryAdapter(tables: Tables): StoreAdapter {
  const { now, jobs, tombstones, payloads, pulses } = tables;
  return {
    read: async (wanted) => wanted.map((one) => tables.read(one)),
    write: async (changes) => changes.map((change) => tables.write(change)),
    payloads: payloadRecords(tables),
    offloads: offloadRecords(tables),
    pulses: {
      put: async (id, text) => void pulses.set(id, { id, text, at: now() }),
      list: async () => ({ now: now(), pulses: [...pulses.values()] }),
      remove: async (ids) => void remove(pulses, ({ id }) => ids.includes(id)),
    },
    migrate: async () => [],
    probe: async () => {},
    findJobs: async (query) => findJobs(tables, query),
    findLetters: async (selection, page) => findLetters(tables, selection, page),
    findLetterIds: async (selection) =>
      findLetters(tables, selection, EVERY_OPEN).map(({ id }) => id),
    async findMentions(text) {
      const matchingEvents = tables.trail.filter(({ event }) => event.messageId === text);
      const mentions = ({ key, message }: JobRecord) =>
        Object.values(message.identifiers).map(String).includes(text) ||
        matchingEvents.some(({ jobKey }) => jobKey === key);
      return [...jobs.values()]
        .filter(mentions)
        .map(({ key }) => key)
        .reverse();
    },
    groupLetters: async (selection) => groupsOf(findLetters(tables, selection, EVERY_OPEN)),
    readContents: async (ids) => ids.map((id) => copyOf(tables.contents.get(id) ?? {})),
    async readTrail(of) {
      const entries = tables.trail.filter(({ jobKey, event }) =>
        'id' in of ? event.deadLetterId === of.id : jobKey === of.jobKey,
      );
      return structuredClone(entries.map(({ event }) => event));
    },
    status: async (query) => status(tables, query),
    outcomes: async (query) => outcomes(tables, query),
    async leaveTombstone(hash) {
      tombstones.set(hash, now());
      // Wait for the next millisecond. A test may publish at once, and a message from the same
      // millisecond would count as published before the erasure.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    },
    async removeJobs(given) {
      const unchanged = given.filter(({ key, revision }) => jobs.get(key)?.revision === revision);
      const keys = new Set<string | undefined>(unchanged.map(({ key }) => key));
      for (const { key } of unchanged)
        for (const records of [jobs, tables.steps]) records.delete(key);
      tables.trail = tables.trail.filter(({ jobKey }) => !keys.has(jobKey));
      return keys.size;
    },
    async removeExpired({ tombstonesMs }) {
      remove(tombstones, (leftAt) => leftAt <= now() - tombstonesMs);
      return remove(payloads, ({ expiresAt }) => expiresAt <= now());
    },
  };
}

function remove<T>(records: Map<string, T>, isPast: (record: T) => boolean): number {
  return [...records].filter(([key, record]) => isPast(record) && records.delete(key)).length;
}

function payloadRecords({ payloads, now }: Tables): PayloadRecords {
  return {
    async put(keyHash, content, ttlMs) {
      const known = payloads.get(keyHash);
      const payload =
        known && known.expiresAt > now() ? known : { content, expiresAt: now() + ttlMs };
      payloads.set(keyHash, payload);
      return { content: payload.content, expiresAt: new Date(payload.expiresAt) };
    },
    async get(keyHash) {
      const payload = payloads.get(keyHash);
      return payload && { content: payload.content, hasExpired: payload.expiresAt <= now() };
    },
    async erase(subjectHash, isDryRun) {
      const own = [...payloads.values()].filter(
        ({ content }) => content?.subjectHash === subjectHash,
      );
      for (const payload of isDryRun ? [] : own) payload.content = undefined;
      return own.length;
    },
  };
}

function findJobs({ jobs }: Tables, query: JobQuery): JobRecord[] {
  if ('subjectHash' in query) {
    const own = [...jobs.values()].filter(({ message }) =>
      message.subjectHashes.includes(query.subjectHash),
    );
    return own.reverse().slice(0, query.limit);
  }
  if ('waitingOf' in query) {
    const isWanted = (job: JobRecord) =>
      job.consumer === query.waitingOf && job.state === 'waiting';
    return [...jobs.values()]
      .filter(isWanted)
      .sort((a, b) => a.dueAt - b.dueAt)
      .slice(0, query.limit);
  }
  const { createdUntil, after, limit } = query;
  const byAge = (a: JobRecord, b: JobRecord) =>
    a.createdAt - b.createdAt || a.key.localeCompare(b.key);
  const isNext = (job: JobRecord) =>
    job.createdAt <= createdUntil && (!after || byAge(job, after) > 0);
  return [...jobs.values()].filter(isNext).sort(byAge).slice(0, limit);
}

function findLetters({ letters }: Tables, selection: Selection, page: Page) {
  const { state, after, limit } = page;
  const order = (a: string, b: string) => (Number(a) - Number(b)) * (page.isNewestFirst ? -1 : 1);
  return [...letters.values()]
    .filter(
      (letter) => (state === 'any' || letter.state === state) && isSelected(letter, selection),
    )
    .filter(({ id }) => after === undefined || order(id, after) > 0)
    .sort((a, b) => order(a.id, b.id))
    .slice(0, limit);
}

function status(tables: Tables, { consumer: wanted, overdueAfterMs }: StatusQuery) {
  const sheet = new StatusSheet();
  for (const job of [...tables.jobs.values()].sort((a, b) => a.dueAt - b.dueAt)) {
    const tally = sheet.of(job.consumer);
    tally.jobs[job.state]++;
    if (!isUnfinished(job) || job.dueAt >= tables.now() - overdueAfterMs) continue;
    if (tally.overdue++ >= MOST_OVERDUE_SHOWN) continue;
    const { key: jobKey, message, state, dueAt } = job;
    tally.oldestOverdue.push({
      jobKey,
      identifiers: { ...message.identifiers },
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
