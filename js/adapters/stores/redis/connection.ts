// Runs scripts on the user's client. Each call has a deadline, and a script that reaches Redis
// after its deadline does nothing.
import { Deadline, withDeadline } from '../../../deadline.js';
import { StoreError } from '../../../errors.js';
import { Waiters } from '../../../waiters.js';
import {
  type Argument,
  driverOf,
  type IoRedis,
  type NodeRedis,
  type RedisDriver,
} from './clients.js';
import { mayLoseData, type RedisSettings, SETTINGS } from './durability.js';
import { isRefusedLogin, toStoreError } from './failures.js';
import { ReplicatedWrites } from './replicated-writes.js';
import { notReplicated, Replication } from './replication.js';
import type { Script } from './script.js';

export interface ConnectionSettings {
  /**
   * The prefix of every key. Its braces are a hash tag, which puts all the keys in one cluster
   * slot.
   */
  readonly root: string;
  readonly timeoutMs: number;
  readonly checksSettings: boolean;
  readonly waitsForReplica: boolean;
}

/**
 * How often a write checks the server's settings and replicas, and the shortest time between two
 * reconnections away from a former primary.
 */
const RECHECK_MS = 1000;

/**
 * A script's reply: the server's time, and then the answer, unless the call arrived after its
 * deadline.
 */
type Reply = [clock: number, json?: Buffer, bytes?: Buffer[]];

/** What is known of a client's connection. All stores on that client share it. */
class ConnectionMonitor {
  readonly driver: RedisDriver;
  /** For each call that awaits its answer, a function that fails it with `connectionError`. */
  readonly waiting = new Waiters();
  /** Why the client last failed to connect, if Redis has not answered since. */
  connectionError: StoreError | undefined;
  /**
   * Set when a call finds a read-only replica. The next call reconnects. If the failed call did so,
   * it could reopen a client that its owner is about to close.
   */
  isOnReplica = false;
  #isPinging = false;
  #replacedAt = Number.NEGATIVE_INFINITY;

  constructor(driver: RedisDriver) {
    this.driver = driver;
    driver.onConnectionError((error) => {
      this.connectionError = toStoreError(error);
      // With a wrong password, the client keeps trying to connect and leaves its commands waiting.
      if (isRefusedLogin(this.connectionError)) this.waiting.callAll();
    });
  }

  /** After a failover behind one address, only a new connection reaches the new primary. */
  async leaveReplica(absentKey: string): Promise<void> {
    this.isOnReplica = false;
    if (performance.now() < this.#replacedAt + RECHECK_MS) return;
    this.#replacedAt = performance.now();
    await Promise.all(this.driver.links().map((link) => link.reconnect()));
    this.driver.findOwnerOf?.(absentKey);
  }

  /** Neither client notices a connection that has gone silent, until TCP does many minutes later. */
  async replaceSilentLinks(timeoutMs: number, absentKey: string): Promise<void> {
    if (this.#isPinging) return;
    this.#isPinging = true;
    this.driver.findOwnerOf?.(absentKey);
    const pings = this.driver
      .links()
      .map((link) => withDeadline(link.ping(), timeoutMs, link.reconnect));
    await Promise.allSettled(pings);
    this.#isPinging = false;
  }
}

const monitors = new WeakMap<object, ConnectionMonitor>();

export class RedisConnection {
  readonly #monitor: ConnectionMonitor;
  readonly #timeoutMs: number;
  readonly #keys: string[];
  readonly #waitsForReplica: boolean;
  readonly #checksSettings: boolean;
  /** Set until the settings have been found safe for the first time. */
  #mustCheckSettings: boolean;
  #checkedAt = Number.NEGATIVE_INFINITY;
  #checking: Promise<void> | undefined;
  readonly #replication = new Replication();
  readonly #replicatedWrites: ReplicatedWrites;
  /** Why no write is safe at present: a setting has changed, or a replica is missing. */
  #danger: StoreError | undefined;
  /**
   * The server's clock minus this process's, as of the last reply. Latency makes it too small, so a
   * deadline on the server is never later than ours.
   */
  #clockOffset = Number.NEGATIVE_INFINITY;

  constructor(client: IoRedis | NodeRedis, { root, timeoutMs, ...durability }: ConnectionSettings) {
    this.#checksSettings = this.#mustCheckSettings = durability.checksSettings;
    this.#waitsForReplica = durability.waitsForReplica;
    this.#monitor = monitors.get(client) ?? new ConnectionMonitor(driverOf(client));
    monitors.set(client, this.#monitor);
    if (this.#waitsForReplica && !this.#monitor.driver.canWait) {
      throw new TypeError(
        "The store cannot wait for a replica through node-redis's pool or its Sentinel client. Use createClient, or ioredis for Sentinel.",
      );
    }
    this.#timeoutMs = timeoutMs;
    this.#replicatedWrites = new ReplicatedWrites(this.#monitor.driver, timeoutMs);
    // Every script declares these two keys, which never exist. While a slot is migrating, a cluster
    // refuses a script that declares two missing keys. Otherwise the script would run, and see only
    // the records that are on one of the two nodes.
    this.#keys = [root, `${root}absent`];
  }

  async run<Answer = void>(script: Script, given: unknown): Promise<Answer> {
    return (await this.runForBytes<Answer>(script, given)).answer;
  }

  async runForBytes<Answer>(script: Script, given: unknown) {
    if (this.#mustCheckSettings) await this.#check();
    return this.#call<Answer>(script, [JSON.stringify(given)], 0);
  }

  /**
   * Runs a script that writes. If Redis has replicas, it resolves only once they have the
   * write.
   */
  async write<Answer = void>(
    script: Script,
    given: unknown,
    bytes: Argument[] = [],
  ): Promise<Answer> {
    const isCheckDue = this.#waitsForReplica && performance.now() > this.#checkedAt + RECHECK_MS;
    if (isCheckDue || this.#mustCheckSettings || this.#danger) await this.#check();
    // An unsafe write fails, but is still sent, since it may record an effect that has happened. It
    // goes without WAIT, which would only hold up the application's other commands.
    const danger = this.#danger;
    const replicas = danger ? 0 : this.#replication.awaited;
    const { answer } = await this.#call<Answer>(
      script,
      [JSON.stringify(given), ...bytes],
      replicas,
    );
    if (danger) throw danger;
    return answer;
  }

  #check(): Promise<void> {
    this.#checking ??= this.#call<RedisSettings>(SETTINGS, ['{}'], 0)
      .then(({ answer: settings }) => {
        const lossy = this.#checksSettings ? mayLoseData(settings) : undefined;
        if (lossy && this.#mustCheckSettings) throw lossy;
        this.#mustCheckSettings = false;
        this.#checkedAt = performance.now();
        this.#replication.update(settings);
        this.#danger = lossy ?? this.#replication.danger;
      })
      .finally(() => {
        this.#checking = undefined;
      });
    return this.#checking;
  }

  async #call<Answer>(script: Script, args: Argument[], replicas: number) {
    const [, json, bytes = []] = await this.#withinDeadline(script, args, replicas);
    return { answer: JSON.parse(String(json))[0] as Answer, bytes };
  }

  #withinDeadline(script: Script, args: Argument[], replicas: number): Promise<Reply> {
    const monitor = this.#monitor;
    return new Promise((resolve, reject) => {
      const fail = (error: unknown) => {
        end();
        const failure = toStoreError(error);
        if (failure.code === 'READONLY') monitor.isOnReplica = true;
        // Check for replicas again, because the next write may go to another server.
        this.#checkedAt = Number.NEGATIVE_INFINITY;
        reject(failure);
      };
      const end = () => {
        deadline.cancel();
        stopWaiting();
      };
      const deadline = new Deadline(this.#timeoutMs, () => {
        fail(this.#missedDeadline());
        void monitor.replaceSilentLinks(this.#timeoutMs, this.#keys[1]);
      });
      const stopWaiting = monitor.waiting.add(() => fail(monitor.connectionError));
      this.#send(script, args, deadline, replicas).then((reply) => {
        end();
        resolve(reply);
      }, fail);
    });
  }

  /**
   * Sends a script with its deadline, converted to the server's clock. That clock is unknown at the
   * first call, and a failover may change it. The script then finds its deadline passed and replies
   * with only the server's time, and the call is sent again.
   */
  async #send(
    script: Script,
    args: Argument[],
    deadline: Deadline,
    replicas: number,
  ): Promise<Reply> {
    const { driver, isOnReplica } = this.#monitor;
    if (isOnReplica) await this.#monitor.leaveReplica(this.#keys[1]);
    let by: 'sha' | 'text' = 'sha';
    while (deadline.leftMs > 0) {
      const onServer = performance.now() + deadline.leftMs + this.#clockOffset;
      const all = [String(Math.max(0, Math.floor(onServer))), ...args];
      try {
        const call = { by, script: script[by], keys: this.#keys, args: all };
        const answers =
          replicas > 0
            ? await this.#replicatedWrites.send(call, replicas)
            : [await driver.evaluate(call)];
        const [reply, confirmed = 0] = answers as [Reply, unknown];
        this.#clockOffset = Number(reply[0]) - performance.now();
        this.#monitor.connectionError = undefined;
        if (Number(confirmed) < replicas) throw notReplicated();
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
    const { message = '', code = 'ETIMEDOUT' } = this.#monitor.connectionError ?? {};
    const text = `Redis did not answer within ${this.#timeoutMs} ms. ${message}`;
    return new StoreError(text.trim(), { code });
  }
}
