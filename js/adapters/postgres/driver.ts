import { StoreError } from '../../errors.js';

export interface Connection {
  /** With a `name`, the statement is planned once for each connection. */
  query(
    text: string,
    values?: readonly unknown[],
    name?: string,
  ): Promise<{ rows: unknown[]; rowCount: number }>;
}

/** What differs between a `pg` pool and PGlite. Its errors are the client's own, unless stated. */
export interface Driver extends Connection {
  /** Whether an open transaction makes every other statement wait. */
  readonly hasOneConnection: boolean;
  /** Whether the database lives in this process, so that no other process can hold a job. */
  readonly isEmbedded: boolean;
  /**
   * Commits `work`, or rolls it back and rethrows. Rejects with a StoreError if the connection
   * failed instead. After `signal` aborts, a statement may still be running on the connection.
   */
  transaction<T>(work: (connection: Connection) => Promise<T>, signal?: AbortSignal): Promise<T>;
}

const NOT_MIGRATED = ['42P01', '3F000', '42703'];

export function toStoreError(cause: unknown): StoreError {
  if (cause instanceof StoreError) return cause;
  const { code, message } = Object(cause) as { code?: string; message?: string };
  const text = NOT_MIGRATED.includes(code ?? '')
    ? "The store's tables are missing or out of date: call store.migrate(), or run `queue-contract migrate`."
    : `The database failed: ${message || code}`;
  return new StoreError(text, { cause, code });
}

const drivers = new WeakMap<object, Driver>();

/** One for each client, since stores that share a client compete for its connections. */
export function driverFor<Client extends object>(
  client: Client,
  create: (client: Client) => Driver,
): Driver {
  const driver = drivers.get(client) ?? create(client);
  drivers.set(client, driver);
  return driver;
}
