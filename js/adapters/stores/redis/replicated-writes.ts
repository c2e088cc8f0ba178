// Sends writes with a WAIT for the replicas. Redis serves a connection's WAITs one after another,
// and each blocks the connection, which the application may share. So few are in flight, and the
// writes that come meanwhile share the next one.
import { withDeadline } from '../../../deadline.js';
import { Semaphore } from '../../../semaphore.js';
import type { RedisDriver, ScriptCall } from './clients.js';

const MOST_WAITS_IN_FLIGHT = 2;
const LONGEST_WAIT_MS = 1000;

interface WaitingWrites {
  readonly calls: ScriptCall[];
  replicas: number;
  /** Each call's reply, and then the number of replicas that have confirmed. */
  replies?: Promise<unknown[]>;
}

export class ReplicatedWrites {
  readonly #driver: RedisDriver;
  readonly #timeoutMs: number;
  readonly #turns = new Semaphore(MOST_WAITS_IN_FLIGHT);
  /** Only calls of one script go together, since an error such as NOSCRIPT fails them all. */
  readonly #byScript = new Map<string, WaitingWrites>();

  constructor(driver: RedisDriver, timeoutMs: number) {
    this.#driver = driver;
    this.#timeoutMs = timeoutMs;
  }

  async send(call: ScriptCall, replicas: number): Promise<[reply: unknown, confirmed: unknown]> {
    const writes = this.#byScript.get(call.script) ?? { calls: [], replicas };
    this.#byScript.set(call.script, writes);
    const at = writes.calls.push(call) - 1;
    writes.replicas = Math.max(writes.replicas, replicas);
    writes.replies ??= this.#turns.run(() => this.#sendTogether(writes));
    const replies = await writes.replies;
    return [replies[at], replies.at(-1)];
  }

  #sendTogether({ calls, replicas }: WaitingWrites): Promise<unknown[]> {
    this.#byScript.delete(calls[0].script);
    const waitMs = Math.ceil(Math.min(LONGEST_WAIT_MS, this.#timeoutMs / 2));
    const replies = this.#driver.evaluateAndWait(calls, replicas, waitMs);
    // A silent node must not keep its turn, since later writes may go to its successor.
    return withDeadline(replies, this.#timeoutMs, () => new Error('Redis did not answer.'));
  }
}
