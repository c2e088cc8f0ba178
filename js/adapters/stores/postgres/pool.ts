// Connections from a user's pg.Pool, which by default would wait for ever on a silent network.
import type { Socket } from 'node:net';
import { type Clock, systemClock } from '../../../clock.js';
import { withDeadline } from '../../../deadline.js';
import { StoreError } from '../../../errors.js';

export interface PgClient {
  query(config: {
    text: string;
    values?: unknown[] | undefined;
    name?: string | undefined;
    types?: { getTypeParser(type: number): (text: string) => unknown } | undefined;
  }): Promise<{ rows: unknown[]; rowCount: number | null }>;
  release(destroy?: boolean): void;
  /** Of postgres.js, which does not say which of its connections it has lent. */
  readonly isForOneLoan?: boolean;
  cancelRunning?(): void;
}

/** The part of `pg.Pool` that the store uses. */
export interface PgPool {
  readonly options: { readonly max?: number | undefined };
  connect(): Promise<PgClient>;
  on(event: 'error', listener: () => void): unknown;
}

/** What pg's clients have beyond its declarations. `pg-native`'s lack the optional members. */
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

/** A dropped connection also fails the statement that needs it. Unheard, it ends the process. */
const ignore = () => {};

/** A pool that is ended never answers those who wait, and they must not keep the process alive. */
const inBackground: Clock = {
  ...systemClock,
  setTimer: (ms, callback) => systemClock.setTimer(ms, callback, { isBackground: true }),
};

export function missedDeadline(what: string, ms: number): StoreError {
  return new StoreError(`The database gave no ${what} within ${ms} ms.`, { code: 'ETIMEDOUT' });
}

export class Connections {
  readonly #pool: PgPool & PoolInternals;
  readonly #connectMs: number;
  /** When each connection last showed that it was alive. */
  readonly #heardAt = new WeakMap<object, number>();
  #silenceAt = Number.NEGATIVE_INFINITY;

  constructor(pool: PgPool, connectMs: number) {
    this.#pool = pool as PgPool & PoolInternals;
    this.#connectMs = connectMs;
    this.#pool.on('error', ignore);
    this.#pool.on('connect', (client) => this.heardFrom(client));
    // The pool takes its own listener off at once, and a promise would deliver the client too late.
    this.#pool.on('acquire', (client: ClientInternals) => {
      if (!client.listeners('error').includes(ignore)) client.on('error', ignore);
    });
    this.#limitHandshakes();
  }

  heardFrom(client: PgClient): void {
    this.#heardAt.set(client, systemClock.monotonic());
  }

  /** Other connections have probably gone silent too, and each would cost a deadline to find out. */
  noteSilence(): void {
    this.#silenceAt = systemClock.monotonic();
  }

  /** Whether it has not been heard from since another went silent. */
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
      const client = await withDeadline(arrival, this.#connectMs, missed, inBackground);
      if (!this.isSuspect(client)) return client;
      this.destroy(client);
    }
  }

  /** The pool alone would say goodbye, and on a silent socket wait for ever for the answer. */
  destroy(client: PgClient): void {
    internalsOf(client).connection?.stream.destroy();
    client.release(true);
  }

  /** Asks the server to cancel what `client` is running. It takes no place in the pool. */
  cancel(client: PgClient, withinMs: number): void {
    client.cancelRunning?.();
    const { Client, options } = this.#pool;
    // A client of the pool's own making has the user's kind of socket. It never logs in.
    const connection = Client && new Client(options).connection;
    if (!connection) return;
    const { host, port, processID, secretKey } = internalsOf(client);
    const giveUp = () => connection.stream.destroy();
    connection.on('error', ignore);
    connection.once('end', systemClock.setTimer(withinMs, giveUp, { isBackground: true }));
    connection.once('connect', () => connection.cancel(processID, secretKey));
    if (host.startsWith('/')) connection.connect(`${host}/.s.PGSQL.${port}`);
    else connection.connect(port, host);
  }

  /** A handshake that gets no answer would hold its place in the pool for ever, out of our reach. */
  #limitHandshakes(): void {
    const { Client, options } = this.#pool;
    if (!Client || options.connectionTimeoutMillis) return;
    const ms = this.#connectMs;
    this.#pool.Client = class extends Client {
      constructor(config: unknown) {
        super(config);
        const giveUp = () => this.connection?.stream.destroy();
        const cancel = systemClock.setTimer(ms, giveUp, { isBackground: true });
        this.once('connect', cancel).once('end', cancel);
      }
    };
  }
}
