// Runs scripts on the user's client: each under a deadline, and none after it.
import { randomUUID } from 'node:crypto';
import { withDeadline } from '../../../deadline.js';
import { StoreError } from '../../../errors.js';
import { type Argument, type Driver, driverOf, type IoRedis, type NodeRedis } from './clients.js';
import { isRefusedLogin, toStoreError } from './failures.js';
import type { Script } from './script.js';

export interface ConnectionSettings {
  /** What each key starts with. Its braces put all of them in one hash slot. */
  readonly root: string;
  readonly timeoutMs: number;
}

/** The server's time, and unless the call came too late, its answer. */
type Reply = [clock: number, json?: Buffer, bytes?: unknown];

/** What is known of a client's connection. All stores on that client share it. */
class Watch {
  readonly driver: Driver;
  /** How to fail each call that waits for its answer. */
  readonly waiting = new Set<(error: StoreError) => void>();
  /** Why the client last failed to connect, if Redis has not answered since. */
  trouble: StoreError | undefined;
  #isPinging = false;

  constructor(driver: Driver) {
    this.driver = driver;
    driver.onConnectionError((error) => {
      this.trouble = toStoreError(error);
      // A client goes on trying with a wrong password, and keeps its commands waiting.
      if (isRefusedLogin(this.trouble)) for (const fail of this.waiting) fail(this.trouble);
    });
  }

  /** Neither client notices a connection that has gone silent, until TCP does many minutes later. */
  async replaceSilentLinks(timeoutMs: number): Promise<void> {
    if (this.#isPinging) return;
    this.#isPinging = true;
    const pings = this.driver
      .links()
      .map((link) => withDeadline(link.ping(), timeoutMs, link.reconnect));
    await Promise.allSettled(pings);
    this.#isPinging = false;
  }
}

const watches = new WeakMap<object, Watch>();

export class Connection {
  readonly #watch: Watch;
  readonly #timeoutMs: number;
  readonly #keys: string[];
  readonly #id = randomUUID();
  #calls = 0;
  /** The server's clock less this process's, as of the last reply. It errs on the early side. */
  #clockOffset = Number.NEGATIVE_INFINITY;

  constructor(client: IoRedis | NodeRedis, { root, timeoutMs }: ConnectionSettings) {
    this.#watch = watches.get(client) ?? new Watch(driverOf(client));
    watches.set(client, this.#watch);
    this.#timeoutMs = timeoutMs;
    // Neither key exists, and for two missing keys a cluster refuses a script while their slot moves.
    // Otherwise it would run, and see only the records that are on one of the two nodes.
    this.#keys = [root, `${root}absent`];
  }

  whenReady(callback: () => void): void {
    this.#watch.driver.whenReady(callback);
  }

  async run<Answer = void>(script: Script, given: object, bytes?: Buffer | null): Promise<Answer> {
    return (await this.runForBytes<Answer>(script, given, bytes)).answer;
  }

  async runForBytes<Answer, Bytes = Buffer>(script: Script, given: object, bytes?: Buffer | null) {
    const args = [`${this.#id}:${++this.#calls}`, JSON.stringify(given), ...(bytes ? [bytes] : [])];
    const [, json, answerBytes = null] = await this.#withinDeadline(script, args);
    return { answer: JSON.parse(String(json))[0] as Answer, bytes: answerBytes as Bytes | null };
  }

  #withinDeadline(script: Script, args: Argument[]): Promise<Reply> {
    const watch = this.#watch;
    return new Promise((resolve, reject) => {
      const fail = (error: unknown) => {
        end();
        reject(toStoreError(error));
      };
      const end = () => {
        clearTimeout(timer);
        watch.waiting.delete(fail);
      };
      const deadline = performance.now() + this.#timeoutMs;
      const timer = setTimeout(() => {
        fail(this.#missedDeadline());
        void watch.replaceSilentLinks(this.#timeoutMs);
      }, this.#timeoutMs);
      watch.waiting.add(fail);
      this.#send(script, args, deadline).then((reply) => {
        end();
        resolve(reply);
      }, fail);
    });
  }

  /**
   * The deadline goes along, by the server's clock. The first call does not know that clock, and a
   * failover may change it: such a call is turned away with the time, and sent again.
   */
  async #send(script: Script, args: Argument[], deadline: number): Promise<Reply> {
    let by: 'sha' | 'text' = 'sha';
    while (performance.now() < deadline) {
      const all = [String(Math.max(0, Math.floor(deadline + this.#clockOffset))), ...args];
      try {
        const reply = (await this.#watch.driver.evaluate(by, script[by], this.#keys, all)) as Reply;
        this.#clockOffset = Number(reply[0]) - performance.now();
        this.#watch.trouble = undefined;
        if (reply.length > 1) return reply;
      } catch (error) {
        // Redis forgets its scripts at a restart or a failover.
        if (by === 'text' || !/^NOSCRIPT/.test(Object(error).message)) throw error;
        by = 'text';
      }
    }
    throw this.#missedDeadline();
  }

  #missedDeadline(): StoreError {
    const { message = '', code = 'ETIMEDOUT' } = this.#watch.trouble ?? {};
    const text = `Redis did not answer within ${this.#timeoutMs} ms. ${message}`;
    return new StoreError(text.trim(), { code });
  }
}
