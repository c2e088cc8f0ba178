import { sleep } from '../../pkg/esm/internals.js';
import { LONGEST_TRANSIT_MS } from './provider.mjs';
import { REASONS } from './verdict.mjs';

/** A person who erases subjects on request, and puts unlucky jobs back to work by the provider's log. */
export class Operator {
  erasuresDue = 0;
  #world;

  constructor(world) {
    this.#world = world;
  }

  /** The job has been claimed, so the store knows its subject. A copy comes afterwards. */
  eraseSoon(job) {
    const { clock, chance, store, broker, count } = this.#world;
    this.erasuresDue++;
    clock.setTimer(chance.between(0, chance.pick([10, 100, 10_000])), async () => {
      await store.erase(job.name);
      this.#world.witness?.saw(job.name, { type: 'erase' });
      count('erasures');
      broker.publish(job.body, chance.between(0, 5_000));
      this.erasuresDue--;
    });
  }

  /** One round. Resolves to whether there was anything to do. */
  async review() {
    const { clock, store, broker, provider, jobs, count } = this.#world;
    const open = await store.deadLetters.list({ limit: 10_000 });
    const ids = open
      .filter(({ reason, identifiers }) => reason !== REASONS[jobs.get(identifiers.job_id).kind])
      .map(({ id }) => id);
    await sleep(LONGEST_TRANSIT_MS + 1, { clock });
    for (const id of ids) {
      const { state, identifiers, uncertainSteps } = await store.deadLetters.show(id);
      if (state !== 'open') continue;
      for (const step of uncertainSteps) {
        const [result] = provider.receiptsFor(identifiers.job_id, step);
        await store.deadLetters.resolve(id, { step, as: result ? 'sent' : 'not-sent', result });
        this.#world.witness?.saw(identifiers.job_id, { type: 'resolve', step });
      }
      count('reviews');
    }
    if (ids.length > 0) await store.deadLetters.redrive({ ids }, { to: broker });
    return ids.length > 0;
  }
}
