import { backoffMs } from '../backoff.js';
import { TerminalError } from '../errors.js';
import { tombstoneOf } from '../store/keys.js';
import { type Offloader, ownNameIn } from '../store/offloads.js';
import type { Outcome } from '../transport/delivery.js';
import type { Received } from './message.js';
import type { ConsumerSettings } from './options.js';

type Receive = (received: Received) => Promise<Outcome>;

/**
 * Wraps `receive`, so that it gets the offloaded message in place of each pointer. A dead letter
 * still stores only the pointer.
 */
export function followingPointers(
  offloader: Offloader,
  receive: Receive,
  mostBytes: number,
  { retry, clock }: ConsumerSettings,
): Receive {
  /** Brokers count redeliveries, so each deferral is longer than the last while fetching fails. */
  let failuresInARow = 0;

  async function fetch(received: Received, address: Record<string, unknown>): Promise<Received> {
    try {
      const inner = await offloader.fetch(address, mostBytes);
      failuresInARow = 0;
      return { ...received, inner };
    } catch (error) {
      if (error instanceof TerminalError) {
        const [tombstone] = ownNameIn(received.body).map(tombstoneOf);
        const refusal = { reason: error.reason, hint: error.message, error, tombstone };
        return { ...received, refusal };
      }
      const deferMs = backoffMs(++failuresInARow, retry, clock.random);
      return { ...received, refusal: { reason: 'OFFLOAD_UNAVAILABLE', error, deferMs } };
    }
  }

  async function follow(received: Received, address: Record<string, unknown>): Promise<Outcome> {
    const outcome = await receive(await fetch(received, address));
    // A retry or a duplicate will need the object again, so keep it as long as the job's record.
    await offloader.keep(received.body, 'delayMs' in outcome ? outcome.delayMs : 0).catch(() => {});
    return outcome;
  }

  return (received) => {
    const address = offloader.addressIn(received.body);
    return address ? follow(received, address) : receive(received);
  };
}
