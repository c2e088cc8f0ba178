import type { Clock } from '../clock.js';
import { anonymousId } from '../store/job-key.js';
import { sha256 } from '../store/keys.js';
import type { Outcome } from '../transport/delivery.js';

const MOST_BODIES = 10_000;

/**
 * Gives an id to each message that has neither a key nor an id. One that comes back to this consumer
 * gets the id that it had, so that its attempts are counted. Equal bodies may swap their ids, which
 * changes nothing: each delivery that is acknowledged has run the handler, or is a dead letter.
 */
export class AnonymousMessages {
  readonly #clock: Clock;
  /** By the body's hash. */
  readonly #awaited = new Map<string, string[]>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  withId(body: Buffer, process: (id: string) => Promise<Outcome>): Promise<Outcome> {
    const awaited = this.#awaited;
    const hash = sha256(body);
    const id = awaited.get(hash)?.shift() ?? anonymousId(this.#clock);
    if (awaited.get(hash)?.length === 0) awaited.delete(hash);
    return process(id).then((outcome) => {
      if (outcome.status === 'retry' || (outcome.status === 'deferred' && !isInDoubt(outcome))) {
        if (!awaited.get(hash)?.push(id)) awaited.set(hash, [id]);
        if (awaited.size > MOST_BODIES) awaited.delete(awaited.keys().next().value as string);
      }
      return outcome;
    });
  }
}

/** The job may have completed, and would then answer for an equal message that has not run. */
const isInDoubt = ({ reason }: { reason: string }) =>
  reason === 'STORE_UNAVAILABLE' || reason === 'LEASE_LOST';
