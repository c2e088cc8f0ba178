import { AsyncLocalStorage } from 'node:async_hooks';
import { sha256 } from '../../consumer/keys.js';
import { type Connection, type Driver, toStoreError } from './driver.js';

/**
 * Runs one of the store's own statements, and rejects with a StoreError. The SQL names its tables
 * `queue_contract.jobs` and its parameters `$key`. An absent parameter is null.
 */
export type Query = <Row>(sql: string, parameters?: object) => Promise<Row[]>;

interface Statement {
  readonly text: string;
  readonly name: string;
  readonly parameters: string[];
}

interface OpenTransaction {
  readonly driver: Driver;
  readonly connection: Connection;
  isOpen: boolean;
}

/** A deadlock, or a serialization failure where the server's default isolation is stricter. */
const LOST_A_RACE = ['40P01', '40001'];
const TRIES_IN_A_RACE = 10;

const enclosing = new AsyncLocalStorage<OpenTransaction>();

export class Database {
  readonly #driver: Driver;
  readonly #prepares: boolean;
  readonly #statements = new Map<string, Statement>();
  readonly schema: string;

  constructor(driver: Driver, schema: string, prepares: boolean) {
    this.#driver = driver;
    this.#prepares = prepares;
    this.schema = schema;
  }

  get hasOneConnection(): boolean {
    return this.#driver.hasOneConnection;
  }

  get isEmbedded(): boolean {
    return this.#driver.isEmbedded;
  }

  /** For the consumer's statements, which run for every job. */
  readonly prepared: Query = (sql, parameters) => this.#run(this.#driver, sql, parameters, true);

  /** For a user's calls. Inside a handler's transaction that holds the only connection, they join it. */
  readonly query: Query = (sql, parameters) =>
    this.#run(this.#enclosingConnection() ?? this.#driver, sql, parameters, false);

  /** For the store's own transactions, whose statements must each see what others have committed. */
  async transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    if (this.#enclosingConnection()) {
      throw new TypeError(
        'This call needs a connection of its own: make it outside ctx.transaction.',
      );
    }
    return this.#driver.transaction(async (connection) => {
      const query: Query = (sql, parameters) => this.#run(connection, sql, parameters, false);
      await query('set transaction isolation level read committed');
      return work(query);
    });
  }

  /**
   * For a handler's transaction, which is rolled back when `signal` aborts. Errors stay the
   * client's own here, even those of `query`: they may be the handler's doing, and no outage.
   */
  handlerTransaction(
    work: (connection: Connection, query: Query) => Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    const driver = this.#driver;
    return driver.transaction(async (raw) => {
      signal.throwIfAborted();
      // Afterwards the connection is someone else's.
      const query: Connection['query'] = async (...statement) => {
        if (!open.isOpen) throw new TypeError('The transaction has ended.');
        return raw.query(...statement);
      };
      const open: OpenTransaction = { driver, connection: { query }, isOpen: true };
      const start = () =>
        work(open.connection, (sql, values) => this.#send(open.connection, sql, values, true));
      try {
        await new Promise<void>((resolve, reject) => {
          signal.addEventListener('abort', () => reject(signal.reason));
          (driver.hasOneConnection ? enclosing.run(open, start) : start()).then(resolve, reject);
        });
      } finally {
        open.isOpen = false;
      }
    }, signal);
  }

  #enclosingConnection(): Connection | undefined {
    const open = enclosing.getStore();
    return open?.isOpen && open.driver === this.#driver ? open.connection : undefined;
  }

  async #run<Row>(connection: Connection, sql: string, values: object | undefined, isHot: boolean) {
    // A statement outside any transaction has been rolled back whole, so it can be sent again.
    for (let triesLeft = connection === this.#driver ? TRIES_IN_A_RACE : 1; ; ) {
      try {
        return await this.#send<Row>(connection, sql, values, isHot);
      } catch (error) {
        const failure = toStoreError(error);
        if (--triesLeft === 0 || !LOST_A_RACE.includes(failure.code ?? '')) throw failure;
      }
    }
  }

  async #send<Row>(connection: Connection, sql: string, values: object = {}, isHot: boolean) {
    const { text, name, parameters } = this.#statements.get(sql) ?? this.#compile(sql);
    const ordered = parameters.map((key) => (values as Record<string, unknown>)[key] ?? null);
    const { rows } = await connection.query(
      text,
      ordered,
      isHot && this.#prepares ? name : undefined,
    );
    return rows as Row[];
  }

  #compile(sql: string): Statement {
    const parameters: string[] = [];
    const text = sql
      .replace(
        /\$([a-z]\w*)/g,
        (_, key) => `$${parameters.indexOf(key) + 1 || parameters.push(key)}`,
      )
      .replace(/\bqueue_contract\b/g, `"${this.schema}"`);
    const name = `queue_contract_${sha256(text).toString('hex', 0, 8)}`;
    this.#statements.set(sql, { text, name, parameters });
    return { text, name, parameters };
  }
}

/** A parameter in milliseconds, as an interval. */
export function interval(parameter: string): string {
  return `(${parameter}::float8 * interval '1 millisecond')`;
}

/** PostgreSQL's text holds no NUL. For text that is only ever shown, it is spelled out instead. */
export function withoutNul(text: string | undefined): string | undefined {
  return text?.replaceAll('\0', '\\u0000');
}
