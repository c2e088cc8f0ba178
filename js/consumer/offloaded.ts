import { backoffMs } from '../backoff.js';
import { TerminalError } from '../errors.js';
import { sha256 } from '../sha256.js';
import { tombstoneOf } from '../store/keys.js';
import { type Offloader, ownNameIn } from '../store/offloads.js';
import type { Outcome } from '../transport/delivery.js';
import { epochMsOf } from './broker-time.js';
import { nameAndCodeOf } from './failure.js';
import type { Received, Refusal } from './message.js';
import type { ConsumerState } from './state.js';

type Receive = (received: Received) => Promise<Outcome>;

const MOST_FAILING_POINTERS = 10_000;

/**
 * Wraps `receive`, so that it gets the offloaded message in place of each pointer. A dead letter
 * still stores only the pointer.
 */
export function followingPointers(
  offloader: Offloader,
  receive: Receive,
  mostBytes: number,
  { settings: { retry, clock }, warn, heart }: ConsumerState,
): Receive {
  /** When this process first failed to follow each pointer, by the pointer's hash. */
  const failingSince = new Map<string, number>();

  async function fetch(received: Received, address: Record<string, unknown>): Promise<Received> {
    try {
      const inner = await offloader.fetch(address, mostBytes);
      if (failingSince.size > 0 && failingSince.delete(sha256(received.body))) heart.endStreak();
      return { ...received, inner };
    } catch (error) {
      const refusal =
        error instanceof TerminalError
          ? { reason: error.reason, hint: error.message, error }
          : unavailable(received, error);
      const [tombstone] = ownNameIn(received.body).map(tombstoneOf);
      return { ...received, refusal: { ...refusal, tombstone } };
    }
  }

  /**
   * The message is deferred, for longer each time, since brokers count redeliveries. In the end it is
   * dead-lettered, or its broker would drop it unseen.
   */
  function unavailable({ body, delivery }: Received, error: unknown): Refusal {
    const [pointer, now] = [sha256(body), clock.monotonic()];
    const since = failingSince.get(pointer) ?? now;
    failingSince.set(pointer, since);
    if (failingSince.size > MOST_FAILING_POINTERS) {
      failingSince.delete(failingSince.keys().next().value as string);
    }
    const cause = `Fetching from ${offloader.home.id} fails with ${nameAndCodeOf(error)}.`;
    warn('OFFLOAD_UNAVAILABLE', `large messages are deferred. ${cause}`);
    const refusal = { reason: 'OFFLOAD_UNAVAILABLE', error, hint: cause };
    const failingMs = now - since;
    // A message from a backlog may be old when it first comes, so its age alone does not end it.
    const ageMs = clock.now() - (epochMsOf(delivery.enqueuedAt) ?? clock.now());
    if (failingMs >= retry.maxAgeMs || (failingMs >= retry.maxMs && ageMs >= retry.maxAgeMs)) {
      failingSince.delete(pointer);
      return refusal;
    }
    const policy = { baseMs: Math.max(failingMs, retry.baseMs), maxMs: retry.maxMs };
    return { ...refusal, deferMs: backoffMs(1, policy, clock.random) };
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
