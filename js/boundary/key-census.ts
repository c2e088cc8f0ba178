// Counts the messages that repeat the idempotency key of an earlier message.
import type { DecodedJob } from './identity.js';
import { fingerprint } from './wasm/core.js';

/**
 * The most keys that are remembered. A repeat after more than half this many keys may be missed.
 */
const MOST_KEYS = 100_000;

export interface KeyCounts {
  /**
   * Repeats with the same content or another version, which a consumer would skip as duplicates.
   */
  readonly repeated: number;
  /** Repeats with different content, which a consumer would dead-letter as `KEY_CONFLICT`. */
  readonly conflicting: number;
}

/** The census stores only hashes, and no content of any message. */
export class KeyCensus {
  readonly counts = { repeated: 0, conflicting: 0 };
  /** The keys are kept in two generations, so that the older generation can be dropped at once. */
  #recent = new Map<string, string>();
  #older = new Map<string, string>();

  /**
   * Like a consumer, this compares a message with the job's first message, if their versions match.
   */
  add(scope: string, { identity, comparable }: DecodedJob): void {
    const key = fingerprint(JSON.stringify([scope, identity.key]));
    const version = `${identity.version ?? ''}:`;
    const content = version + fingerprint(new TextDecoder().decode(comparable));
    const first = this.#recent.get(key) ?? this.#older.get(key);
    if (first !== undefined) {
      this.counts[first.startsWith(version) && first !== content ? 'conflicting' : 'repeated']++;
    }
    if (this.#recent.size === MOST_KEYS / 2)
      [this.#older, this.#recent] = [this.#recent, new Map()];
    this.#recent.set(key, first ?? content);
  }
}
