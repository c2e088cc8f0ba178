// Takes connections from a user's pg.Pool, which by default would wait forever on a silent network.
import type { Socket } from 'node:net';
import { inBackground, systemClock } from '../../../clock.js';
import { Deadline, withDeadline } from '../../../deadline.js';
import { StoreError } from '../../../errors.js';

export interface PgClient {
  query(config: {
    text: string;
    values?: unknown[] | undefined;
    name?: string | undefined;
    types?: { getTypeParser(type: number): (text: string) => unknown } | undefined;
  }): Promise<{ rows: unknown[]; rowCount: number | null }>;
  release(destroy?: boolean): void;
  /**
   * True for postgres.js. It does not say which connection it has lent, so each loan gets a new
   * client object.
   */
  readonly isForOneLoan?: boolean;
  cancelRunning?(): void;
  /** Whether pg asks for every result in binary. */
  readonly binary?: boolean;
}

/** The part of `pg.Pool` that the store uses. */
export interface PgPool {
  /** Every pool has it, but older type declarations of `pg` leave it out. */
  readonly options?: { readonly max?: number | undefined };
  connect(): Promise<PgClient>;
  on(event: 'error', listener: () => void): unknown;
}

/**
 * What a `pg` client has beyond its type declarations. A `pg-native` client lacks the optional
 * members.
 */
interface ClientInternals extends NodeJS.EventEmitter {
  readonly host: string;
  readonly port: number;
  readonly processID?: number;
  readonly secretKey?: number;
  readonly connection?: NodeJS.EventEmitter & {
    readonly stream: Socket;
    connect(portOrPath: number | string, host?: string): void;
    cancel(processID: unknown, secretKey: unknown): void;
  };
}

interface PoolInternals extends NodeJS.EventEmitter {
  readonly options: { readonly connectionTimeoutMillis?: number | undefined };
  Client?: new (options: unknown) => ClientInternals;
}

const internalsOf = (client: PgClient) => client as unknown as ClientInternals;

/**
 * An `error` event without a listener would end the process. It is safe to ignore, because a
 * dropped connection also fails the statement that needs it.
 */
const ignore = () => {};

/** Why a connection was dropped between two statements. The next one would not say. */
export const faults = new WeakMap<object, Error>();

function noteFault(this: object, error: Error): void {
  if (!faults.has(this)) faults.set(this, error);
}

/** A pool that has been ended never answers a pending `connect`, and must let the process exit. */
const backgroundClock = inBackground(systemClock);

export function missedDeadline(what: string, ms: number): StoreError {
  return new StoreError(`The database gave no ${what} within ${ms} ms.`, { code: 'ETIMEDOUT' });
}

export class Connections {
  readonly #pool: PgPool & PoolInternals;
  readonly #connectMs: number;
  /** When each connection last showed that it was alive. */
  readonly #heardAt = new WeakMap<object, number>();
  #silenceAt = Number.NEGATIVE_INFINITY;
  /** Whether the last connection that was examined led to the server, and not to a pooler. */
  isDirect: boolean | undefined;

  constructor(pool: PgPool, connectMs: number) {
    this.#pool = pool as PgPool & PoolInternals;
    this.#connectMs = connectMs;
    this.#pool.on('error', ignore);
    this.#pool.on('connect', (client) => this.heardFrom(client));
    // The pool removes its own error listener as it lends a client. Adding ours only when the
    // promise resolves would leave a moment with no listener.
    this.#pool.on('acquire', (client: ClientInternals) => {
      if (!client.listeners('error').includes(noteFault)) client.on('error', noteFault);
    });
    this.#limitHandshakes();
  }

  heardFrom(client: PgClient): void {
    this.#heardAt.set(client, systemClock.monotonic());
  }

  /**
   * Records that a connection has gone silent. The others probably have too, and testing each would
   * take a whole deadline, so they become suspect.
   */
  noteSilence(): void {
    this.#silenceAt = systemClock.monotonic();
  }

  /** Whether a client has not answered since another connection went silent. */
  isSuspect(client: PgClient): boolean {
    return (this.#heardAt.get(client) ?? 0) < this.#silenceAt;
  }

  bytesRead(client: PgClient): number | undefined {
    return internalsOf(client).connection?.stream.bytesRead;
  }

  async acquire(): Promise<PgClient> {
    for (;;) {
      const arrival = this.#pool.connect();
      const missed = () => {
        arrival.then((late) => late.release(), ignore);
        return missedDeadline('connection', this.#connectMs);
      };
      const client = await withDeadline(arrival, this.#connectMs, missed, backgroundClock);
      if (!this.isSuspect(client)) return client;
      this.destroy(client);
    }
  }

  /**
   * Destroys the socket first. The pool would close it gracefully, which on a silent socket never
   * ends.
   */
  destroy(client: PgClient): void {
    internalsOf(client).connection?.stream.destroy();
    client.release(true);
  }

  /**
   * Asks the server to cancel what `client` is running. The request uses a connection outside the
   * pool.
   */
  cancel(client: PgClient, withinMs: number): void {
    client.cancelRunning?.();
    const { Client, options } = this.#pool;
    // The pool's own Client class creates the kind of socket that the user has configured. This
    // connection never logs in.
    const connection = Client && new Client(options).connection;
    if (!connection) return;
    const { host, port, processID, secretKey } = internalsOf(client);
    const giveUp = () => connection.stream.destroy();
    connection.on('error', ignore);
    connection.once('end', backgroundClock.setTimer(withinMs, giveUp));
    connection.once('connect', () => connection.cancel(processID, secretKey));
    if (host.startsWith('/')) connection.connect(`${host}/.s.PGSQL.${port}`);
    else connection.connect(port, host);
  }

  /**
   * Gives new connections a deadline for their handshake. An unanswered handshake would occupy a
   * place in the pool forever, and the pool does not expose such a client.
   */
  #limitHandshakes(): void {
    const { Client, options } = this.#pool;
    if (!Client || options.connectionTimeoutMillis) return;
    const ms = this.#connectMs;
    this.#pool.Client = class extends Client {
      constructor(config: unknown) {
        super(config);
        const giveUp = () => this.connection?.stream.destroy();
        const deadline = new Deadline(ms, giveUp, backgroundClock);
        const cancel = () => deadline.cancel();
        this.once('connect', cancel).once('end', cancel);
      }
    };
  }
}
