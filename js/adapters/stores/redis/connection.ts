// Runs scripts on the user's client: each under a deadline, and none after it.
import { withDeadline } from '../../../deadline.js';
import { StoreError } from '../../../errors.js';
import {
  type Argument,
  driverOf,
  type IoRedis,
  type NodeRedis,
  type RedisDriver,
} from './clients.js';
import { notReplicated, type RedisSettings, refuseLossy, SETTINGS } from './durability.js';
import { isRefusedLogin, toStoreError } from './failures.js';
import type { Script } from './script.js';

export interface ConnectionSettings {
  /** What each key starts with. Its braces put all of them in one hash slot. */
  readonly root: string;
  readonly timeoutMs: number;
  readonly checksSettings: boolean;
  readonly waitsForReplica: boolean;
}

/** How soon a new replica is noticed, and how often a connection to a former primary is replaced. */
const RECHECK_MS = 1000;
/** WAIT holds up the whole connection, which may be shared. */
const LONGEST_WAIT_MS = 1000;

/** The server's time, and unless the call came too late, its answer. */
type Reply = [clock: number, json?: Buffer, bytes?: Buffer[]];

/** What is known of a client's connection. All stores on that client share it. */
class Watch {
  readonly driver: RedisDriver;
  /** How to fail each call that waits for its answer. */
  readonly waiting: ((error: StoreError) => void)[] = [];
  /** Why the client last failed to connect, if Redis has not answered since. */
  trouble: StoreError | undefined;
  /** The next call acts on it. If this one did, it could reopen a client that its owner then closes. */
  isOnReplica = false;
  #isPinging = false;
  #replacedAt = Number.NEGATIVE_INFINITY;

  constructor(driver: RedisDriver) {
    this.driver = driver;
    driver.onConnectionError((error) => {
      this.trouble = toStoreError(error);
      // A client goes on trying with a wrong password, and keeps its commands waiting.
      if (isRefusedLogin(this.trouble)) for (const fail of [...this.waiting]) fail(this.trouble);
    });
  }

  /** After a failover behind one address, only a new connection reaches the new primary. */
  async leaveReplica(): Promise<void> {
    this.isOnReplica = false;
    if (performance.now() < this.#replacedAt + RECHECK_MS) return;
    this.#replacedAt = performance.now();
    await Promise.all(this.driver.links().map((link) => link.reconnect()));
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

export class RedisConnection {
  readonly #watch: Watch;
  readonly #timeoutMs: number;
  readonly #keys: string[];
  readonly #waitsForReplica: boolean;
  #isToBeVetted: boolean;
  #checkedAt = Number.NEGATIVE_INFINITY;
  #checking: Promise<void> | undefined;
  /** The server that has been seen with a replica. One that it loses is still waited for. */
  #replicated: string | undefined;
  /** The server's clock less this process's, as of the last reply. It errs on the early side. */
  #clockOffset = Number.NEGATIVE_INFINITY;

  constructor(client: IoRedis | NodeRedis, { root, timeoutMs, ...durability }: ConnectionSettings) {
    this.#isToBeVetted = durability.checksSettings;
    this.#waitsForReplica = durability.waitsForReplica;
    this.#watch = watches.get(client) ?? new Watch(driverOf(client));
    watches.set(client, this.#watch);
    this.#timeoutMs = timeoutMs;
    // Neither key exists, and for two missing keys a cluster refuses a script while their slot moves.
    // Otherwise it would run, and see only the records that are on one of the two nodes.
    this.#keys = [root, `${root}absent`];
  }

  async run<Answer = void>(script: Script, given: unknown): Promise<Answer> {
    return (await this.runForBytes<Answer>(script, given)).answer;
  }

  async runForBytes<Answer>(script: Script, given: unknown) {
    if (this.#isToBeVetted) await this.#check();
    return this.#call<Answer>(script, [JSON.stringify(given)], false);
  }

  /** Where there are replicas, it resolves only once one of them has what was written. */
  async write<Answer = void>(
    script: Script,
    given: unknown,
    bytes: Argument[] = [],
  ): Promise<Answer> {
    const isCheckDue = this.#waitsForReplica && performance.now() > this.#checkedAt + RECHECK_MS;
    if (isCheckDue || this.#isToBeVetted) await this.#check();
    const args = [JSON.stringify(given), ...bytes];
    return (await this.#call<Answer>(script, args, this.#replicated !== undefined)).answer;
  }

  #check(): Promise<void> {
    this.#checking ??= this.#call<RedisSettings>(SETTINGS, ['{}'], false)
      .then(({ answer: settings }) => {
        if (this.#isToBeVetted) refuseLossy(settings);
        this.#isToBeVetted = false;
        this.#checkedAt = performance.now();
        const { server = '', hasReplica } = settings;
        this.#replicated = hasReplica || server === this.#replicated ? server : undefined;
      })
      .finally(() => {
        this.#checking = undefined;
      });
    return this.#checking;
  }

  async #call<Answer>(script: Script, args: Argument[], waits: boolean) {
    const [, json, bytes = []] = await this.#withinDeadline(script, args, waits);
    return { answer: JSON.parse(String(json))[0] as Answer, bytes };
  }

  #withinDeadline(script: Script, args: Argument[], waits: boolean): Promise<Reply> {
    const watch = this.#watch;
    return new Promise((resolve, reject) => {
      const fail = (error: unknown) => {
        end();
        const failure = toStoreError(error);
        if (failure.code === 'READONLY') watch.isOnReplica = true;
        // The next write may go to another server.
        this.#checkedAt = Number.NEGATIVE_INFINITY;
        reject(failure);
      };
      const end = () => {
        clearTimeout(timer);
        const place = watch.waiting.indexOf(fail);
        if (place >= 0) watch.waiting.splice(place, 1);
      };
      const deadline = performance.now() + this.#timeoutMs;
      const timer = setTimeout(() => {
        fail(this.#missedDeadline());
        void watch.replaceSilentLinks(this.#timeoutMs);
      }, this.#timeoutMs);
      watch.waiting.push(fail);
      this.#send(script, args, deadline, waits).then((reply) => {
        end();
        resolve(reply);
      }, fail);
    });
  }

  /**
   * The deadline goes along, by the server's clock. The first call does not know that clock, and a
   * failover may change it: such a call is turned away with the time, and sent again.
   */
  async #send(script: Script, args: Argument[], deadline: number, waits: boolean): Promise<Reply> {
    const { driver, isOnReplica } = this.#watch;
    if (isOnReplica) await this.#watch.leaveReplica();
    const waitMs = Math.ceil(Math.min(LONGEST_WAIT_MS, this.#timeoutMs / 2));
    let by: 'sha' | 'text' = 'sha';
    while (performance.now() < deadline) {
      const all = [String(Math.max(0, Math.floor(deadline + this.#clockOffset))), ...args];
      try {
        const call = { by, script: script[by], keys: this.#keys, args: all };
        const answers = waits
          ? await driver.evaluateAndWait(call, waitMs)
          : [await driver.evaluate(call)];
        const [reply, replicas] = answers as [Reply, unknown];
        this.#clockOffset = Number(reply[0]) - performance.now();
        this.#watch.trouble = undefined;
        if (waits && Number(replicas) < 1) throw notReplicated();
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
