// postgres.js in the shape of a `pg` pool, so that one driver keeps the deadlines for both.
import { EventEmitter } from 'node:events';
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

/** Version 3 lacks the optional members. */
interface PendingQuery extends Promise<Result> {
  readonly connection?: { destroy(error: Error): void };
  transform?(isWanted: false): unknown;
  raw(): unknown;
  cancel(): unknown;
}

interface Result extends Array<unknown> {
  readonly count: number | null;
  readonly columns: { name: string; type: number }[];
  readonly state?: { pid: number };
}

/** The server infers the type of such a parameter, and postgres.js has no serializer for it. */
const UNKNOWN_TYPE = 705;
const ignore = () => {};

const pools = new WeakMap<PostgresJs, PgPool>();

export function postgresJsPool(sql: PostgresJs): PgPool {
  const { transform } = sql.options as { transform?: Record<string, { from?: unknown }> };
  const isVersion3 = !('batch' in sql);
  if (isVersion3 && ['column', 'value', 'row'].some((part) => transform?.[part]?.from)) {
    throw new TypeError(
      'postgres.js 3 cannot turn `transform` off for a query. Give the store an instance without it.',
    );
  }
  const pool = pools.get(sql) ?? new PostgresJsPool(sql);
  pools.set(sql, pool);
  return pool;
}

class PostgresJsPool extends EventEmitter implements PgPool {
  readonly #sql: PostgresJs;
  readonly options: PgPool['options'];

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
  /** Set once the connection has closed. Version 3 would write to the socket that it no longer has. */
  #loss: unknown;
  readonly isForOneLoan = true;
  processID: number | undefined;

  constructor(reserved: Reserved) {
    this.#reserved = reserved;
  }

  async query({ text, values = [], name, types }: Parameters<PgClient['query']>[0]) {
    if (this.#loss) throw this.#loss;
    const reserved = this.#reserved;
    // The application's serializers, parsers and transforms apply to its own statements only.
    const untyped = (value: unknown) => reserved.typed(asText(value), UNKNOWN_TYPE);
    const query = reserved.unsafe(text, types ? values.map(untyped) : values, { prepare: !!name });
    if (types) {
      query.raw();
      query.transform?.(false);
    }
    this.#running.add(query);
    try {
      const result = await query;
      this.processID = result.state?.pid;
      return { rows: types ? parse(result, types) : [...result], rowCount: result.count };
    } catch (error) {
      const { severity, errno } = Object(error);
      if (severity === 'FATAL' || errno !== undefined) this.#loss = error;
      throw error;
    } finally {
      this.#connection ??= query.connection;
      this.#running.delete(query);
    }
  }

  cancelRunning(): void {
    for (const query of this.#running) Promise.resolve(query.cancel()).catch(ignore);
  }

  release(destroy?: boolean): void {
    const reserved = this.#reserved;
    const connection = this.#connection ?? [...this.#running][0]?.connection;
    if (destroy && !connection) {
      // Version 3 cannot close one connection, so it goes back only once it is known to be sound.
      this.query({ text: 'rollback' }).then(() => reserved.release(), ignore);
      return;
    }
    if (destroy) connection?.destroy(new Error('The store gave up on this connection.'));
    reserved.release();
  }
}

function parse(result: Result, types: { getTypeParser(type: number): (text: string) => unknown }) {
  return Array.from(result as (Buffer | null)[][], (cells) =>
    Object.fromEntries(
      result.columns.map(({ name, type }, index) => {
        const cell = cells[index];
        return [name, cell === null ? null : types.getTypeParser(type)(String(cell))];
      }),
    ),
  );
}
