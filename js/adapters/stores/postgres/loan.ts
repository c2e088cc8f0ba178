// A loan is the use of one pooled connection, from taking it until giving it back. This file also
// handles a connection that stops answering during a loan.
import { sleep, systemClock } from '../../../clock.js';
import { withDeadline } from '../../../deadline.js';
import type { StoreError } from '../../../errors.js';
import {
  LOCK_NOT_AVAILABLE,
  type PostgresConnection,
  type Statement,
  toStoreError,
} from './driver.js';
import { type Connections, faults, missedDeadline, type PgClient } from './pool.js';

export interface PoolSettings {
  readonly timeoutMs: number;
  /** Whether to prepare statements. If undefined, they are prepared unless a pooler is detected. */
  readonly prepares: boolean | undefined;
}

/** The server's end of a connection. */
interface Backend {
  /** False behind a pooler, where each transaction may have another backend. */
  readonly isDirect: boolean;
  /**
   * Identifies the backend in queries from another connection. Undefined if it cannot be
   * identified.
   */
  readonly identity: readonly [pid: string, startedAt: string] | undefined;
  /** The server's own `idle_in_transaction_session_timeout`, or 0 if it has none. */
  readonly idleLimitMs: number;
}

const DESCRIBE_BACKEND = `
  select pg_backend_pid() as pid,
    (select date_part('epoch', backend_start) from pg_stat_get_activity(pg_backend_pid())) as started,
    date_part('epoch', current_setting('idle_in_transaction_session_timeout')::interval) * 1000 as idle`;

const THE_BACKEND = `
  pg_stat_get_activity($1::integer) where date_part('epoch', backend_start)::text = $2`;
const IS_WORKING = `select from ${THE_BACKEND} and wait_event_type is distinct from 'Client'`;
const TERMINATE = `select pg_terminate_backend(pid) from ${THE_BACKEND}`;

/** How much longer to wait for an overdue answer before the connection is treated as silent. */
const GRACE_MS = 2_000;
const TRIES_TO_TERMINATE = 5;
const LARGEST_SETTING = 2 ** 31 - 1;

const backends = new WeakMap<PgClient, Backend>();

export async function withConnection<T>(
  connections: Connections,
  settings: PoolSettings,
  work: (connection: PostgresConnection) => Promise<T>,
  timeoutMs: number,
): Promise<T> {
  const loan = await Loan.take(connections, settings, timeoutMs <= settings.timeoutMs);
  try {
    const value = await work({ query: (statement) => loan.queryWithin(statement, timeoutMs) });
    loan.release();
    return value;
  } catch (error) {
    // Any other error may be the connection's fault, so the connection is closed. After a failover,
    // only a new connection reaches the primary.
    if (Object(error).code === LOCK_NOT_AVAILABLE) loan.release();
    else void loan.abandon({ isInTransaction: false });
    throw error;
  }
}

export class Loan implements PostgresConnection {
  readonly #connections: Connections;
  readonly #settings: PoolSettings;
  readonly #client: PgClient;
  readonly #graceMs: number;
  readonly #running = new Set<Promise<unknown>>();
  #backend: Backend | undefined;
  /** Set once a statement's answer is known to be lost. */
  silence: StoreError | undefined;

  private constructor(connections: Connections, settings: PoolSettings, client: PgClient) {
    this.#connections = connections;
    this.#settings = settings;
    this.#client = client;
    this.#graceMs = Math.min(GRACE_MS, settings.timeoutMs);
    this.#backend = backends.get(client);
  }

  /** Takes a connection from the pool, or rejects with a StoreError. */
  static async take(
    connections: Connections,
    settings: PoolSettings,
    isBrief = false,
  ): Promise<Loan> {
    let loan: Loan | undefined;
    try {
      loan = new Loan(connections, settings, await connections.acquire());
      if (loan.#client.binary) throw new Error("The store needs a pool without pg's `binary`.");
      // With postgres.js, the backend would have to be described again for every loan. For a brief
      // statement, that would double the round trips.
      const isKnown = (settings.prepares ?? connections.isDirect) !== undefined;
      if (isBrief && isKnown && loan.#client.isForOneLoan) return loan;
      loan.#backend ??= await loan.#describeBackend();
      return loan;
    } catch (error) {
      void loan?.abandon({ isInTransaction: false });
      throw toStoreError(error);
    }
  }

  get isBusy(): boolean {
    return this.#running.size > 0;
  }

  idleLimit(ms: number): number {
    return Math.min(Math.ceil(ms), this.#backend?.idleLimitMs || LARGEST_SETTING);
  }

  /**
   * Runs a statement that may be slow. It has no deadline while the server is seen to be working on
   * it.
   */
  query(statement: Statement): ReturnType<PostgresConnection['query']> {
    if (this.silence) return Promise.reject(this.silence);
    const { timeoutMs } = this.#settings;
    return new Promise((resolve, reject) => {
      let isAnswered = false;
      const check = async () => {
        const isLost = await this.#hasGoneSilent();
        if (isAnswered) return;
        if (!isLost) cancel = systemClock.setTimer(timeoutMs, check);
        else {
          this.silence = missedDeadline('answer', timeoutMs);
          reject(this.silence);
        }
      };
      let cancel = systemClock.setTimer(timeoutMs, check);
      this.#send(statement)
        .then(resolve, reject)
        .finally(() => {
          isAnswered = true;
          cancel();
        });
    });
  }

  queryWithin(statement: Statement, ms: number): ReturnType<PostgresConnection['query']> {
    const answer = ms > this.#settings.timeoutMs ? this.query(statement) : this.#send(statement);
    return withDeadline(answer, ms, () => missedDeadline('answer', ms));
  }

  release(): void {
    this.#client.release();
  }

  /** Ends the connection, and its work on the server. It never rejects. */
  async abandon({ isInTransaction }: { isInTransaction: boolean }): Promise<void> {
    const windDown = async () => {
      // The server goes on running a statement even after its client has disconnected.
      if (this.isBusy) this.#connections.cancel(this.#client, this.#graceMs);
      await Promise.allSettled(this.#running);
      if (isInTransaction) await this.#send({ text: 'rollback' }).catch(() => {});
    };
    const isSilent = await withDeadline(windDown(), this.#graceMs, () => {}).then(
      () => false,
      () => true,
    );
    if (isSilent) this.#connections.noteSilence();
    this.#connections.destroy(this.#client);
    if (isSilent) void this.#terminateBackend();
  }

  async #send({ text, values, name, parsers }: Statement) {
    const fault = faults.get(this.#client);
    if (fault) throw fault;
    const { isDirect } = this.#backend ?? this.#connections;
    const answer = this.#client.query({
      text,
      values: values as unknown[],
      name: (this.#settings.prepares ?? isDirect) ? name : undefined,
      types: parsers && { getTypeParser: (type) => parsers[type] ?? String },
    });
    this.#running.add(answer);
    try {
      const { rows, rowCount } = await answer;
      this.#connections.heardFrom(this.#client);
      return { rows, rowCount: rowCount ?? 0 };
    } finally {
      this.#running.delete(answer);
    }
  }

  async #describeBackend(): Promise<Backend> {
    const statement = { text: DESCRIBE_BACKEND, parsers: {} };
    const { rows } = await this.queryWithin(statement, this.#settings.timeoutMs);
    const [{ pid, started, idle }] = rows as Record<string, string>[];
    // A pooler gives its client a made-up process id, which differs from the real backend's.
    const isDirect = Number(pid) === (this.#client as { processID?: number }).processID;
    const identity = isDirect && started ? ([pid, started] as const) : undefined;
    const backend = { isDirect, identity, idleLimitMs: Math.round(Number(idle)) };
    backends.set(this.#client, backend);
    this.#connections.isDirect = isDirect;
    return backend;
  }

  /**
   * Whether the answer is lost: the server is waiting for the client while the client waits for the
   * server. False if that cannot be determined now.
   */
  async #hasGoneSilent(): Promise<boolean> {
    const connections = this.#connections;
    const bytesRead = connections.bytesRead(this.#client);
    const isWaiting = this.#backend?.identity
      ? await this.#askAboutBackend(IS_WORKING).then(
          ({ rows }) => rows.length === 0,
          () => false,
        )
      : connections.isSuspect(this.#client);
    if (!isWaiting) return false;
    await sleep(this.#graceMs, { isBackground: true });
    return connections.bytesRead(this.#client) === bytesRead;
  }

  /**
   * Terminates the backend from another connection. The server may never learn that this connection
   * is closed, and would keep its locks. If terminating fails too, the timeout for idle
   * transactions frees them.
   */
  async #terminateBackend(): Promise<void> {
    for (let tries = 0; this.#backend?.identity && tries < TRIES_TO_TERMINATE; tries++) {
      try {
        return void (await this.#askAboutBackend(TERMINATE));
      } catch {
        await sleep(this.#settings.timeoutMs, { isBackground: true });
      }
    }
  }

  #askAboutBackend(text: string) {
    const ask = (other: PostgresConnection) =>
      other.query({ text, values: this.#backend?.identity });
    return withConnection(this.#connections, this.#settings, ask, this.#settings.timeoutMs);
  }
}
