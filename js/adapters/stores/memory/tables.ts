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
    if (forgets) this.#forget(change);
    if (job?.after) this.jobs.set(job.after.key, jobAt(job.after, now));
    if (job?.after && step) {
      const steps = this.steps.get(job.after.key) ?? new Map();
      this.steps.set(job.after.key, steps.set(step.name, stepAt(step, now)));
    }
    if (letter) this.#writeLetter(letter, now);
    if (event) {
      const { consumer, jobKey, ...details } = event;
      this.trail.push({ consumer, jobKey, event: compact({ at: new Date(now), ...details }) });
    }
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

  #writeLetter({ before, after, content, correctedBody }: LetterChange, now: number): void {
    const { id, hash } = (after ?? before) as LetterRecord;
    const ids = this.#idsByHash.get(hash) ?? new Set();
    if (after) {
      // Other stores keep `resend` as JSON, and a transport expects it back in that form.
      const resend = after.resend && JSON.parse(JSON.stringify(after.resend));
      this.letters.set(id, structuredClone({ ...letterAt(after, now), resend }));
      this.#idsByHash.set(hash, ids.add(id));
      const kept = content ?? this.contents.get(id);
      this.contents.set(id, copyOf({ ...kept, ...(correctedBody && { correctedBody }) }));
      return;
    }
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

export function copyOf({ body, correctedBody, ...words }: LetterContent): LetterContent {
  const [first, second] = [body, correctedBody].map((bytes) => bytes && Buffer.from(bytes));
  return { ...words, body: first, correctedBody: second };
}
