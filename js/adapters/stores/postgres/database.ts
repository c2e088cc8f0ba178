import { AsyncLocalStorage } from 'node:async_hooks';
import { unlessAborted, withDeadline } from '../../../deadline.js';
import { sha256 } from '../../../sha256.js';
import {
  type PostgresConnection,
  type PostgresDriver,
  type TransactionOptions,
  toStoreError,
} from './driver.js';
import { KeptPlans } from './kept-plans.js';
import { missedDeadline } from './pool.js';
import type { Query } from './sql.js';

export interface Timeouts {
  /** The deadline for a statement about one job or payload. */
  readonly timeoutMs: number;
  /** The deadline for a statement that may read or change a whole table. */
  readonly maintenanceTimeoutMs: number;
}

interface NumberedStatement {
  readonly text: string;
  readonly name: string;
  readonly parameters: string[];
}

interface OpenTransaction {
  readonly client: object;
  readonly session: PostgresConnection;
  isOpen: boolean;
}

/**
 * Parsers by type id, for boolean, integer, text and float8. They replace any parsers that the
 * application has set on its client.
 */
const PARSERS = { 16: (text: string) => text === 't', 23: Number, 25: String, 701: Number };

/**
 * The SQLSTATEs of a deadlock and of a serialization failure. The latter occurs if the server's
 * default isolation level is stricter than read committed.
 */
const CONFLICT_CODES = ['40P01', '40001'];
const MOST_CONFLICT_TRIES = 10;

const enclosing = new AsyncLocalStorage<OpenTransaction>();

export class Database {
  readonly #client: object;
  readonly #statements = new Map<string, NumberedStatement>();
  readonly #plans = new KeptPlans();
  readonly driver: PostgresDriver;
  readonly schema: string;
  readonly timeouts: Timeouts;
  /** The code of the latest failed statement. `probe` uses it to choose which write to try. */
  lastFailure: string | undefined;

  constructor(client: object, driver: PostgresDriver, schema: string, timeouts: Timeouts) {
    this.#client = client;
    this.driver = driver;
    this.schema = schema;
    this.timeouts = timeouts;
  }

  /** Runs the consumer's statements, which are prepared because they run for every job. */
  readonly prepared: Query = async <Row>(sql: string, parameters?: object) => {
    const { timeoutMs } = this.timeouts;
    if (this.#plans.isCheckDue()) {
      const query: Query = (check) => this.#runAlone(check, undefined, false, timeoutMs);
      if (await this.#plans.check(query)) this.#statements.clear();
    }
    return this.#runAlone<Row>(sql, parameters, true, timeoutMs);
  };

  /**
   * `query` and `maintenance` run the statements of a user's calls. If a handler's transaction
   * holds the only connection, a call from inside that handler joins the transaction.
   */
  readonly query = this.#joining('timeoutMs');
  readonly maintenance = this.#joining('maintenanceTimeoutMs');

  /**
   * Runs one of the store's own transactions. It is read committed, because each statement must see
   * what other transactions have committed.
   */
  async transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    if (this.#enclosingSession()) {
      throw new TypeError(
        'This call needs a connection of its own: make it outside ctx.transaction.',
      );
    }
    const { timeoutMs, maintenanceTimeoutMs } = this.timeouts;
    const attempt = async (session: PostgresConnection) => {
      const query = this.#queryOn(withStatementTimeout(session, maintenanceTimeoutMs));
      await query('set transaction isolation level read committed');
      return work(query);
    };
    return retryOnConflict(() => this.driver.transaction(attempt, { idleMs: timeoutMs }));
  }

  /**
   * Runs a handler's transaction. Errors are not wrapped in StoreError here, even those from
   * `query`, because the handler may have caused them and they need not mean an outage.
   */
  handlerTransaction(
    work: (session: PostgresConnection, query: Query) => Promise<void>,
    options: TransactionOptions & { readonly signal: AbortSignal },
  ): Promise<void> {
    return this.driver.transaction(async (raw) => {
      options.signal.throwIfAborted();
      const session: PostgresConnection = {
        // After the transaction has ended, the connection may be lent to another caller.
        async query(statement) {
          if (!open.isOpen) throw new TypeError('The transaction has ended.');
          return raw.query(statement);
        },
      };
      const open: OpenTransaction = { client: this.#client, session, isOpen: true };
      const own = withStatementTimeout(session, this.timeouts.timeoutMs);
      const start = () => work(session, (sql, values) => this.#send(own, sql, values, true));
      try {
        const working = this.driver.hasOneConnection ? enclosing.run(open, start) : start();
        await unlessAborted(working, options.signal);
      } finally {
        open.isOpen = false;
      }
    }, options);
  }

  /** Whether the store's own statements would see what this handle has not yet committed. */
  isOwnSession(handle: object | undefined): boolean {
    return this.driver.isEmbedded && handle === this.#client;
  }

  #joining(timeout: keyof Timeouts): Query {
    return (sql, parameters) => {
      const session = this.#enclosingSession();
      if (session) return this.#queryOn(session)(sql, parameters);
      return this.#runAlone(sql, parameters, false, this.timeouts[timeout]);
    };
  }

  #enclosingSession(): PostgresConnection | undefined {
    const open = enclosing.getStore();
    return open?.isOpen && open.client === this.#client ? open.session : undefined;
  }

  #queryOn(connection: PostgresConnection): Query {
    return <Row>(sql: string, values?: object) =>
      this.#send<Row>(connection, sql, values, false).catch((error) => {
        throw toStoreError(error);
      });
  }

  #runAlone<Row>(
    sql: string,
    values: object | undefined,
    shouldPrepare: boolean,
    timeoutMs: number,
  ) {
    const send = (connection: PostgresConnection) =>
      this.#send<Row>(connection, sql, values, shouldPrepare);
    return retryOnConflict(() => this.driver.connect(send, timeoutMs)).catch((error) => {
      this.lastFailure = Object(error).code;
      throw toStoreError(error);
    });
  }

  async #send<Row>(
    connection: PostgresConnection,
    sql: string,
    named: object = {},
    shouldPrepare: boolean,
  ) {
    const { text, name, parameters } = this.#statements.get(sql) ?? this.#compile(sql);
    const values = parameters.map((key) => (named as Record<string, unknown>)[key] ?? null);
    const statement = {
      text,
      values,
      name: shouldPrepare ? name : undefined,
      parsers: PARSERS,
    };
    return (await connection.query(statement)).rows as Row[];
  }

  #compile(sql: string): NumberedStatement {
    const parameters: string[] = [];
    const text = sql
      .replace(
        /\$([a-z]\w*)/g,
        (_, key) => `$${parameters.indexOf(key) + 1 || parameters.push(key)}`,
      )
      .replace(/\bqueue_contract\b/g, `"${this.schema}"`)
      .concat(this.#plans.comment);
    const name = `queue_contract_${sha256(text).slice(0, 16)}`;
    this.#statements.set(sql, { text, name, parameters });
    return { text, name, parameters };
  }
}

/**
 * Retries after a deadlock or a serialization failure, which PostgreSQL has rolled back completely.
 */
async function retryOnConflict<T>(run: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await run();
    } catch (error) {
      if (tries === MOST_CONFLICT_TRIES || !CONFLICT_CODES.includes(Object(error).code))
        throw error;
    }
  }
}

function withStatementTimeout(connection: PostgresConnection, ms: number): PostgresConnection {
  return {
    query: (statement) =>
      withDeadline(connection.query(statement), ms, () => missedDeadline('answer', ms)),
  };
}
