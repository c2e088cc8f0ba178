import { AsyncLocalStorage } from 'node:async_hooks';
import { unlessAborted, withDeadline } from '../../../deadline.js';
import { sha256 } from '../../../store/keys.js';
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
  /** For a statement about one job or payload. */
  readonly timeoutMs: number;
  /** For one that may read or change a whole table. */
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

/** Boolean, integer, text and float8. The application's own parsers are never asked. */
const PARSERS = { 16: (text: string) => text === 't', 23: Number, 25: String, 701: Number };

/** A deadlock, or a serialization failure where the server's default isolation is stricter. */
const LOST_A_RACE = ['40P01', '40001'];
const TRIES_IN_A_RACE = 10;

const enclosing = new AsyncLocalStorage<OpenTransaction>();

export class Database {
  readonly #client: object;
  readonly #statements = new Map<string, NumberedStatement>();
  readonly #plans = new KeptPlans();
  readonly driver: PostgresDriver;
  readonly schema: string;
  readonly timeouts: Timeouts;
  /** The code of the latest error, which tells a probe what to try. */
  lastFailure: string | undefined;

  constructor(client: object, driver: PostgresDriver, schema: string, timeouts: Timeouts) {
    this.#client = client;
    this.driver = driver;
    this.schema = schema;
    this.timeouts = timeouts;
  }

  /** For the consumer's statements, which run for every job. */
  readonly prepared: Query = async <Row>(sql: string, parameters?: object) => {
    const { timeoutMs } = this.timeouts;
    if (this.#plans.isCheckDue()) {
      await this.#plans.check((check) => this.#runAlone(check, undefined, false, timeoutMs));
    }
    return this.#runAlone<Row>(sql, parameters, true, timeoutMs);
  };

  /** For a user's calls. Inside a handler's transaction that holds the only connection, they join it. */
  readonly query = this.#joining('timeoutMs');
  readonly maintenance = this.#joining('maintenanceTimeoutMs');

  /** For the store's own transactions, whose statements must each see what others have committed. */
  async transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    if (this.#enclosingSession()) {
      throw new TypeError(
        'This call needs a connection of its own: make it outside ctx.transaction.',
      );
    }
    const { timeoutMs, maintenanceTimeoutMs } = this.timeouts;
    const attempt = async (session: PostgresConnection) => {
      const query = this.#queryOn(limited(session, maintenanceTimeoutMs));
      await query('set transaction isolation level read committed');
      return work(query);
    };
    return againIfRaceLost(() => this.driver.transaction(attempt, { idleMs: timeoutMs }));
  }

  /**
   * For a handler's transaction. Errors stay the client's own here, even those of `query`: they may
   * be the handler's doing, and no outage.
   */
  handlerTransaction(
    work: (session: PostgresConnection, query: Query) => Promise<void>,
    options: TransactionOptions & { readonly signal: AbortSignal },
  ): Promise<void> {
    return this.driver.transaction(async (raw) => {
      options.signal.throwIfAborted();
      const session: PostgresConnection = {
        // Afterwards the connection is someone else's.
        async query(statement) {
          if (!open.isOpen) throw new TypeError('The transaction has ended.');
          return raw.query(statement);
        },
      };
      const open: OpenTransaction = { client: this.#client, session, isOpen: true };
      const own = limited(session, this.timeouts.timeoutMs);
      const start = () => work(session, (sql, values) => this.#send(own, sql, values, true));
      try {
        const working = this.driver.hasOneConnection ? enclosing.run(open, start) : start();
        await unlessAborted(working, options.signal);
      } finally {
        open.isOpen = false;
      }
    }, options);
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

  #runAlone<Row>(sql: string, values: object | undefined, isHot: boolean, timeoutMs: number) {
    const send = (connection: PostgresConnection) =>
      this.#send<Row>(connection, sql, values, isHot);
    return againIfRaceLost(() => this.driver.connect(send, timeoutMs)).catch((error) => {
      this.lastFailure = Object(error).code;
      throw toStoreError(error);
    });
  }

  async #send<Row>(
    connection: PostgresConnection,
    sql: string,
    named: object = {},
    isHot: boolean,
  ) {
    const { text, name, parameters } = this.#statements.get(sql) ?? this.#compile(sql);
    const values = parameters.map((key) => (named as Record<string, unknown>)[key] ?? null);
    const statement = {
      text,
      values,
      name: isHot && this.#plans.areFit ? name : undefined,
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
      .replace(/\bqueue_contract\b/g, `"${this.schema}"`);
    const name = `queue_contract_${sha256(text).slice(0, 16)}`;
    this.#statements.set(sql, { text, name, parameters });
    return { text, name, parameters };
  }
}

/** What lost a race has been rolled back whole, so it can be run again. */
async function againIfRaceLost<T>(run: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await run();
    } catch (error) {
      if (tries === TRIES_IN_A_RACE || !LOST_A_RACE.includes(Object(error).code)) throw error;
    }
  }
}

function limited(connection: PostgresConnection, ms: number): PostgresConnection {
  return {
    query: (statement) =>
      withDeadline(connection.query(statement), ms, () => missedDeadline('answer', ms)),
  };
}
