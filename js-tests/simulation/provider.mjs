import { RateLimitedError } from 'queue-contract/consumer';

/** No request is on its way for longer than this, so an operator who waits that long knows. */
export const LONGEST_TRANSIT_MS = 3_000;
/** A step may repeat its call for this long. The provider remembers a key for much longer. */
export const RETRY_WITHIN_MS = 20_000;
const KEY_MEMORY_MS = 600_000;

/** Where effects land. It takes a key with a `charge`, and none with a `mail`. */
export class Provider {
  downUntil = 0;
  #world;
  #receipts = new Map();
  #keys = new Map();
  #lastReceipt = 0;

  constructor(world) {
    this.#world = world;
  }

  /** One for each time that the effect has happened. */
  receiptsFor(name, step) {
    return this.#receipts.get(name + step) ?? [];
  }

  /** Calls `answer` with `{ value }` or `{ error }`. */
  request(name, step, key, answer) {
    const { clock, chance, settings, count } = this.#world;
    const fail = (ms, code) => clock.setTimer(ms, () => answer({ error: { code } }));
    if (clock.monotonic() < this.downUntil) return fail(5, 'ECONNREFUSED');
    const trouble = chance.happens(settings.providerTrouble) && chance.pick(TROUBLES);
    if (trouble) count('provider troubles');
    if (trouble === 'rate limit') return answer({ error: new RateLimitedError({ retryAfter: 1 }) });
    // A caller that gives up does not stop a request that is on its way.
    if (trouble) fail(chance.between(1, 2_000), 'ETIMEDOUT');
    if (trouble === 'lost request') return;
    clock.setTimer(chance.between(1, trouble ? LONGEST_TRANSIT_MS : 80), () => {
      const value = this.#perform(name + step, step === 'charge' ? key : undefined);
      if (!trouble) answer({ value });
    });
  }

  #perform(effect, key) {
    const now = this.#world.clock.monotonic();
    const known = this.#keys.get(key);
    if (known && now < known.forgottenAt) return known.receipt;
    const receipt = ++this.#lastReceipt;
    this.#receipts.set(effect, [...(this.#receipts.get(effect) ?? []), receipt]);
    if (key) this.#keys.set(key, { receipt, forgottenAt: now + KEY_MEMORY_MS });
    return receipt;
  }
}

const TROUBLES = ['rate limit', 'lost request', 'lost reply'];
