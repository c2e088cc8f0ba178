// Counts the messages whose idempotency key an earlier message had too.
import type { DecodedJob } from './identity.js';
import { fingerprint } from './wasm/core.js';

/** A key that comes again after more than half this many others may go unnoticed. */
const MOST_KEYS = 100_000;

export interface KeyCounts {
  /** With the same content, so that a consumer would skip the message as a duplicate. */
  readonly repeated: number;
  /** With other content, so that it would be a dead letter. */
  readonly conflicting: number;
}

/** It keeps hashes, and nothing of any message. */
export class KeyCensus {
  readonly counts = { repeated: 0, conflicting: 0 };
  /** Two generations, so that the older one can be dropped whole. */
  #recent = new Map<string, string>();
  #older = new Map<string, string>();

  /** A consumer compares a message with the job's first one, and only within one version. */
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
