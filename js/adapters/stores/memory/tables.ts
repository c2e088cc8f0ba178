// The memory store's records. No method awaits anything, so each change is atomic.

import type { Change, Found, LetterChange, Wanted, Written } from '../../../store/adapter.js';
import type { HistoryEvent } from '../../../store/audit.js';
import type { OffloadRecord } from '../../../store/offloads.js';
import type { PayloadContent } from '../../../store/payloads.js';
import {
  compact,
  type JobRecord,
  jobAt,
  type LetterContent,
  type LetterRecord,
  letterAt,
  type StepRecord,
  stepAt,
  type TrailEvent,
} from '../../../store/stored.js';

export interface TrailEntry {
  readonly consumer: string;
  readonly jobKey: string | undefined;
  event: HistoryEvent;
}

export class Tables {
  readonly jobs = new Map<string, JobRecord>();
  /** Steps by their job's key, and then by name. */
  readonly steps = new Map<string, Map<string, StepRecord>>();
  readonly letters = new Map<string, LetterRecord>();
  readonly pulses = new Map<string, { id: string; text: string; at: number }>();
  readonly offloads = new Map<string, OffloadRecord & { time: number }>();
  readonly contents = new Map<string, LetterContent>();
  readonly payloads = new Map<
    string,
    { content?: PayloadContent | undefined; expiresAt: number }
  >();
  /** When each tombstone was left, by its hash. */
  readonly tombstones = new Map<string, number>();
  trail: TrailEntry[] = [];
  readonly #idsByHash = new Map<string, Set<string>>();
  #lastLetterId = 0;

  constructor(readonly now: () => number) {}

  read({ key = '', steps, letterId = '', lettersAt, tombstones = [], newLetter }: Wanted): Found {
    const now = this.now();
    const atPlaces = (lettersAt?.hashes ?? [])
      .flatMap((hash) => this.#withHash(hash))
      .filter(({ consumer }) => lettersAt?.consumers.includes(consumer));
    const times = tombstones.flatMap((hash) => this.tombstones.get(hash) ?? []);
    return {
      now,
      job: this.jobs.get(key),
      steps: steps ? [...(this.steps.get(key)?.values() ?? [])] : undefined,
      letters: atPlaces.concat(this.letters.get(letterId) ?? []),
      erasedAt: times.length > 0 ? Math.max(...times) : undefined,
      newLetter: newLetter ? { id: String(++this.#lastLetterId), createdAt: now } : undefined,
    };
  }

  write(change: Change): Written {
    if (!this.#isCurrent(change)) return undefined;
    const now = this.now();
    const { job, step, letter, event, forgets } = change;
    // Nothing here can be rolled back, so every copy is made before the first record is written.
    const newJob = job?.after && jobAt(job.after, now);
    const newStep = step && stepAt(step, now);
    const newLetter = letter && this.#letterAfter(letter, now);
    const entry = event && entryOf(event, now);
    if (forgets) this.#forget(change);
    if (newJob) this.jobs.set(newJob.key, newJob);
    if (newJob && newStep) {
      const steps = this.steps.get(newJob.key) ?? new Map();
      this.steps.set(newJob.key, steps.set(newStep.name, newStep));
    }
    if (newLetter) this.#putLetter(newLetter.record, newLetter.content);
    else if (letter?.before) this.#removeLetter(letter.before);
    if (entry) this.trail.push(entry);
    return now;
  }

  #withHash(hash: string): LetterRecord[] {
    return [...(this.#idsByHash.get(hash) ?? [])].flatMap((id) => this.letters.get(id) ?? []);
  }

  #isCurrent({ job, letter, unlessErased }: Change): boolean {
    const key = (job?.before ?? job?.after)?.key;
    if (key !== undefined && this.jobs.get(key)?.revision !== job?.before?.revision) return false;
    const erasures = unlessErased && this.read(unlessErased);
    if (erasures?.erasedAt !== undefined || erasures?.letters?.length) return false;
    const { consumer, hash, reason } = letter?.before ?? letter?.after ?? {};
    const stored = this.#withHash(hash ?? '').find(
      (other) => other.consumer === consumer && other.reason === reason,
    );
    return stored?.revision === letter?.before?.revision;
  }

  /** Copies of the letter and its content as the change leaves them, unless it removes them. */
  #letterAfter({ after, content, correctedBody }: LetterChange, now: number) {
    if (!after) return undefined;
    // Other stores keep `resend` as JSON, and a transport expects it back in that form.
    const resend = after.resend && JSON.parse(JSON.stringify(after.resend));
    const kept = content ?? this.contents.get(after.id);
    return {
      record: structuredClone({ ...letterAt(after, now), resend }),
      content: copyOf({ ...kept, ...(correctedBody && { correctedBody }) }),
    };
  }

  #putLetter(letter: LetterRecord, content: LetterContent): void {
    const { id, hash } = letter;
    this.letters.set(id, letter);
    this.contents.set(id, content);
    this.#idsByHash.set(hash, (this.#idsByHash.get(hash) ?? new Set<string>()).add(id));
  }

  #removeLetter({ id, hash }: LetterRecord): void {
    const ids = this.#idsByHash.get(hash) ?? new Set();
    for (const records of [this.letters, this.contents, ids]) records.delete(id);
    if (ids.size === 0) this.#idsByHash.delete(hash);
    this.trail = this.trail.filter(
      ({ event, jobKey = '' }) => event.deadLetterId !== id || this.jobs.has(jobKey),
    );
  }

  #forget({ job, letter, forgets }: Change): void {
    const key = forgets === 'job' ? job?.after?.key : undefined;
    if (key !== undefined) this.steps.delete(key);
    for (const entry of this.trail) {
      const { messageId, step, resolvedAs, ...kept } = entry.event;
      if (key ? entry.jobKey === key : kept.deadLetterId === letter?.before?.id) entry.event = kept;
    }
  }
}

function entryOf({ consumer, jobKey, ...details }: TrailEvent, now: number): TrailEntry {
  return { consumer, jobKey, event: compact({ at: new Date(now), ...details }) };
}

export function copyOf({ body, correctedBody, ...words }: LetterContent): LetterContent {
  const [first, second] = [body, correctedBody].map((bytes) => bytes && Buffer.from(bytes));
  return { ...words, body: first, correctedBody: second };
}
