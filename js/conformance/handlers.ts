// The message that the tests deliver, and the handlers that they run on it.
import type { OnceOptions } from '../consumer/context.js';
import type { OutgoingMessage, Transport } from '../transport/transport.js';

export const DAY_MS = 86_400_000;
export const REVIEW: OnceOptions = { ifUncertain: 'review' };

/** A body that the built-in contract `weeklyDigest` takes, unless `fields` spoil it. */
export function digest(job_id: unknown = 'j1', fields: object = {}): string {
  const command = { schema_version: 1, job_id, customer_id: 'c1', digest_ref: 'r1', ...fields };
  return JSON.stringify(command);
}

export function throwing(error: unknown): () => never {
  return () => {
    throw error;
  };
}

/** A function that must not be called. It throws. */
export function unreachable(): never {
  throw new Error('This function must not be called.');
}

/** A transport to redrive through. */
export function sendingBy(send: (message: OutgoingMessage) => unknown): Transport {
  return {
    async send(message) {
      await send(message);
      return {};
    },
  };
}

/** Wraps `act`, and records the arguments of each call in `calls`. */
export function spy<Given extends unknown[] = unknown[], Result = undefined>(
  act?: (...given: Given) => Result,
) {
  const calls: Given[] = [];
  function call(...given: Given) {
    calls.push(given);
    return act?.(...given) as Result;
  }
  return Object.assign(call, { calls });
}

/** Stops a handler at `await gate.pass()`, so that a test can act while it is there. */
export interface Gate<Seen = unknown> {
  /** Resolves to what `open` is given. */
  pass(seen?: Seen): Promise<unknown>;
  /** Resolves to what `pass` was first given. */
  readonly reached: Promise<Seen>;
  open(result?: unknown): void;
}

export function createGate<Seen>(): Gate<Seen> {
  let arrive: (seen: Seen) => void;
  let open: Gate['open'];
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return {
    reached: new Promise((resolve) => {
      arrive = resolve;
    }),
    pass(seen) {
      arrive(seen as Seen);
      return opened;
    },
    open: (result) => open(result),
  };
}
