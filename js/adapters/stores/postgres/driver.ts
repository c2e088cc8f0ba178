import { StoreError } from '../../../errors.js';

export interface Statement {
  readonly text: string;
  readonly values?: readonly unknown[] | undefined;
  /**
   * If it has a name, the statement is prepared once on each connection that can keep prepared
   * statements.
   */
  readonly name?: string | undefined;
  /** Parsers by type id, to use in place of the client's own. */
  readonly parsers?: Readonly<Record<number, (text: string) => unknown>> | undefined;
}

export interface PostgresConnection {
  query(statement: Statement): Promise<{ rows: unknown[]; rowCount: number }>;
}

export interface TransactionOptions {
  /**
   * When this signal aborts, any running statement is cancelled and the transaction is rolled back.
   */
  readonly signal?: AbortSignal | undefined;
  /** How long the server lets the transaction sit idle between statements. */
  readonly idleMs: number;
}

/**
 * What differs between a `pg` pool and PGlite. A driver rejects with the client's own errors,
 * unless a method says otherwise.
 */
export interface PostgresDriver {
  /** Whether an open transaction makes every other statement wait. */
  readonly hasOneConnection: boolean;
  /** Whether the database lives in this process, so that no other process can hold a job. */
  readonly isEmbedded: boolean;
  /** Lends `work` a connection, on which a statement may take `timeoutMs`. */
  connect<T>(work: (connection: PostgresConnection) => Promise<T>, timeoutMs: number): Promise<T>;
  /**
   * Runs `work` in a transaction and commits, or rolls back and rethrows. If the connection itself
   * has failed, it rejects with a StoreError.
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
