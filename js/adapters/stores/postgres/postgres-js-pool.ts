// Wraps postgres.js as a `pg` pool, so that one driver enforces the deadlines for both libraries.
import { EventEmitter } from 'node:events';
import { withPlainArray } from './binary-array.js';
import type { PgClient, PgPool } from './pool.js';
import { asText } from './sql.js';

/** The part of postgres.js that the store uses. */
export interface PostgresJs {
  readonly options: { readonly max: number; readonly prepare: boolean };
  reserve(): Promise<unknown>;
}

interface Reserved {
  unsafe(text: string, values: unknown[], options: { prepare: boolean }): PendingQuery;
  typed(value: unknown, type: number): unknown;
  release(): void;
}

interface PendingQuery extends Promise<PostgresJsResult> {
  /**
   * postgres.js does not declare this member, but it is the only way to close a single connection.
   */
  readonly connection?: { destroy(error: Error): void };
  transform(isWanted: false): unknown;
  raw(): this;
  cancel(): unknown;
}

interface PostgresJsResult extends Array<unknown> {
  readonly count: number | null;
  readonly columns: { name: string; type: number }[];
  readonly state?: { pid: number };
}

/**
 * The id of PostgreSQL's `unknown` type. The server infers the real type of such a parameter, and
 * postgres.js sends the value unchanged.
 */
const UNKNOWN_TYPE = 705;
const ignore = () => {};

const pools = new WeakMap<PostgresJs, PgPool>();

export function postgresJsPool(sql: PostgresJs): PgPool {
  // Version 3 is refused. It cannot close a single connection, and does not report that a reserved
  // connection has closed. The next statement would then end the process, or run on a new
  // connection outside its transaction.
  if (!('batch' in sql)) {
    throw new TypeError(
      'postgresStore needs postgres.js 4 or later. With 3, give it a pg.Pool: fromPostgresJs works with both.',
    );
  }
  const pool = pools.get(sql) ?? new PostgresJsPool(sql);
  pools.set(sql, pool);
  return pool;
}

class PostgresJsPool extends EventEmitter implements PgPool {
  readonly #sql: PostgresJs;
  readonly options: { readonly max: number };

  constructor(sql: PostgresJs) {
    super();
    this.#sql = sql;
    this.options = { max: sql.options.max };
  }

  async connect(): Promise<PgClient> {
    const client = new ReservedClient((await this.#sql.reserve()) as Reserved);
    this.emit('connect', client);
    return client;
  }
}

class ReservedClient implements PgClient {
  readonly #reserved: Reserved;
  readonly #running = new Set<PendingQuery>();
  #connection: PendingQuery['connection'];
  readonly isForOneLoan = true;
  processID: number | undefined;

  constructor(reserved: Reserved) {
    this.#reserved = reserved;
  }

  async query({ text, values = [], name, types }: Parameters<PgClient['query']>[0]) {
    const reserved = this.#reserved;
    // Bypass the application's serializers, parsers and transforms for the store's own statements,
    // which are those with `types`.
    const untyped = (value: unknown) => reserved.typed(asText(withPlainArray(value)), UNKNOWN_TYPE);
    const query = reserved.unsafe(text, types ? values.map(untyped) : values, { prepare: !!name });
    if (types) query.raw().transform(false);
    this.#running.add(query);
    try {
      const result = await query;
      this.processID = result.state?.pid;
      return { rows: types ? parse(result, types) : [...result], rowCount: result.count };
    } finally {
      this.#connection ??= query.connection;
      this.#running.delete(query);
    }
  }

  cancelRunning(): void {
    for (const query of this.#running) Promise.resolve(query.cancel()).catch(ignore);
  }

  release(destroy?: boolean): void {
    const connection = this.#connection ?? [...this.#running][0]?.connection;
    if (destroy) connection?.destroy(new Error('The store gave up on this connection.'));
    this.#reserved.release();
  }
}

function parse(
  result: PostgresJsResult,
  types: { getTypeParser(type: number): (text: string) => unknown },
) {
  return Array.from(result as (Buffer | null)[][], (cells) =>
    Object.fromEntries(
      result.columns.map(({ name, type }, index) => {
        const cell = cells[index];
        return [name, cell === null ? null : types.getTypeParser(type)(String(cell))];
      }),
    ),
  );
}
