import type { Clock } from '../clock.js';
import { sha256 } from '../sha256.js';
import { anonymousId } from '../store/job-key.js';
import type { Outcome } from '../transport/delivery.js';

const MOST_BODIES = 10_000;

/**
 * Gives an id to each message that has neither a key nor an id. A message that is redelivered to
 * this consumer gets the same id again, so that its attempts are counted. Messages with equal
 * bodies may swap ids. That is harmless, because each acknowledged delivery has still either run
 * the handler or become a dead letter.
 */
export class AnonymousMessages {
  readonly #clock: Clock;
  /** The ids of the messages that are expected to be redelivered, by the hash of their body. */
  readonly #idsAwaitingRedelivery = new Map<string, string[]>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  withId(body: Buffer, process: (id: string) => Promise<Outcome>): Promise<Outcome> {
    const idsAwaitingRedelivery = this.#idsAwaitingRedelivery;
    const hash = sha256(body);
    const id = idsAwaitingRedelivery.get(hash)?.shift() ?? anonymousId(this.#clock);
    if (idsAwaitingRedelivery.get(hash)?.length === 0) idsAwaitingRedelivery.delete(hash);
    return process(id).then((outcome) => {
      if (
        outcome.status === 'retry' ||
        (outcome.status === 'deferred' && !mayHaveCompleted(outcome))
      ) {
        if (!idsAwaitingRedelivery.get(hash)?.push(id)) idsAwaitingRedelivery.set(hash, [id]);
        if (idsAwaitingRedelivery.size > MOST_BODIES)
          idsAwaitingRedelivery.delete(idsAwaitingRedelivery.keys().next().value as string);
      }
      return outcome;
    });
  }
}

/**
 * After these deferrals the job may have completed. Reusing its id could then make an equal message
 * that has not run look like a duplicate.
 */
const mayHaveCompleted = ({ reason }: { reason: string }) =>
  reason === 'STORE_UNAVAILABLE' || reason === 'LEASE_LOST';
