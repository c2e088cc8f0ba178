import { StoreError } from '../../../errors.js';

export interface Statement {
  readonly text: string;
  readonly values?: readonly unknown[] | undefined;
  /** With a name, it is planned once for each connection that can keep a plan. */
  readonly name?: string | undefined;
  /** By type id, in place of the client's own. */
  readonly parsers?: Readonly<Record<number, (text: string) => unknown>> | undefined;
}

export interface PostgresConnection {
  query(statement: Statement): Promise<{ rows: unknown[]; rowCount: number }>;
}

export interface TransactionOptions {
  /** The transaction is rolled back when it aborts, and a running statement is cancelled. */
  readonly signal?: AbortSignal | undefined;
  /** How long the server lets it wait for its next statement. */
  readonly idleMs: number;
}

/** What differs between a `pg` pool and PGlite. Its errors are the client's own, unless stated. */
export interface PostgresDriver {
  /** Whether an open transaction makes every other statement wait. */
  readonly hasOneConnection: boolean;
  /** Whether the database lives in this process, so that no other process can hold a job. */
  readonly isEmbedded: boolean;
  /** Lends `work` a connection, on which a statement may take `timeoutMs`. */
  connect<T>(work: (connection: PostgresConnection) => Promise<T>, timeoutMs: number): Promise<T>;
  /**
   * Commits `work`, or rolls it back and rethrows. Rejects with a StoreError if the connection
   * failed instead.
   */
  transaction<T>(
    work: (session: PostgresConnection) => Promise<T>,
    options: TransactionOptions,
  ): Promise<T>;
}

export const LOCK_NOT_AVAILABLE = '55P03';
const PLAN_IS_LOST = ['26000', '42P05'];
const NOT_MIGRATED = ['42P01', '3F000', '42703'];

export function toStoreError(cause: unknown): StoreError {
  if (cause instanceof StoreError) return cause;
  const { code = '', message } = Object(cause) as { code?: string; message?: string };
  let text = `The database failed: ${message || code}`;
  if (NOT_MIGRATED.includes(code)) {
    text =
      "The store's tables are missing or out of date: call store.migrate(), or run `queue-contract migrate`.";
  } else if (PLAN_IS_LOST.includes(code)) {
    text = 'A pooler does not keep prepared statements: pass `preparedStatements: false`.';
  }
  return new StoreError(text, { cause, code: code || undefined });
}
