const SLOTS = 512;
const WORDS_PER_SLOT = 8;

/**
 * The JSON text of keys that were written lately. Keys are about half of a message, and copying
 * four bytes at a time is several times faster than reading a string character by character.
 */
export class RecentKeys {
  readonly #keys = new Array<string | undefined>(SLOTS).fill(undefined);
  readonly #lengths = new Uint8Array(SLOTS);
  readonly #words = new Int32Array(SLOTS * WORDS_PER_SLOT);

  slotFor(key: string): number {
    const { length } = key;
    if (length === 0) return 0;
    return (length * 67 + key.charCodeAt(0) * 13 + key.charCodeAt(length - 1)) & (SLOTS - 1);
  }

  holds(slot: number, key: string): boolean {
    return this.#keys[slot] === key;
  }

  /** Returns the position after the text. Up to three bytes beyond it are overwritten. */
  copy(slot: number, to: DataView, start: number): number {
    const end = start + this.#lengths[slot];
    for (let at = start, word = slot * WORDS_PER_SLOT; at < end; at += 4) {
      to.setInt32(at, this.#words[word++], true);
    }
    return end;
  }

  remember(slot: number, key: string, from: DataView, start: number, end: number): void {
    if (end - start > 4 * WORDS_PER_SLOT) return;
    this.#keys[slot] = key;
    this.#lengths[slot] = end - start;
    for (let at = start, word = slot * WORDS_PER_SLOT; at < end; at += 4) {
      this.#words[word++] = from.getInt32(at, true);
    }
  }
}
