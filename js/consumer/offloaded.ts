import { backoffMs } from '../backoff.js';
import { TerminalError } from '../errors.js';
import type { Offloader } from '../store/offloads.js';
import type { Outcome } from '../transport/delivery.js';
import type { Received } from './message.js';
import type { ConsumerSettings } from './options.js';

type Receive = (received: Received) => Promise<Outcome>;

/** Has `receive` get the message behind each pointer. A dead letter still holds the pointer. */
export function followingPointers(
  offloader: Offloader,
  receive: Receive,
  mostBytes: number,
  { retry, clock }: ConsumerSettings,
): Receive {
  /** Brokers count deferrals, so they come less often the longer the bucket is down. */
  let failuresInARow = 0;

  async function fetch(received: Received, address: Record<string, unknown>): Promise<Received> {
    try {
      const inner = await offloader.fetch(address, mostBytes);
      failuresInARow = 0;
      return { ...received, inner };
    } catch (error) {
      if (error instanceof TerminalError) {
        return { ...received, refusal: { reason: error.reason, hint: error.message, error } };
      }
      const deferMs = backoffMs(++failuresInARow, retry, clock.random);
      return { ...received, refusal: { reason: 'OFFLOAD_UNAVAILABLE', error, deferMs } };
    }
  }

  async function follow(received: Received, address: Record<string, unknown>): Promise<Outcome> {
    const outcome = await receive(await fetch(received, address));
    // A retry or a copy needs the object for as long as it needs the job's record.
    await offloader.keep(received.body, 'delayMs' in outcome ? outcome.delayMs : 0).catch(() => {});
    return outcome;
  }

  return (received) => {
    const address = offloader.addressIn(received.body);
    return address ? follow(received, address) : receive(received);
  };
}
