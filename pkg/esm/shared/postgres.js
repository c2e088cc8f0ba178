import { inBackground, systemClock, sleep, refuseUnknown, optionalType, wholeNumber } from './boundary.js';
import { compact, spellingsAsIdentifier, CAUSE_MEMBERS, causeOf, OUTCOME_EVENTS, StatusSheet, MOST_OVERDUE_SHOWN, createStore } from './store.js';
import { AsyncLocalStorage } from 'node:async_hooks';
import { StoreError, withDeadline, Deadline, unlessAborted, sha256, withPublishes, unrecordedEffect, Semaphore } from './basics.js';
import { TransportError } from './transport.js';
import { EventEmitter } from 'node:events';
import { randomBytes } from 'node:crypto';

/** `rowCount` counts the rows returned, which is all that the store's statements need. */
function transactionOf(caller, handle, method, run) {
    if (typeof Object(handle)[method] !== 'function') {
        throw new TypeError(`${caller} takes that library's transaction, which has \`${method}\`.`);
    }
    return {
        async query(text, values = []) {
            const rows = [...(await run(text, [...values]))];
            return { rows, rowCount: rows.length };
        },
    };
}
const PLACEHOLDER = /\$(\d+)/g;
/** Wraps a Prisma transaction: the `tx` of `prisma.$transaction(async (tx) => …)`. */
function fromPrisma(tx) {
    const run = (text, values) => tx.$queryRawUnsafe(text, ...values);
    return transactionOf('fromPrisma', tx, '$queryRawUnsafe', run);
}
/**
 * Wraps a Drizzle transaction: the `tx` of `db.transaction(async (tx) => …)`. It works with any of
 * Drizzle's PostgreSQL drivers.
 */
function fromDrizzle(tx) {
    return transactionOf('fromDrizzle', tx, 'execute', async (sql, params) => {
        // Using Drizzle's `sql` tag would need an import. Its dialect calls only these two methods of a
        // query.
        const query = { getSQL: () => query, toQuery: () => ({ sql, params }) };
        const result = Object(await tx.execute(query));
        return result.rows ?? result;
    });
}
/** Wraps a Kysely transaction: the `trx` of `db.transaction().execute(async (trx) => …)`. */
function fromKysely(trx) {
    return transactionOf('fromKysely', trx, 'withoutPlugins', async (sql, parameters) => {
        const query = { kind: 'RawNode', sqlFragments: [sql], parameters: [] };
        const queryId = { queryId: 'queue-contract' };
        // A plugin may change the rows, as one does that parses every text which looks like JSON.
        const plain = trx.withoutPlugins();
        return (await plain.executeQuery({ sql, parameters, query, queryId })).rows;
    });
}
/** Wraps a Knex transaction: the `trx` of `knex.transaction(async (trx) => …)`. */
function fromKnex(trx) {
    return transactionOf('fromKnex', trx, 'raw', async (text, values) => {
        const inOrder = Array.from(text.matchAll(PLACEHOLDER), ([, n]) => values[Number(n) - 1]);
        const marked = text.replaceAll('?', '\\?').replace(PLACEHOLDER, '?');
        return Object(await trx.raw(marked, inOrder)).rows;
    });
}
/**
 * Wraps a TypeORM transaction: the `manager` of `dataSource.transaction(async (manager) => …)`, or
 * a QueryRunner.
 */
function fromTypeorm(manager) {
    const run = (text, values) => manager.query(text, values);
    return transactionOf('fromTypeorm', manager, 'query', run);
}
/** Wraps a postgres.js transaction: the inner `sql` of `sql.begin(async (sql) => …)`. */
function fromPostgresJs(sql) {
    const run = (text, values) => sql.unsafe(text, values);
    return transactionOf('fromPostgresJs', sql, 'unsafe', run);
}

const LOCK_NOT_AVAILABLE = '55P03';
const PLAN_IS_LOST = ['26000', '42P05'];
const NOT_MIGRATED = ['42P01', '3F000', '42703'];
function toStoreError(cause) {
    if (cause instanceof StoreError)
        return cause;
    const { code = '', message } = Object(cause);
    let text = `The database failed: ${message || code}`;
    if (NOT_MIGRATED.includes(code)) {
        text =
            "The store's tables are missing or out of date: call store.migrate(), or run `queue-contract migrate`.";
    }
    else if (PLAN_IS_LOST.includes(code)) {
        text = 'A pooler does not keep prepared statements: pass `preparedStatements: false`.';
    }
    return new StoreError(text, { cause, code: code || undefined });
}

const STATEMENTS_BETWEEN_CHECKS = 256;
/**
 * Finds the tables that are much larger than their statistics say. From 100 pages on, every plan
 * uses an index, so further growth needs no new plan. The planner takes a table that was never
 * analyzed to have ten pages. At that size it scans only `dead_letters` and `tombstones`, which are
 * searched for many keys at once. TRUNCATE gives a table a new file, and its growth starts again.
 */
const OUTGROWN_TABLES = `
  select concat(relfilenode, ':', floor(log(2, least(pages, 128)))) as size
  from pg_class,
    lateral (select pg_relation_size(oid) / current_setting('block_size')::integer as pages) size
  where oid in ('queue_contract.jobs'::regclass, 'queue_contract.steps'::regclass,
      'queue_contract.dead_letters'::regclass, 'queue_contract.tombstones'::regclass)
    and (reltuples >= 0 or relname in ('dead_letters', 'tombstones')) and relpages < 100
    and pages > 4 * greatest(relpages, 8)
  order by relname`;
class KeptPlans {
    constructor() {
        this.#statements = 0;
        /**
         * An SQL comment that changes whenever new plans are needed. It goes into each statement's text,
         * because postgres.js tells its prepared statements apart by nothing else.
         */
        this.comment = '';
    }
    #statements;
    /** Counts a statement, and says whether `check` should come before it. */
    isCheckDue() {
        return ++this.#statements % STATEMENTS_BETWEEN_CHECKS === 0;
    }
    /** Resolves to whether `comment` has changed. */
    async check(query) {
        const outgrown = await query(OUTGROWN_TABLES);
        const earlier = this.comment;
        this.comment = outgrown.map(({ size }) => ` /* ${size} */`).join('');
        return this.comment !== earlier;
    }
}

const internalsOf = (client) => client;
/**
 * An `error` event without a listener would end the process. It is safe to ignore, because a
 * dropped connection also fails the statement that needs it.
 */
const ignore$1 = () => { };
/** Why a connection was dropped between two statements. The next one would not say. */
const faults = new WeakMap();
function noteFault(error) {
    if (!faults.has(this))
        faults.set(this, error);
}
/** A pool that has been ended never answers a pending `connect`, and must let the process exit. */
const backgroundClock = inBackground(systemClock);
function missedDeadline(what, ms) {
    return new StoreError(`The database gave no ${what} within ${ms} ms.`, { code: 'ETIMEDOUT' });
}
class Connections {
    #pool;
    #connectMs;
    /** When each connection last showed that it was alive. */
    #heardAt = new WeakMap();
    #silenceAt = Number.NEGATIVE_INFINITY;
    constructor(pool, connectMs) {
        this.#pool = pool;
        this.#connectMs = connectMs;
        this.#pool.on('error', ignore$1);
        this.#pool.on('connect', (client) => this.heardFrom(client));
        // The pool removes its own error listener as it lends a client. Adding ours only when the
        // promise resolves would leave a moment with no listener.
        this.#pool.on('acquire', (client) => {
            if (!client.listeners('error').includes(noteFault))
                client.on('error', noteFault);
        });
        this.#limitHandshakes();
    }
    heardFrom(client) {
        this.#heardAt.set(client, systemClock.monotonic());
    }
    /**
     * Records that a connection has gone silent. The others probably have too, and testing each would
     * take a whole deadline, so they become suspect.
     */
    noteSilence() {
        this.#silenceAt = systemClock.monotonic();
    }
    /** Whether a client has not answered since another connection went silent. */
    isSuspect(client) {
        return (this.#heardAt.get(client) ?? 0) < this.#silenceAt;
    }
    bytesRead(client) {
        return internalsOf(client).connection?.stream.bytesRead;
    }
    async acquire() {
        for (;;) {
            const arrival = this.#pool.connect();
            const missed = () => {
                arrival.then((late) => late.release(), ignore$1);
                return missedDeadline('connection', this.#connectMs);
            };
            const client = await withDeadline(arrival, this.#connectMs, missed, backgroundClock);
            if (!this.isSuspect(client))
                return client;
            this.destroy(client);
        }
    }
    /**
     * Destroys the socket first. The pool would close it gracefully, which on a silent socket never
     * ends.
     */
    destroy(client) {
        internalsOf(client).connection?.stream.destroy();
        client.release(true);
    }
    /**
     * Asks the server to cancel what `client` is running. The request uses a connection outside the
     * pool.
     */
    cancel(client, withinMs) {
        client.cancelRunning?.();
        const { Client, options } = this.#pool;
        // The pool's own Client class creates the kind of socket that the user has configured. This
        // connection never logs in.
        const connection = Client && new Client(options).connection;
        if (!connection)
            return;
        const { host, port, processID, secretKey } = internalsOf(client);
        const giveUp = () => connection.stream.destroy();
        connection.on('error', ignore$1);
        connection.once('end', backgroundClock.setTimer(withinMs, giveUp));
        connection.once('connect', () => connection.cancel(processID, secretKey));
        if (host.startsWith('/'))
            connection.connect(`${host}/.s.PGSQL.${port}`);
        else
            connection.connect(port, host);
    }
    /**
     * Gives new connections a deadline for their handshake. An unanswered handshake would occupy a
     * place in the pool forever, and the pool does not expose such a client.
     */
    #limitHandshakes() {
        const { Client, options } = this.#pool;
        if (!Client || options.connectionTimeoutMillis)
            return;
        const ms = this.#connectMs;
        this.#pool.Client = class extends Client {
            constructor(config) {
                super(config);
                const giveUp = () => this.connection?.stream.destroy();
                const deadline = new Deadline(ms, giveUp, backgroundClock);
                const cancel = () => deadline.cancel();
                this.once('connect', cancel).once('end', cancel);
            }
        };
    }
}

/**
 * Parsers by type id, for boolean, integer, text and float8. They replace any parsers that the
 * application has set on its client.
 */
const PARSERS = { 16: (text) => text === 't', 23: Number, 25: String, 701: Number };
/**
 * The SQLSTATEs of a deadlock and of a serialization failure. The latter occurs if the server's
 * default isolation level is stricter than read committed.
 */
const CONFLICT_CODES = ['40P01', '40001'];
const MOST_CONFLICT_TRIES = 10;
const enclosing = new AsyncLocalStorage();
class Database {
    #client;
    #statements;
    #plans;
    constructor(client, driver, schema, timeouts) {
        this.#statements = new Map();
        this.#plans = new KeptPlans();
        /** Runs the consumer's statements, which are prepared because they run for every job. */
        this.prepared = async (sql, parameters) => {
            const { timeoutMs } = this.timeouts;
            if (this.#plans.isCheckDue()) {
                const query = (check) => this.#runAlone(check, undefined, false, timeoutMs);
                if (await this.#plans.check(query))
                    this.#statements.clear();
            }
            return this.#runAlone(sql, parameters, true, timeoutMs);
        };
        /**
         * `query` and `maintenance` run the statements of a user's calls. If a handler's transaction
         * holds the only connection, a call from inside that handler joins the transaction.
         */
        this.query = this.#joining('timeoutMs');
        this.maintenance = this.#joining('maintenanceTimeoutMs');
        this.#client = client;
        this.driver = driver;
        this.schema = schema;
        this.timeouts = timeouts;
    }
    /**
     * Runs one of the store's own transactions. It is read committed, because each statement must see
     * what other transactions have committed.
     */
    async transaction(work) {
        if (this.#enclosingSession()) {
            throw new TypeError('This call needs a connection of its own: make it outside ctx.transaction.');
        }
        const { timeoutMs, maintenanceTimeoutMs } = this.timeouts;
        const attempt = async (session) => {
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
    handlerTransaction(work, options) {
        return this.driver.transaction(async (raw) => {
            options.signal.throwIfAborted();
            const session = {
                // After the transaction has ended, the connection may be lent to another caller.
                async query(statement) {
                    if (!open.isOpen)
                        throw new TypeError('The transaction has ended.');
                    return raw.query(statement);
                },
            };
            const open = { client: this.#client, session, isOpen: true };
            const own = withStatementTimeout(session, this.timeouts.timeoutMs);
            const start = () => work(session, (sql, values) => this.#send(own, sql, values, true));
            try {
                const working = this.driver.hasOneConnection ? enclosing.run(open, start) : start();
                await unlessAborted(working, options.signal);
            }
            finally {
                open.isOpen = false;
            }
        }, options);
    }
    /** Whether the store's own statements would see what this handle has not yet committed. */
    isOwnSession(handle) {
        return this.driver.isEmbedded && handle === this.#client;
    }
    #joining(timeout) {
        return (sql, parameters) => {
            const session = this.#enclosingSession();
            if (session)
                return this.#queryOn(session)(sql, parameters);
            return this.#runAlone(sql, parameters, false, this.timeouts[timeout]);
        };
    }
    #enclosingSession() {
        const open = enclosing.getStore();
        return open?.isOpen && open.client === this.#client ? open.session : undefined;
    }
    #queryOn(connection) {
        return (sql, values) => this.#send(connection, sql, values, false).catch((error) => {
            throw toStoreError(error);
        });
    }
    #runAlone(sql, values, shouldPrepare, timeoutMs) {
        const send = (connection) => this.#send(connection, sql, values, shouldPrepare);
        return retryOnConflict(() => this.driver.connect(send, timeoutMs)).catch((error) => {
            this.lastFailure = Object(error).code;
            throw toStoreError(error);
        });
    }
    async #send(connection, sql, named = {}, shouldPrepare) {
        const { text, name, parameters } = this.#statements.get(sql) ?? this.#compile(sql);
        const values = parameters.map((key) => named[key] ?? null);
        const statement = {
            text,
            values,
            name: shouldPrepare ? name : undefined,
            parsers: PARSERS,
        };
        return (await connection.query(statement)).rows;
    }
    #compile(sql) {
        const parameters = [];
        const text = sql
            .replace(/\$([a-z]\w*)/g, (_, key) => `$${parameters.indexOf(key) + 1 || parameters.push(key)}`)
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
async function retryOnConflict(run) {
    for (let tries = 1;; tries++) {
        try {
            return await run();
        }
        catch (error) {
            if (tries === MOST_CONFLICT_TRIES || !CONFLICT_CODES.includes(Object(error).code))
                throw error;
        }
    }
}
function withStatementTimeout(connection, ms) {
    return {
        query: (statement) => withDeadline(connection.query(statement), ms, () => missedDeadline('answer', ms)),
    };
}

// How values cross between JavaScript and the store's statements.
/** A number of milliseconds, as an interval. */
function interval(expression) {
    return `(${expression}::float8 * interval '1 millisecond')`;
}
/**
 * SQL for a time or an interval in milliseconds. The text form of either depends on the session's
 * settings.
 */
function epochMs(expression) {
    return `(date_part('epoch', ${expression}) * 1000)`;
}
/** SQL for bytes as base64. The text form of `bytea` depends on the setting `bytea_output`. */
function base64(expression) {
    return `encode(${expression}, 'base64')`;
}
/**
 * A column that makes its statement's transaction commit durably, even where `synchronous_commit` is
 * off. A message is acknowledged on the strength of that commit.
 */
const DURABLY = `case when current_setting('synchronous_commit') = 'off'
  then set_config('synchronous_commit', 'on', true) end as durably`;
/**
 * A LIMIT whose value is null, so it lets every row through. The planner cannot see the value, and
 * assumes that a tenth of the rows pass. Expecting few rows, it looks each one up by an index, and
 * does not plan to scan a table that may grow later.
 */
const ONE_ROW_EXPECTED = 'limit (select null::bigint)';
/** SQL for the rows in a parameter that `asJson` has made. */
function recordsOf(parameter, columns) {
    return `select * from json_to_recordset(${parameter}::text::json) as given (${columns})
    ${ONE_ROW_EXPECTED}`;
}
/**
 * JSON that PostgreSQL accepts as text, which can hold neither a NUL nor a lone surrogate. A NUL
 * becomes the six characters `\u0000`, and a lone surrogate becomes U+FFFD.
 */
function asJson(rows) {
    const json = JSON.stringify(rows);
    if (!json.includes('\\u'))
        return json;
    return json.replace(/\\\\|\\u(?:0000|d[89a-f]..)/g, (escaped) => {
        if (escaped === '\\\\')
            return escaped;
        return escaped === '\\u0000' ? `\\${escaped}` : '\ufffd';
    });
}
function withoutNul(text) {
    return text?.replaceAll('\0', '\\u0000');
}
function bytea(hex) {
    return hex === undefined ? undefined : `\\x${hex}`;
}
function byteArray(hexes) {
    return hexes.length === 0 ? '{}' : `{\\\\x${hexes.join(',\\\\x')}}`;
}
/** A parameter in PostgreSQL's own text form, which no client library converts further. */
function asText(value) {
    if (value === undefined || value === null)
        return null;
    if (Buffer.isBuffer(value))
        return `\\x${value.toString('hex')}`;
    if (!Array.isArray(value))
        return String(value);
    const quoted = (text) => text === null ? 'null' : `"${text.replace(/["\\]/g, '\\$&')}"`;
    return `{${value.map((item) => quoted(asText(item)))}}`;
}
/** The schema's name is interpolated into SQL, so only plain identifiers are allowed. */
function checkSchema(schema) {
    if (typeof schema !== 'string' || !/^[a-z_][a-z0-9_]{0,62}$/.test(schema)) {
        throw new TypeError('schema must be up to 63 lower-case letters, digits and underscores, and not start with a digit.');
    }
}
/** A plain `= any` would cast a parameter's text to `array` again for each row that it filters. */
const isAmong = (column, array) => `${column} = any (array(select unnest(${array})))`;

const hex = (column) => `encode(${column}, 'hex')`;
const SUBJECTS = `${hex('subject_hash')} as subject, case when other_subjects is not null
  then array(select ${hex('other')} from unnest(other_subjects) other) end as others`;
/** A job's columns, except for `result`, which may be large. */
const JOB_COLUMNS$1 = `
  ${hex('key')} as key, revision, consumer, state, lease_token as token, attempts, deferrals, takeovers,
  ${epochMs('created_at')} as created, ${epochMs('opened_at')} as opened,
  ${epochMs('updated_at')} as updated, ${epochMs('due_at')} as due,
  reason, dead_letter_id::text as letter, contract, type, version, identifiers,
  ${hex('content_hash')} as content, ${hex('comparable_hash')} as comparable,
  ${hex('origin')} as origin, ${SUBJECTS}`;
const RESULT_COLUMN = "convert_from(result, 'UTF8') as result";
const STEP_COLUMNS = `name, open_calls as calls,
  ${epochMs('started_at')} as started, ${epochMs('finished_at')} as finished, ${RESULT_COLUMN}`;
const LETTER_COLUMNS = `
  id::text as "letterId", revision, consumer, ${hex('body_hash')} as hash, reason, state, deliveries,
  ${epochMs('created_at')} as created, ${epochMs('last_seen_at')} as seen, ${hex('job_key')} as key,
  version, bytes, diagnosis, is_uncertain as uncertain, corrected_body is not null as corrected,
  identifiers, message_id as "messageId", type, router, resend, ${SUBJECTS}`;
const EVENT_COLUMNS = `
  ${epochMs('at')} as at, event, attempt, version, bytes, message_id as "messageId", reason, actor,
  dead_letter_id::text as "deadLetterId", detail`;
const subjectsOf = ({ subject, others }) => [subject ?? [], others ?? []].flat();
function toJob(row) {
    return {
        key: row.key,
        revision: row.revision,
        consumer: row.consumer,
        state: row.state,
        token: row.token ?? undefined,
        attempts: row.attempts,
        deferrals: row.deferrals,
        takeovers: row.takeovers,
        createdAt: row.created,
        openedAt: row.opened,
        updatedAt: row.updated,
        dueAt: row.due,
        reason: row.reason ?? undefined,
        deadLetterId: row.letter ?? undefined,
        result: row.result ?? undefined,
        message: {
            contract: row.contract ?? undefined,
            type: row.type ?? undefined,
            version: row.version ?? undefined,
            contentHashes: [row.content, row.comparable].filter((hash) => hash !== null),
            origin: row.origin ?? undefined,
            subjectHashes: subjectsOf(row),
            identifiers: JSON.parse(row.identifiers ?? '{}'),
        },
    };
}
function toStep({ name, calls, started, finished, result }) {
    return {
        name,
        openCalls: calls,
        startedAt: started,
        finishedAt: finished ?? undefined,
        result: result ?? undefined,
    };
}
function toLetter(row) {
    const { revision, consumer, hash, reason, state, deliveries, bytes } = row;
    const { error, issues = [], hint } = JSON.parse(row.diagnosis);
    return {
        ...{ id: row.letterId, revision, consumer, hash, reason, state, deliveries, bytes },
        ...{ error, issues, hint, createdAt: row.created, lastSeenAt: row.seen },
        jobKey: row.key ?? undefined,
        version: row.version ?? undefined,
        isUncertain: row.uncertain,
        isCorrected: row.corrected,
        isOwnerless: row.subject === null && state !== 'erased',
        subjectHashes: subjectsOf(row),
        identifiers: JSON.parse(row.identifiers ?? '{}'),
        messageId: row.messageId ?? undefined,
        type: row.type ?? undefined,
        router: row.router ?? undefined,
        resend: row.resend === null ? undefined : JSON.parse(row.resend),
    };
}
function toEvent({ at, detail, ...columns }) {
    const given = Object.entries(columns).filter(([, value]) => value !== null);
    return compact({ at: new Date(at), ...Object.fromEntries(given), ...JSON.parse(detail ?? '{}') });
}

const CUTOFF$1 = "coalesce($cutoff::text, '-infinity')::timestamptz";
/**
 * SQL for the unfinished jobs. A job becomes unfinished only by being created or reopened, and both
 * record their time in an indexed column.
 */
const UNFINISHED_JOBS = `(select * from (
    select * from queue_contract.jobs where created_at > ${CUTOFF$1}
    union all select * from queue_contract.jobs
      where opened_at > created_at and opened_at > ${CUTOFF$1} and created_at <= ${CUTOFF$1}
    union all select * from queue_contract.jobs
      where ${isAmong('key', '$older::text::bytea[]')} and opened_at <= ${CUTOFF$1}
  ) candidates where state in ('running', 'waiting'))`;
const NO_BOUNDS = { cutoff: undefined, older: undefined };
/**
 * How far the cutoff stays in the past. This is far longer than the time between a write's
 * timestamp and its commit.
 */
const MARGIN_MS = 300_000;
/** With more old jobs than this, looking each one up saves little. */
const MOST_OLDER = 20_000;
/** A table with fewer rows than this is quick to scan, and gets no bounds. */
const FEWEST_JOBS = 50_000;
/**
 * How long bounds are used before the whole table is scanned again. That scan finds any rows that
 * were restored or edited by hand.
 */
const TRUSTED_FOR_MS = 3_600_000;
const NEXT_BOUNDS = `
  with next as (select now() - ${interval(String(MARGIN_MS))} as cutoff)
  select (select to_json(cutoff) #>> '{}' from next) as cutoff, count(*)::integer as count,
    coalesce(array_agg(key), '{}')::text as older
  from (select key from ${UNFINISHED_JOBS} job
    where opened_at <= (select cutoff from next) limit ${MOST_OLDER + 1}) found`;
const IS_LARGE = `select reltuples >= ${FEWEST_JOBS} as "isLarge"
  from pg_class where oid = 'queue_contract.jobs'::regclass`;
/**
 * Returns a function that gives the bounds. Only its first call waits for a scan of the whole
 * table.
 */
function unfinishedBounds(query) {
    let [bounds, scannedAt] = [NO_BOUNDS, 0];
    async function narrow(from) {
        const isWhole = from === NO_BOUNDS;
        if (isWhole)
            scannedAt = Date.now();
        const [{ count, ...next }] = await query(NEXT_BOUNDS, from);
        // Do not overwrite bounds that a scan of the whole table has set in the meantime.
        if (isWhole || bounds === from)
            bounds = count > MOST_OLDER ? NO_BOUNDS : next;
        return bounds;
    }
    return async () => {
        if (bounds === NO_BOUNDS) {
            const [{ isLarge }] = await query(IS_LARGE);
            if (!isLarge)
                return bounds;
        }
        else if (Date.now() - scannedAt > TRUSTED_FOR_MS) {
            narrow(NO_BOUNDS).catch(() => { });
        }
        return narrow(bounds);
    };
}

/**
 * The condition that an event belongs to a job, written so that it uses the index
 * `audit_by_cohort`. An event that was written without its job has cohort 0.
 */
function isOfJob(key, cohort) {
    return `audit.job_key = ${key} and audit.cohort = any (array[0, ${cohort}])`;
}
const HAS_SUBJECT = `(subject_hash = $subjectHash::text::bytea
  or other_subjects @> array[$subjectHash::text::bytea])`;
const at = (parameter) => `to_timestamp(${parameter}::float8 / 1000)`;
const JOBS_OF_SUBJECT = `select ${JOB_COLUMNS$1} from queue_contract.jobs job
  where ${HAS_SUBJECT} order by created_at desc limit $limit::integer`;
/** The next page starts at `created`, which as a float would be rounded by `extra_float_digits`. */
const OLDEST_JOBS = `
  select ${JOB_COLUMNS$1}, (date_part('epoch', created_at) * 1000000)::bigint as "createdMicros"
  from queue_contract.jobs job
  where created_at between ${at('$from')} and ${at('$createdUntil')}
    and (created_at, job.key) > (${at('$from')}, $key::text::bytea)
  order by created_at, job.key limit $limit::integer`;
const WAITING_JOBS = `select ${JOB_COLUMNS$1} from ${UNFINISHED_JOBS} job
  where consumer = $waitingOf::text and state = 'waiting' order by due_at, job.key limit $limit::integer`;
const MENTIONS = `
  with newest as materialized (
    select key, cohort, created_at, identifiers from queue_contract.jobs
    order by created_at desc limit $most::integer)
  select encode(key, 'hex') as key from newest
  where exists (select from unnest($spellings::text[]) spelling where strpos(identifiers, spelling) > 0)
    or (select true from queue_contract.audit where audit.cohort = newest.cohort
      and job_key = newest.key and message_id = $text::text limit 1)
  order by created_at desc`;
const CAUSE = {
    consumer: 'consumer',
    reason: 'reason',
    path: 'path',
    version: 'version',
    type: 'type',
    errorName: 'error_name',
    errorCode: 'error_code',
    httpStatus: 'http_status',
    router: 'router',
};
const CONDITIONS = {
    ids: isAmong('id', '$ids::text[]::bigint[]'),
    throughId: 'id <= $throughId::text::bigint',
    jobKeys: isAmong('job_key', '$jobKeys::text::bytea[]'),
    subjectHash: HAS_SUBJECT,
    isOwnerless: "subject_hash is null and state <> 'erased'",
    uncertain: 'is_uncertain = $uncertain::boolean',
    since: `created_at >= ${at('$since')}`,
    until: `created_at < ${at('$until')}`,
    seenUntil: `last_seen_at <= ${at('$seenUntil')}`,
};
function whereClauseOf(selection) {
    const { jobKeys, subjectHash } = selection;
    const parameters = {
        ...selection,
        jobKeys: jobKeys && byteArray(jobKeys),
        subjectHash: bytea(subjectHash),
    };
    const conditions = Object.entries(CONDITIONS).flatMap(([name, sql]) => parameters[name] === undefined ? [] : sql);
    const causeConditions = CAUSE_MEMBERS.flatMap((name) => {
        const wanted = selection[name];
        if (wanted === undefined)
            return [];
        parameters[name] = withoutNul(wanted?.toString());
        if (name === 'consumer')
            return '$consumer::text in (consumer, router)';
        return `${CAUSE[name]}::text ${wanted === null ? 'is null' : `= $${name}::text`}`;
    });
    // `coalesce` hides these conditions from the planner. If it saw them one by one, it would expect
    // a single row, and would sort every matching letter to return one page.
    if (causeConditions.length > 0)
        conditions.push(`coalesce(${causeConditions.join(' and ')}, false)`);
    return { where: conditions.join(' and ') || 'true', parameters };
}
const groups = (where) => `
  select ${Object.entries(CAUSE).map(([name, column]) => `${column} as "${name}"`)},
    count(*), max(id)::text as "lastId",
    ${epochMs('min(created_at)')} as "oldestAt", ${epochMs('max(created_at)')} as "newestAt",
    ${epochMs('max(last_seen_at)')} as "lastSeenAt"
  from queue_contract.dead_letters where state = 'open' and ${where} group by ${Object.values(CAUSE)}`;
const openIds = (where) => `
  select string_agg(id::text, ',') as ids from queue_contract.dead_letters where state = 'open' and ${where}`;
const letters$1 = (where, isNewestFirst) => `
  select ${LETTER_COLUMNS} from queue_contract.dead_letters
  where $state::text in (state, 'any') and ${where}
    and ($after::text is null or id ${isNewestFirst ? '<' : '>'} $after::text::bigint)
  order by id ${isNewestFirst ? 'desc' : ''} limit $limit`;
const CONTENTS = `
  select ${base64('body')} as body, ${base64('corrected_body')} as corrected, error_message, stack
  from unnest($ids::text[]::bigint[]) with ordinality given (id, n)
  left join queue_contract.dead_letters using (id) order by n`;
const events = (condition) => `select ${EVENT_COLUMNS} from queue_contract.audit where ${condition} order by position`;
const EVENTS_OF_LETTER = events('dead_letter_id = $id::text::bigint');
const EVENTS_OF_JOB = events(isOfJob('$key::text::bytea', '(select cohort from queue_contract.jobs where key = $key::text::bytea)'));
async function rowsOf(query, sql, parameters) {
    const rows = await query(`select to_json(found)::text as found from (${sql}) found`, parameters);
    return rows.map(({ found }) => JSON.parse(found));
}
function lists({ query, maintenance }, boundsOf) {
    return {
        async findJobs(wanted) {
            if ('waitingOf' in wanted) {
                const parameters = { ...wanted, ...(await boundsOf()) };
                return (await rowsOf(maintenance, WAITING_JOBS, parameters)).map(toJob);
            }
            if ('subjectHash' in wanted) {
                const parameters = { ...wanted, subjectHash: bytea(wanted.subjectHash) };
                return (await rowsOf(maintenance, JOBS_OF_SUBJECT, parameters)).map(toJob);
            }
            const { createdAt: from = 0, key = '' } = wanted.after ?? {};
            const rows = await rowsOf(maintenance, OLDEST_JOBS, { ...wanted, from, key: bytea(key) });
            return rows.map((row) => toJob({ ...row, created: row.createdMicros / 1000 }));
        },
        async findLetters(selection, page) {
            const { where, parameters } = whereClauseOf(selection);
            const sql = letters$1(where, page.isNewestFirst);
            // PostgreSQL has no infinite integer, and takes a null limit as no limit.
            const limit = page.limit === Infinity ? null : page.limit;
            return (await rowsOf(maintenance, sql, { ...parameters, ...page, limit })).map(toLetter);
        },
        async findMentions(text, most) {
            const parameters = { text: withoutNul(text), spellings: spellingsAsIdentifier(text), most };
            return (await maintenance(MENTIONS, parameters)).map(({ key }) => key);
        },
        async findLetterIds(selection) {
            const { where, parameters } = whereClauseOf(selection);
            const [{ ids }] = await maintenance(openIds(where), parameters);
            return ids?.split(',') ?? [];
        },
        async groupLetters(selection) {
            const { where, parameters } = whereClauseOf(selection);
            return (await rowsOf(maintenance, groups(where), parameters)).map(({ oldestAt, newestAt, lastSeenAt, ...rest }) => ({
                ...rest,
                oldestAt: new Date(oldestAt),
                newestAt: new Date(newestAt),
                lastSeenAt: new Date(lastSeenAt),
            }));
        },
        async readContents(ids) {
            const bytesOf = (text) => text === null ? undefined : Buffer.from(text, 'base64');
            return (await query(CONTENTS, { ids })).map((row) => ({
                body: bytesOf(row.body),
                correctedBody: bytesOf(row.corrected),
                errorMessage: row.error_message ?? undefined,
                stack: row.stack ?? undefined,
            }));
        },
        async readTrail(of) {
            const rows = await ('id' in of
                ? rowsOf(query, EVENTS_OF_LETTER, of)
                : rowsOf(query, EVENTS_OF_JOB, { key: bytea(of.jobKey) }));
            return rows.map(toEvent);
        },
    };
}

// A migration is never edited once it is released. Users' JSON is kept as bytes or text, because
// jsonb refuses `\u0000`.
const FIRST = {
    statements: [
        // No indexed column changes after the first claim, so updates touch no index.
        `create table queue_contract.jobs (
      key bytea primary key,
      consumer text not null,
      state text not null,
      token uuid,
      attempts integer not null,
      due_at timestamptz not null,
      opened_at timestamptz not null default now(),
      created_at timestamptz not null default now(),
      updated_at timestamptz not null default now(),
      version bigint,
      content_hash bytea,
      subject_hash bytea,
      identifiers text,
      reason text,
      dead_letter_id bigint,
      result bytea
    ) with (fillfactor = 90)`,
        'create index jobs_by_age on queue_contract.jobs (created_at)',
        'create index jobs_by_subject on queue_contract.jobs (subject_hash) where subject_hash is not null',
        `create table queue_contract.steps (
      job_key bytea not null,
      name text not null,
      open_calls uuid[] not null,
      started_at timestamptz not null default now(),
      finished_at timestamptz,
      result bytea,
      primary key (job_key, name)
    )`,
        `create table queue_contract.dead_letters (
      id bigint generated always as identity primary key,
      consumer text not null,
      body_hash bytea not null,
      reason text not null,
      state text not null default 'open',
      deliveries bigint not null default 1,
      created_at timestamptz not null default now(),
      last_seen_at timestamptz not null default now(),
      job_key bytea,
      subject_hash bytea,
      identifiers text,
      message_id text,
      version bigint,
      bytes bigint not null,
      path text,
      diagnosis text,
      error_message text,
      body bytea,
      unique (consumer, body_hash, reason)
    )`,
        'create index dead_letters_by_job on queue_contract.dead_letters (job_key)',
        'create index dead_letters_by_subject on queue_contract.dead_letters (subject_hash)',
        `create table queue_contract.audit (
      position bigint generated always as identity,
      at timestamptz not null default statement_timestamp(),
      consumer text not null,
      event text not null,
      job_key bytea,
      dead_letter_id bigint,
      attempt integer,
      version bigint,
      bytes bigint,
      message_id text,
      reason text,
      detail text
    )`,
        'create index audit_by_job on queue_contract.audit (job_key)',
        `create index audit_by_dead_letter on queue_contract.audit (dead_letter_id)
      where dead_letter_id is not null`,
        `create table queue_contract.payloads (
      key_hash bytea primary key,
      subject_hash bytea,
      content_hash bytea,
      data bytea,
      expires_at timestamptz not null
    )`,
        'create index payloads_by_subject on queue_contract.payloads (subject_hash)',
        'create index payloads_by_expiry on queue_contract.payloads (expires_at)',
    ],
};
const byOtherSubjects = (table) => ({
    name: `${table}_by_other_subjects`,
    table,
    definition: 'using gin (other_subjects) where other_subjects is not null',
});
const SECOND = {
    statements: [
        `alter table queue_contract.jobs
      add contract text,
      add comparable_hash bytea,
      add other_subjects bytea[],
      add deferrals integer not null default 0,
      add takeovers integer not null default 0`,
        `alter table queue_contract.dead_letters
      add other_subjects bytea[],
      add type text,
      add resend text`,
    ],
    indexes: [byOtherSubjects('jobs'), byOtherSubjects('dead_letters')],
};
const THIRD = {
    statements: [
        `create table queue_contract.outbox (
      id bigint generated always as identity primary key,
      position bigint generated always as identity,
      name text not null,
      created_at timestamptz not null default statement_timestamp(),
      delay_ms float8 not null,
      subject_hash bytea,
      envelope bytea not null,
      body bytea not null
    )`,
        'create index outbox_in_order on queue_contract.outbox (name, position)',
        // A row gets its final position as its transaction commits, so no publisher waits for another.
        // The trigger finds the row by ctid, because any other lookup would make serializable
        // transactions conflict with each other.
        `create function queue_contract.outbox_take_position() returns trigger
      language plpgsql set enable_seqscan = off as '
      begin
        update queue_contract.outbox set position = default where ctid = new.ctid;
        return null;
      end'`,
        `create constraint trigger take_position after insert on queue_contract.outbox
      initially deferred for each row execute function queue_contract.outbox_take_position()`,
        `create table queue_contract.outbox_turns (
      name text primary key,
      token uuid not null,
      due_at timestamptz not null
    )`,
    ],
};
const FOURTH = {
    statements: [
        'alter table queue_contract.dead_letters add stack text, add corrected_body bytea',
        'alter table queue_contract.audit add actor text',
        `create table queue_contract.tombstones (
      hash bytea primary key,
      created_at timestamptz not null default now()
    )`,
        // Release 0.1.0 discards, erases and overwrites dead letters without knowing of the later
        // columns. This trigger clears those columns for it.
        `create function queue_contract.clear_later_columns() returns trigger language plpgsql as '
      begin
        if new.stack = old.stack
          and current_setting(''dead_letter.writes_stack'', true) is distinct from ''on''
          then new.stack = null; end if;
        if new.body is null then new.corrected_body = null; new.resend = null; end if;
        if new.state = ''erased'' then new.type = null; new.other_subjects = null; end if;
        return new;
      end'`,
        `create trigger clear_later_columns before update on queue_contract.dead_letters for each row
      when (new.body is null or new.error_message is distinct from old.error_message)
      execute function queue_contract.clear_later_columns()`,
    ],
    indexes: [
        {
            name: 'audit_by_outcome',
            table: 'audit',
            definition: "(consumer, event, at) where event <> 'claimed'",
        },
        {
            name: 'dead_letters_open',
            table: 'dead_letters',
            definition: "(consumer) where state = 'open'",
        },
    ],
};
const FIFTH = {
    statements: [
        // Jobs that are claimed together fill a page, and are completed together. An update avoids
        // writing to the indexes (a HOT update) only if the new row version fits on the same page.
        'alter table queue_contract.jobs set (fillfactor = 50)',
        // A job's cohort is the millisecond in which it was created. The audit index sorts by cohort
        // before the job's key, which is a hash. So new jobs write to the end of the index, and `prune`
        // works at its start.
        `alter table queue_contract.jobs
      add cohort bigint not null default date_part('epoch', now()) * 1000`,
        'alter table queue_contract.audit add cohort bigint not null default 0',
        // Release 0.1.0 cannot use the new index, so it replaces the old one only in a schema that this
        // transaction has created.
        `do 'begin
      if (select applied_at = now() from queue_contract.migrations where number = 1) then
        drop index queue_contract.audit_by_job;
        create index audit_by_cohort on queue_contract.audit (cohort, job_key);
      end if;
    end'`,
    ],
};
const SIXTH = {
    statements: [
        `alter table queue_contract.jobs add revision integer not null default 0, add type text, add origin bytea`,
        // Renaming the column makes an earlier release's statements fail. Its workers would otherwise
        // write jobs without changing the revision.
        'alter table queue_contract.jobs rename token to lease_token',
        'drop trigger clear_later_columns on queue_contract.dead_letters',
        'drop function queue_contract.clear_later_columns',
        `alter table queue_contract.dead_letters
      add revision integer not null default 0,
      add error_name text,
      add error_code text,
      add http_status integer,
      add router text,
      add is_uncertain boolean not null default false`,
        // Under a logical replication publication of all tables, PostgreSQL refuses updates and deletes
        // in a table that has no replica identity.
        'alter table queue_contract.audit replica identity full',
        'drop index if exists queue_contract.audit_by_job',
        'alter table queue_contract.outbox add held_until timestamptz, add seen_subject_hash bytea',
        `create table queue_contract.pulses (
      id text primary key,
      text text not null,
      at timestamptz not null default now()
    ) with (fillfactor = 50)`,
        `create table queue_contract.offloads (
      name text primary key,
      home text not null,
      subject_hash bytea,
      seen_subject_hash bytea,
      data bytea,
      needed_until timestamptz not null
    )`,
        'create index offloads_by_time on queue_contract.offloads (home, needed_until)',
        'create index offloads_by_subject on queue_contract.offloads (subject_hash)',
        'create index offloads_by_seen_subject on queue_contract.offloads (seen_subject_hash)',
        'drop index queue_contract.outbox_in_order',
        // With these grants, a role needs rights only on the tables. The sequences reveal nothing but
        // numbers.
        'grant usage on sequence queue_contract.dead_letters_id_seq to public',
        'grant select on sequence queue_contract.outbox_position_seq to public',
        // Release 0.2.0 built indexes concurrently, which leaves an invalid index if it is interrupted.
        `do 'declare name text; begin
      for name in select indexrelid::regclass::text from pg_index join pg_class on oid = indrelid
        where relnamespace = ''queue_contract''::regnamespace and not indisvalid
      loop execute ''drop index '' || name; end loop;
    end'`,
    ],
    backfills: {
        // Only the error is cut out of the diagnosis and parsed. It comes first and holds only plain
        // words, while the rest may be JSON that PostgreSQL cannot parse.
        "reading the dead letters' errors": `
      update queue_contract.dead_letters set (error_name, error_code, http_status) = (
        select error ->> 'name', error ->> 'code', (error ->> 'httpStatus')::integer
        from cast(substring(diagnosis from '^[{]"error":([^}]*[}])') as json) error)
      where starts_with(diagnosis, '{"error":')`,
        'marking the dead letters that have an uncertain step': `
      update queue_contract.dead_letters letter set is_uncertain = true where exists (
        select from queue_contract.jobs job join queue_contract.steps step on step.job_key = job.key
        where job.key = letter.job_key and job.dead_letter_id = letter.id
          and step.finished_at is null and step.open_calls <> '{}')`,
    },
    indexes: [
        ...(SECOND.indexes ?? []),
        ...(FOURTH.indexes ?? []),
        { name: 'audit_by_cohort', table: 'audit', definition: '(cohort, job_key)' },
        {
            name: 'jobs_reopened',
            table: 'jobs',
            definition: '(opened_at) where opened_at > created_at',
        },
        {
            name: 'outbox_in_line',
            table: 'outbox',
            definition: '(name, position) where held_until is null',
        },
        {
            name: 'outbox_held',
            table: 'outbox',
            definition: '(name, held_until) where held_until is not null',
        },
    ],
};
const MIGRATIONS = [FIRST, SECOND, THIRD, FOURTH, FIFTH, SIXTH];
const LATEST_MIGRATION = '(select max(number) from queue_contract.migrations)';
function refuseNewer(migration) {
    if (migration <= MIGRATIONS.length)
        return;
    throw new StoreError(`The database is at migration ${migration}, and this release of queue-contract knows ${MIGRATIONS.length}. Upgrade the package.`, { code: 'STORE_TOO_NEW' });
}

// Applies migrations in one transaction, so that an interrupted run leaves the database as it was.
/**
 * Kept short, because while a migration waits for a table's lock, every other statement on that
 * table waits behind it.
 */
const LOCK_TIMEOUT_MS = 250;
const PAUSE_BETWEEN_TRIES_MS = 750;
/** The store's statements use `as materialized`, which the migrations themselves would not show. */
const IS_TOO_OLD = "current_setting('server_version_num')::integer < 120000";
const TOO_OLD = 'The store needs PostgreSQL 12 or later.';
const CREATE_MIGRATIONS = `create table queue_contract.migrations (
      number integer primary key,
      applied_at timestamptz not null default now()
    )`;
/** Returns the numbers of the migrations that this call applied. */
async function migrate(database, onProgress, migrations = MIGRATIONS) {
    // Check first, so that an up-to-date database needs no lock and no right to create anything.
    const current = await currentNumber(database.query, database.schema);
    refuseNewer(current);
    if (current >= migrations.length)
        return [];
    const deadline = systemClock.monotonic() + database.timeouts.maintenanceTimeoutMs;
    for (;;) {
        try {
            return await database.transaction((query) => apply(query, database.schema, migrations, onProgress));
        }
        catch (error) {
            const isBusy = Object(error).code === LOCK_NOT_AVAILABLE;
            if (!isBusy || systemClock.monotonic() > deadline)
                throw error;
            await sleep(PAUSE_BETWEEN_TRIES_MS);
        }
    }
}
/** A migration's statements, grouped into tasks whose names are shown as progress. */
function tasksOf({ statements, backfills = {}, indexes = [] }, number) {
    const record = `insert into queue_contract.migrations (number) values (${number})`;
    const tasks = [
        ['changing the tables', ...statements, record],
        ...Object.entries(backfills),
        ...indexes.map(({ name, table, definition }) => [
            `building the index ${name}`,
            `create index if not exists ${name} on queue_contract.${table} ${definition}`,
        ]),
    ];
    return tasks.map(([task, ...sql]) => ({ number, task: `Migration ${number}: ${task}`, sql }));
}
async function apply(query, schema, migrations, onProgress) {
    await query(`set local lock_timeout = ${LOCK_TIMEOUT_MS}`);
    await query("set local client_min_messages = 'warning'");
    await query('select pg_advisory_xact_lock($lock::text::bigint)', { lock: lockNamed(schema) });
    if ((await query(`select where ${IS_TOO_OLD}`)).length > 0)
        throw new Error(TOO_OLD);
    const current = await currentNumber(query, schema);
    if (current === 0)
        await prepareSchema(query, schema);
    const tasks = migrations.flatMap((migration, at) => at < current ? [] : tasksOf(migration, at + 1));
    for (const [done, { task, sql }] of tasks.entries()) {
        onProgress({ task, done, total: tasks.length });
        for (const statement of sql)
            await query(statement);
    }
    for (const { grant } of await query(GRANTS_FOR_NEW_TABLES)) {
        await query(grant);
    }
    return [...new Set(tasks.map(({ number }) => number))];
}
/**
 * Generates the GRANT statements that give each role the same rights on the tables created in this
 * transaction as it has on `jobs`.
 */
const GRANTS_FOR_NEW_TABLES = `
  select format('grant %s on %s to %s', privilege_type, created.oid::regclass,
    case when grantee = 0 then 'public' else grantee::regrole::text end) as "grant"
  from pg_class jobs, aclexplode(jobs.relacl), pg_class created
  join pg_type row_type on row_type.oid = created.reltype
  where jobs.oid = 'queue_contract.jobs'::regclass
    and created.relnamespace = jobs.relnamespace and created.relkind = 'r'
    and row_type.xmin::text = (txid_current() % 4294967296)::text`;
function lockNamed(name) {
    return BigInt.asIntN(64, BigInt(`0x${sha256(`queue-contract ${name}`).slice(0, 16)}`)).toString();
}
async function currentNumber(query, schema) {
    const tables = await query(
    // The column tells the store's table from one that another migration tool has made.
    `select from pg_attribute join pg_class on attrelid = pg_class.oid
      join pg_namespace on relnamespace = pg_namespace.oid
    where nspname = $schema and relname = 'migrations' and attname = 'number'`, { schema });
    if (tables.length === 0)
        return 0;
    const [{ number }] = await query('select coalesce(max(number), 0) as number from queue_contract.migrations');
    return number;
}
async function prepareSchema(query, schema) {
    const [{ encoding, hasSchema }] = await query(`select current_setting('server_encoding') as encoding,
      exists (select from pg_namespace where nspname = $schema) as "hasSchema"`, { schema });
    // In any other encoding, a message with an unusual character could never be recorded.
    if (encoding !== 'UTF8' && encoding !== 'SQL_ASCII') {
        throw new Error(`The store needs a database in UTF8, and this one is in ${encoding}.`);
    }
    // IF NOT EXISTS would still need the right to create a schema.
    if (!hasSchema)
        await query('create schema queue_contract');
    await query(CREATE_MIGRATIONS);
}

const NEEDED_UNTIL = `now() + ${interval('$forMs')}`;
const NAMED = 'name = any ($names::text[])';
const OF_SUBJECT$2 = "where decode($subjectHash, 'hex') in (subject_hash, seen_subject_hash)";
const ADD$1 = `
  insert into queue_contract.offloads (name, home, subject_hash, seen_subject_hash, data, needed_until)
  values ($name::text, $home::text, decode($sent, 'hex'), decode($seen, 'hex'), $data, ${NEEDED_UNTIL})
  on conflict (name) do nothing returning ${DURABLY}`;
const READ = `select ${base64('data')} as data from queue_contract.offloads where name = $name::text`;
const KEEP = `
  update queue_contract.offloads set needed_until = greatest(needed_until, ${NEEDED_UNTIL})
  where ${NAMED} and needed_until > 'epoch'`;
const FIND_OF_SUBJECT = `select name, home from queue_contract.offloads ${OF_SUBJECT$2}`;
const RELEASE = `
  update queue_contract.offloads
  set subject_hash = null, seen_subject_hash = null, data = null, needed_until = 'epoch'
  ${OF_SUBJECT$2} returning name, home, ${DURABLY}`;
const FIND_SPENT = `
  select name from queue_contract.offloads
  where home = $home::text and needed_until <= to_timestamp($until::float8 / 1000) limit $limit::int`;
const REMOVE$2 = `delete from queue_contract.offloads where ${NAMED}`;
function offloadRecords(query) {
    return {
        async add({ subjectHashes: [sent, seen], ...record }, forMs) {
            await query(ADD$1, { ...record, sent, seen, forMs });
        },
        isEmpty: async () => (await query('select from queue_contract.offloads limit 1')).length === 0,
        async readData(name) {
            const [row] = await query(READ, { name });
            return row?.data ? Buffer.from(row.data, 'base64') : undefined;
        },
        keep: async (names, forMs) => void (await query(KEEP, { names, forMs })),
        release: (subjectHash, isDryRun) => query(isDryRun ? FIND_OF_SUBJECT : RELEASE, { subjectHash }),
        findSpent: async (home, until, limit) => (await query(FIND_SPENT, { home, until, limit })).map(({ name }) => name),
        remove: async (names) => void (await query(REMOVE$2, { names })),
    };
}

const IDLE_POLLS_BETWEEN_MARKS = 20;
/**
 * Where a search starts. After a failover or a restore, positions may be given out again, so the
 * floor holds only in one era: while the server has not restarted and the table has the same file.
 */
const START = `
    select era, case when era = $era::text and last_value >= $floor::text::bigint
      then $floor::text::bigint else 0 end as floor
    from queue_contract.outbox_position_seq, concat_ws(' ', pg_relation_filenode('queue_contract.outbox'),
      date_part('epoch', pg_postmaster_start_time())) era`;
/**
 * Takes a mark: the latest position, and a new transaction id. Every transaction that has taken a
 * position up to `last` has a lower id than `markedBy`.
 */
const MARK = `
  select last_value::text as last,
    case when last_value > $floor::text::bigint then txid_current()::text end as "markedBy"
  from queue_contract.outbox_position_seq`;
class OutboxCursor {
    #query;
    #era = '';
    /** No entry that is ready to send has a position below this, and none ever will. */
    #floor = 0n;
    #mark;
    #idlePolls = 0;
    constructor(query) {
        this.#query = query;
    }
    /** The parameters of `START`. */
    get parameters() {
        return { era: this.#era, floor: String(this.#floor) };
    }
    /** Raises the floor after a search. */
    async advance({ era, floor, first, oldestRunning }) {
        if (era !== this.#era || BigInt(floor) !== this.#floor) {
            [this.#era, this.#floor, this.#mark] = [era, 0n, undefined];
        }
        if (oldestRunning === null)
            return;
        const { last = '0', markedBy } = this.#mark ?? {};
        const hasPassed = Boolean(markedBy) && BigInt(oldestRunning) > BigInt(markedBy);
        if (hasPassed)
            this.#floor = BigInt(first !== null && BigInt(first) < BigInt(last) ? first : last);
        const isMarkDue = first !== null ? hasPassed || !markedBy : ++this.#idlePolls % IDLE_POLLS_BETWEEN_MARKS === 0;
        if (isMarkDue)
            [this.#mark] = await this.#query(MARK, this.parameters);
    }
}

/**
 * The index of each pair of hex digits in a UUID's text. Removing the hyphens first is far slower.
 */
const UUID_BYTES_AT = [0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34];
function hexDigit(text, at) {
    const code = text.charCodeAt(at);
    return (code & 0xf) + (code > 0x39 ? 9 : 0);
}
const AS_UTF8 = {
    mostBytes: (item) => 3 * item.length,
    write: (bytes, item, at) => bytes.write(item, at),
};
const FORMATS = {
    /** A SHA-256 hash, given in hexadecimal and stored as `bytea`. */
    hash: {
        id: 17,
        mostBytes: () => 32,
        write: (bytes, item, at) => bytes.write(item, at, 'hex'),
    },
    /** Text that is kept as bytes. */
    bytea: { id: 17, ...AS_UTF8 },
    text: { id: 25, ...AS_UTF8 },
    uuid: {
        id: 2950,
        mostBytes: () => 16,
        write(bytes, item, at) {
            for (let byte = 0; byte < 16; byte++) {
                const digit = UUID_BYTES_AT[byte];
                bytes[at + byte] = 16 * hexDigit(item, digit) + hexDigit(item, digit + 1);
            }
            return 16;
        },
    },
    integer: {
        id: 23,
        mostBytes: () => 4,
        write: (bytes, item, at) => bytes.writeInt32BE(item, at) - at,
    },
    bigint: {
        id: 20,
        mostBytes: () => 8,
        write(bytes, item, at) {
            bytes.writeInt32BE(Math.floor(item / 2 ** 32), at);
            return bytes.writeUInt32BE(item >>> 0, at + 4) - at;
        },
    },
    float8: {
        id: 701,
        mostBytes: () => 8,
        write: (bytes, item, at) => bytes.writeDoubleBE(item, at) - at,
    },
};
const NULL_LENGTH = -1;
/** Converts one item to a plain parameter value, which every client library accepts. */
function plainItem(type, item) {
    if (item === undefined || (type !== 'hash' && type !== 'bytea'))
        return item ?? null;
    return Buffer.from(item, type === 'hash' ? 'hex' : 'utf8');
}
/**
 * An array parameter that `pg` sends in PostgreSQL's binary format, which neither side has to
 * parse.
 */
class BinaryArray {
    constructor(type, items) {
        this.type = type;
        this.items = items;
    }
    toPostgres() {
        const { items } = this;
        const { id, mostBytes, write } = FORMATS[this.type];
        // The header: the number of dimensions, whether nulls may occur, the items' type id, the number
        // of items, and the index of the first item.
        const header = [1, 1, id, items.length, 1];
        let size = 4 * header.length;
        for (const item of items)
            size += 4 + (item === undefined ? 0 : mostBytes(item));
        const bytes = Buffer.allocUnsafe(size);
        let at = 0;
        for (const number of header)
            at = bytes.writeInt32BE(number, at);
        for (const item of items) {
            const length = item === undefined ? NULL_LENGTH : write(bytes, item, at + 4);
            at = bytes.writeInt32BE(length, at) + Math.max(length, 0);
        }
        return bytes.subarray(0, at);
    }
}
const withPlainArray = (value) => value instanceof BinaryArray ? value.items.map((item) => plainItem(value.type, item)) : value;

// Turns a nested BEGIN and COMMIT into a savepoint. A repository function may run its own
// transaction on the connection that it is given. Inside `ctx.transaction`, that would commit its
// rows without the job's completion, and do so again on each attempt.
const MAY_CONTROL = /\b(begin|start|commit|end|rollback|abort|prepare)\b/i;
/**
 * Matches a semicolon, and everything that can contain one: a string, a quoted name, a line
 * comment, and the start of a block comment.
 */
const TOKENS = /(?<![\w$])[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|(?<![\w$])\$([^\s$\d][^\s$]*?|)\$.*?\$\1\$|--[^\n]*|\/\*|;/gs;
const CONTROL = /^(begin|start transaction|commit|end|rollback|abort|prepare transaction)\b(.*)/;
const TO_SAVEPOINT = /^rollback( work| transaction)? to\b/;
/**
 * Gives `work` a view of `connection` on which BEGIN, COMMIT and ROLLBACK act on a savepoint. The
 * view refuses statements once `work` has ended. A late statement could otherwise fail or roll back
 * unnoticed after the job's completion.
 */
async function withNesting(connection, work) {
    let [isOpen, isNested, isRolledBack] = [true, false, false];
    let savepoints = 0;
    function translate({ text, words }) {
        const [, verb, rest] = CONTROL.exec(words) ?? [];
        if (!verb || TO_SAVEPOINT.test(words))
            return text;
        const refuse = (why) => new TypeError(`${verb.toUpperCase()} is refused inside ctx.transaction: ${why}.`);
        if (verb === 'prepare transaction' || !/^( work| transaction)?$/.test(rest)) {
            throw refuse('only its plain form can be nested. For an isolation level, use SET TRANSACTION');
        }
        const opens = verb === 'begin' || verb === 'start transaction';
        const commits = verb === 'commit' || verb === 'end';
        if (opens && isNested)
            throw refuse('an earlier BEGIN is still open');
        if (commits && !isNested)
            throw refuse('the transaction commits when its function returns');
        if (!opens && !isNested) {
            // This is a ROLLBACK without a BEGIN. It is reported when `work` returns, because throwing
            // here would hide the error that the caller is about to throw.
            isRolledBack = true;
            return 'select';
        }
        isNested = opens;
        // Each savepoint has its own name, or the ROLLBACK after a failed BEGIN would reach an earlier
        // savepoint.
        if (opens)
            return `savepoint queue_contract_${++savepoints}`;
        return `${commits ? 'release' : 'rollback to'} savepoint queue_contract_${savepoints}`;
    }
    async function query(sql, values) {
        if (!isOpen)
            throw new TypeError('The transaction has ended.');
        if (typeof sql !== 'string') {
            throw new TypeError('tx.query takes its SQL as a string. With an ORM, use ctx.completeIn.');
        }
        const wasNested = isNested;
        try {
            const text = MAY_CONTROL.test(sql) ? split(sql).map(translate).join(';') : sql;
            return (await connection.query({ text, values }));
        }
        catch (error) {
            // After a COMMIT that failed, the caller's ROLLBACK still has something to roll back.
            isNested ||= wasNested;
            throw error;
        }
    }
    const value = await withPublishes({ query }, work).finally(() => {
        isOpen = false;
    });
    if (isRolledBack)
        throw new TypeError('ctx.transaction was rolled back by a ROLLBACK of its own.');
    return value;
}
function split(sql) {
    const parts = [];
    let [start, from, words] = [0, 0, ''];
    const close = (end) => {
        const plain = (words + sql.slice(from, end)).toLowerCase().trim().replace(/\s+/g, ' ');
        // A semicolon inside a function's BEGIN ATOMIC body does not end the statement.
        if (end < sql.length && /\bbegin atomic\b/.test(plain) && !/; ?end$/.test(plain))
            return;
        parts.push({ text: sql.slice(start, end), words: plain });
        [start, from, words] = [end + 1, end + 1, ''];
    };
    const tokens = new RegExp(TOKENS);
    for (let token = tokens.exec(sql); token; token = tokens.exec(sql)) {
        if (token[0] === ';') {
            close(token.index);
            continue;
        }
        if (token[0] === '/*')
            tokens.lastIndex = endOfComment(sql, tokens.lastIndex);
        words += `${sql.slice(from, token.index)} `;
        from = tokens.lastIndex;
    }
    close(sql.length);
    return parts;
}
/** Block comments nest. */
function endOfComment(sql, from) {
    let depth = 1;
    for (const mark of sql.slice(from).matchAll(/\/\*|\*\//g)) {
        depth += mark[0] === '/*' ? 1 : -1;
        if (depth === 0)
            return from + mark.index + 2;
    }
    return sql.length;
}

const GIVEN = `key bytea, steps boolean, "letterId" bigint, consumers text[], hashes bytea[],
  tombstones bytea[], "newLetter" boolean`;
const letters = (condition) => `(select json_agg(letter) from (
  select ${LETTER_COLUMNS} from queue_contract.dead_letters where ${condition}) letter)`;
/**
 * The subqueries of the read statement. Each is included only if some command needs it, because
 * even an unused subquery costs time.
 */
const PARTS = {
    key: `(select to_json(job) from (
    select ${JOB_COLUMNS$1}, ${RESULT_COLUMN} from queue_contract.jobs where key = given.key) job)`,
    steps: `(select json_agg(step) from (
    select ${STEP_COLUMNS} from queue_contract.steps where given.steps and job_key = given.key) step)`,
    letterId: letters('id = given."letterId"'),
    lettersAt: letters('consumer = any (given.consumers) and body_hash = any (given.hashes)'),
    tombstones: `(select ${epochMs('max(created_at)')} from queue_contract.tombstones
    where hash = any (given.tombstones))`,
    newLetter: `case when given."newLetter" then json_build_object(
    'id', nextval('queue_contract.dead_letters_id_seq')::text,
    'createdAt', ${epochMs('clock_timestamp()')}) end`,
};
const NAMES = Object.keys(PARTS);
const statements = new Map();
function statementFor(parts) {
    const name = parts.join();
    const sql = statements.get(name) ??
        `select json_build_array(
      ${epochMs('statement_timestamp()')}, ${epochMs('pg_postmaster_start_time()')}, ${LATEST_MIGRATION},
      (select json_agg(found) from (
        select ${parts.map((part) => `${PARTS[part]} as "${part}"`)}
        from (${recordsOf('$wanted', GIVEN)}) given) found))::text as answer`;
    statements.set(name, sql);
    return sql;
}
async function read(query, wanted, isEmbedded) {
    const parts = NAMES.filter((part) => wanted.some((one) => one[part]));
    const given = wanted.map(({ key, steps, letterId, lettersAt, tombstones, newLetter }) => ({
        key: bytea(key),
        steps,
        letterId,
        consumers: lettersAt?.consumers,
        hashes: lettersAt && byteArray(lettersAt.hashes),
        tombstones: tombstones && byteArray(tombstones),
        newLetter,
    }));
    const [{ answer }] = await query(statementFor(parts), {
        wanted: asJson(given),
    });
    const [now, startedAt, migration, rows] = JSON.parse(answer);
    refuseNewer(migration);
    return rows.map((row) => ({
        now,
        startedAt: isEmbedded ? undefined : startedAt,
        job: row.key ? toJob(row.key) : undefined,
        steps: row.steps?.map(toStep),
        letters: [...(row.letterId ?? []), ...(row.lettersAt ?? [])].map(toLetter),
        erasedAt: row.tombstones ?? undefined,
        newLetter: row.newLetter ?? undefined,
    }));
}

/**
 * A bit for each optional part of the statement. A set of these bits is a "shape". Unneeded parts
 * and their columns are left out, because they cost time even when no change uses them.
 */
const HAS = {
    newJob: 1,
    changedJob: 2,
    checkedJob: 4,
    step: 8,
    event: 16,
    /** Any column beyond those that a successful first attempt writes. */
    details: 32,
    /** A job's result, or a change to its state or its due time. A step's write has none of them. */
    progress: 64,
    letter: 128,
    tombstones: 256,
    forgets: 512,
};
/**
 * Changes that involve a dead letter or an erasure are rare, so they share the shape with all of
 * these parts. Every distinct statement must be prepared on every connection.
 */
const ALL_FOR_A_LETTER = 2 * HAS.letter - 1;
function shapeOf({ job, step, letter, event, unlessErased, forgets }) {
    if (letter || forgets)
        return ALL_FOR_A_LETTER | (forgets ? HAS.forgets : 0);
    const { before, after } = job ?? {};
    let shape = !before ? HAS.newJob : after ? HAS.changedJob : HAS.checkedJob;
    if (after && hasProgress(before, after))
        shape |= HAS.progress;
    if (step)
        shape |= HAS.step;
    if (event)
        shape |= HAS.event;
    if (unlessErased?.tombstones)
        shape |= HAS.tombstones;
    const hasPlainEvent = !event || (event.reason ?? event.deadLetterId ?? event.actor ?? detailOf(event)) === undefined;
    const hasPlainJob = !before ||
        !after ||
        (after.token === before.token &&
            after.attempts === before.attempts &&
            after.reason === before.reason &&
            after.message === before.message &&
            after.openedAt === before.openedAt &&
            after.deadLetterId === before.deadLetterId);
    return hasPlainEvent && hasPlainJob ? shape : shape | HAS.details;
}
function hasProgress(before, after) {
    if (after.result !== before?.result)
        return true;
    return before !== undefined && (after.state !== before.state || after.dueAt !== before.dueAt);
}
/**
 * Encodes a time as one number: milliseconds from now, or a negated epoch time. Returns undefined
 * if the time has not changed.
 */
function timeOf(time, before) {
    if (time === before)
        return undefined;
    return typeof time === 'number' ? -time : time?.afterMs;
}
function detailOf({ delayMs, error, paths, step, resolvedAs }) {
    const hasDetail = (delayMs ?? error ?? paths ?? step) !== undefined;
    return hasDetail ? JSON.stringify({ delayMs, error, paths, step, resolvedAs }) : undefined;
}
function identifiersOf(record) {
    const text = record && JSON.stringify(record.identifiers);
    return text === '{}' ? undefined : text;
}
const otherSubjectsOf = (hashes = [], from = 1) => hashes.length > from ? byteArray(hashes.slice(from)) : undefined;
const PER_CHANGE_COLUMNS = new Set(`n key was revision result lease_token content_hash comparable_hash origin subject_hash identifiers
  bytes message_id calls started step_result`.split(/\s+/));
const group = (parts, columns) => Object.entries(columns).map(([name, [type, of]]) => ({
    name,
    type,
    parts,
    isOwn: PER_CHANGE_COLUMNS.has(name),
    of,
}));
/** These columns have the same names as in the `jobs` table. */
const JOB_COLUMNS = [
    ...group(HAS.newJob | HAS.changedJob, {
        revision: ['integer', ({ job }) => job?.after?.revision],
    }),
    ...group(HAS.newJob | HAS.progress, { state: ['text', ({ job }) => job?.after?.state] }),
    ...group(HAS.progress, { result: ['bytea', ({ job }) => job?.after?.result] }),
    ...group(HAS.newJob | HAS.details, {
        lease_token: ['uuid', ({ job }) => job?.after?.token],
        attempts: ['integer', ({ job }) => job?.after?.attempts],
        contract: ['text', ({ job }) => job?.after?.message.contract],
        type: ['text', ({ job }) => job?.after?.message.type],
        version: ['bigint', ({ job }) => job?.after?.message.version],
        content_hash: ['hash', ({ job }) => job?.after?.message.contentHashes[0]],
        comparable_hash: ['hash', ({ job }) => job?.after?.message.contentHashes[1]],
        origin: ['hash', ({ job }) => job?.after?.message.origin],
        subject_hash: ['hash', ({ job }) => job?.after?.message.subjectHashes[0]],
        other_subjects: ['text', ({ job }) => otherSubjectsOf(job?.after?.message.subjectHashes)],
        identifiers: ['text', ({ job }) => identifiersOf(job?.after?.message)],
    }),
    ...group(HAS.details, {
        deferrals: ['integer', ({ job }) => job?.after?.deferrals],
        takeovers: ['integer', ({ job }) => job?.after?.takeovers],
        reason: ['text', ({ job }) => job?.after?.reason],
        dead_letter_id: ['bigint', ({ job }) => Number(job?.after?.deadLetterId) || undefined],
    }),
];
const COLUMNS = [
    ...group(-1, {
        n: ['integer', (_, place) => place],
        key: ['hash', ({ job }) => (job?.before ?? job?.after)?.key],
    }),
    ...group(HAS.changedJob | HAS.checkedJob, {
        was: ['integer', ({ job }) => job?.before?.revision],
    }),
    ...group(HAS.newJob | HAS.event, {
        consumer: ['text', ({ job, event }) => (event ?? job?.after)?.consumer],
    }),
    ...JOB_COLUMNS,
    ...group(HAS.newJob | HAS.progress, {
        due: ['float8', ({ job }) => timeOf(job?.after?.dueAt, job?.before?.dueAt)],
    }),
    ...group(HAS.details, {
        opened: ['float8', ({ job }) => timeOf(job?.after?.openedAt, job?.before?.openedAt)],
        updated: ['float8', ({ job }) => timeOf(job?.after?.updatedAt)],
        event_key: ['hash', ({ job, event }) => (job ? undefined : event?.jobKey)],
        event_letter: ['bigint', ({ event }) => Number(event?.deadLetterId) || undefined],
        event_reason: ['text', ({ event }) => event?.reason],
        actor: ['text', ({ event }) => withoutNul(event?.actor)],
        detail: ['text', ({ event }) => event && detailOf(event)],
    }),
    ...group(HAS.event, {
        event: ['text', ({ event }) => event?.event],
        attempt: ['integer', ({ event }) => event?.attempt],
        bytes: ['bigint', ({ event }) => event?.bytes],
        event_version: ['bigint', ({ event }) => event?.version],
        message_id: ['text', ({ event }) => withoutNul(event?.messageId)],
    }),
    ...group(HAS.step, {
        step: ['text', ({ step }) => step?.name],
        calls: ['text', ({ step }) => step && `{${step.openCalls}}`],
        started: ['float8', ({ step }) => timeOf(step?.startedAt)],
        finished: ['float8', ({ step }) => timeOf(step?.finishedAt)],
        step_result: ['bytea', ({ step }) => step?.result],
    }),
    ...group(HAS.letter, {
        letter_row: ['text', ({ letter }) => letter && asJson(letterRowOf(letter))],
        letter_was: ['integer', ({ letter }) => letter?.before?.revision],
        seen: ['float8', ({ letter }) => timeOf(letter?.after?.lastSeenAt)],
        has_content: ['integer', ({ letter }) => letter?.content && 1],
    }),
];
const columnsOf = (shape) => COLUMNS.filter(({ parts }) => parts & shape);
function letterRowOf({ before, after, content, correctedBody }) {
    if (!after)
        return { id: before?.id };
    const { id, revision, consumer, reason, state, deliveries, version, bytes, type } = after;
    const { error, issues, hint, subjectHashes, isOwnerless } = after;
    const { path, errorName, errorCode, httpStatus, router } = causeOf(after);
    return {
        ...{ id, revision, consumer, reason, state, deliveries, version, bytes, type, path, router },
        body_hash: bytea(after.hash),
        created_at: new Date(after.createdAt),
        job_key: bytea(after.jobKey),
        diagnosis: JSON.stringify({ error, issues, hint }),
        error_name: errorName,
        error_code: errorCode,
        http_status: httpStatus,
        is_uncertain: after.isUncertain,
        subject_hash: isOwnerless ? undefined : bytea(subjectHashes[0]),
        other_subjects: otherSubjectsOf(subjectHashes, isOwnerless ? 0 : 1),
        identifiers: identifiersOf(after),
        message_id: after.messageId,
        resend: JSON.stringify(after.resend),
        body: asText(content?.body),
        corrected_body: asText(correctedBody ?? content?.correctedBody),
        error_message: content?.errorMessage,
        stack: content?.stack,
    };
}

// Builds the statement that writes a batch of changes. The statement locks each existing record
// whose revision is still the expected one, and inserts the new records. It then writes the rest of
// each change whose locks and inserts have all succeeded.
//
// `@name` stands for one of a change's columns, from write-columns.ts.
/** SQL that decodes a time which `timeOf` in write-columns.ts has encoded. */
function time(column) {
    return `case when ${column} < 0 then 'epoch' else statement_timestamp() end
    + ${interval(`abs(${column})`)}`;
}
const sqlTypeOf = ({ type }) => (type === 'hash' ? 'bytea' : type);
const isArray = ({ isOwn }, arrays) => arrays === 'all' || (arrays === 'own' && isOwn);
/** Selects one row for each change, with the columns that are passed as arrays. */
function givenRows(shape, arrays) {
    // The subselect hides the array's length. If the planner saw how short the arrays are, it would
    // replan the statement on every call.
    const columns = columnsOf(shape)
        .filter((column) => isArray(column, arrays))
        .map((column) => `unnest((select $${column.name}::${sqlTypeOf(column)}[])) as @${column.name}`);
    if (!(shape & HAS.letter))
        return `select ${columns}`;
    return `select *, json_populate_record(null::queue_contract.dead_letters, @letter_row::json) as letter
    from (select ${columns}) arrays offset 0`;
}
/**
 * Replaces each `@name` by a column of `givenRows`, by a parameter, or by null. The server could do
 * this with subqueries, but behind a pooler it would then do so for every call.
 */
function withColumnsResolved(sql, shape, arrays) {
    return sql.replace(/@(\w+)/g, (_, name) => {
        const column = COLUMNS.find((it) => it.name === name);
        if (!(column.parts & shape))
            return `null::${sqlTypeOf(column)}`;
        return isArray(column, arrays) ? `given_${name}` : `$${name}::${sqlTypeOf(column)}`;
    });
}
/** The columns of `jobs` that the statement sets, each with the SQL for its value. */
function jobValues(shape, isNew) {
    const parts = isNew ? shape : shape & -2;
    const timeOrAsBefore = (given, column) => isNew ? time(given) : `coalesce(${time(given)}, job.${column})`;
    const values = JOB_COLUMNS.filter((column) => column.parts & parts).map(({ name }) => [
        name,
        `@${name}${name === 'other_subjects' ? '::bytea[]' : ''}`,
    ]);
    if (parts & (HAS.newJob | HAS.progress))
        values.push(['due_at', timeOrAsBefore('@due', 'due_at')]);
    if (!(shape & HAS.details))
        return isNew ? values : [...values, ['updated_at', 'statement_timestamp()']];
    values.push(['opened_at', timeOrAsBefore('@opened', 'opened_at')]);
    return [...values, ['updated_at', time('@updated')]];
}
const LETTER = `revision, state, deliveries, job_key, version, bytes, path, diagnosis, error_name,
  error_code, http_status, is_uncertain, subject_hash, other_subjects, identifiers, message_id, type,
  router, resend`.split(/,\s+/);
const CONTENT = ['body', 'corrected_body', 'error_message', 'stack'];
const lockJob = (condition, strength) => `
  select ctid as place, cohort from queue_contract.jobs
  where ${condition} and key = @key and revision = @was for ${strength} skip locked`;
const LOCK_LETTER = `select id from queue_contract.dead_letters
  where @letter_was is not null and id = (letter).id and revision = @letter_was
  for update skip locked`;
/**
 * If any erased letter or tombstone matches, every new job in the batch is refused. Matches are
 * rare, so checking each job separately is not worth its cost.
 */
const NO_ERASED_LETTER = `not exists (select from queue_contract.dead_letters where state = 'erased'
  and consumer = any ((select $consumers::text[])::text[])
  and body_hash = any ((select $hashes::bytea[])::bytea[]))`;
const NO_TOMBSTONE = `not exists (select from queue_contract.tombstones
  where hash = any ((select $tombstones::bytea[])::bytea[]))`;
/**
 * A condition that is always true, and sets a short lock timeout as a side effect. An erasure whose
 * connection has gone silent may hold a lock on a key that is to be inserted.
 */
const SET_LOCK_TIMEOUT = "(select set_config('lock_timeout', '500ms', true) <> '')";
const NO_LATER_MIGRATION = `not exists (select from queue_contract.migrations
  where number > ${MIGRATIONS.length})`;
/**
 * The statement first checks that the key is absent. ON CONFLICT alone would wait for any
 * transaction that is changing the existing job.
 */
function insertJobs(shape, source, conditionAndOrder) {
    const values = jobValues(shape, true);
    return `insert into queue_contract.jobs (key, consumer, ${values.map(([name]) => name)})
    select @key, @consumer, ${values.map(([, value]) => value)} ${source}
    where ${NO_LATER_MIGRATION} and ${NO_ERASED_LETTER} ${shape & HAS.tombstones ? `and ${NO_TOMBSTONE}` : ''}
      and (select true from queue_contract.jobs where key = @key) is null and ${conditionAndOrder}
    on conflict (key) do nothing returning key, cohort`;
}
const updateJobs = (shape, source, place) => `
  update queue_contract.jobs job set ${jobValues(shape, false).map((pair) => pair.join(' = '))}
  ${source} where job.ctid = ${place}`;
const writeSteps = (source) => `
  insert into queue_contract.steps (job_key, name, open_calls, started_at, finished_at, result)
  select @key, @step, @calls::uuid[], ${time('@started')}, ${time('@finished')}, @step_result
  from ${source} where @step is not null
  on conflict (job_key, name) do update set (open_calls, started_at, finished_at, result) =
    (excluded.open_calls, excluded.started_at, excluded.finished_at, excluded.result)`;
const NEW_LETTER = ['id', 'consumer', 'body_hash', 'reason', 'created_at', ...LETTER, ...CONTENT];
const INSERT_LETTERS = `
  insert into queue_contract.dead_letters (${NEW_LETTER}, last_seen_at) overriding system value
  select ${NEW_LETTER.map((name) => `(letter).${name}`)}, ${time('@seen')}
  from current where @letter_was is null and (letter).id is not null
  order by (letter).body_hash on conflict do nothing returning id`;
const UPDATE_LETTERS = `
  update queue_contract.dead_letters stored set ${LETTER.map((name) => `${name} = (letter).${name}`)},
    last_seen_at = ${time('@seen')},
    ${CONTENT.map((name) => `${name} = coalesce((letter).${name}, case when @has_content is null then stored.${name} end)`)}
  from done where stored.id = (letter).id and @letter_was is not null and @seen is not null`;
const DELETE_LETTERS = `
  delete from queue_contract.dead_letters
  where id = any (array(select (letter).id from done where @seen is null))`;
function insertEvents(shape, source, cohort) {
    const [details, values] = shape & HAS.details
        ? [
            ', dead_letter_id, reason, actor, detail',
            ', @event_letter, @event_reason, @actor, @detail',
        ]
        : ['', ''];
    return `insert into queue_contract.audit
      (consumer, event, cohort, job_key, attempt, version, bytes, message_id ${details})
    select @consumer, @event, ${cohort}, coalesce(@key, @event_key), @attempt, @event_version,
      @bytes, @message_id ${values}
    from ${source} where @event is not null`;
}
const NOW = `${epochMs('statement_timestamp()')} as now`;
/** `shape` is a sum of members of `HAS`. Nothing is written unless `guard` holds. */
function writeStatement(shape, arrays, guard) {
    const waits = shape & HAS.newJob && !(shape & HAS.letter) ? SET_LOCK_TIMEOUT : 'true';
    const sql = arrays === 'none'
        ? forOneJob(shape, guard ?? waits)
        : forAnyChanges(shape, arrays, guard ?? waits);
    return withColumnsResolved(sql, shape, arrays);
}
/**
 * The statement for a single change to a job. The server initializes every node of a plan on each
 * call, and this plan has half as many nodes as the general one.
 */
function forOneJob(shape, guard) {
    const lock = (column, strength) => `select ${column} from queue_contract.jobs
    where ${guard} and key = @key and revision = @was for ${strength} skip locked`;
    let job = lock('cohort', 'key share');
    if (shape & HAS.newJob)
        job = insertJobs(shape, '', guard);
    if (shape & HAS.changedJob) {
        job = `${updateJobs(shape, '', `(${lock('ctid', 'no key update')})`)} returning cohort`;
    }
    return `with job as (${job})
    ${shape & HAS.step ? `, steps as (${writeSteps('job')})` : ''}
    ${shape & HAS.event ? `, events as (${insertEvents(shape, 'job', 'coalesce(cohort, 0)')})` : ''}
    select ${NOW}, ${DURABLY}, '[0]' as done from job`;
}
function forAnyChanges(shape, arrays, guard) {
    const has = (parts) => (shape & parts) !== 0;
    const ifAny = (parts, ...items) => (has(parts) ? items : []);
    const locks = locksOf(shape);
    const cohort = `coalesce(${[...locks.keys()]
        .filter((name) => name !== 'locked')
        .map((name) => `${name}.cohort`)
        .concat('null::bigint')})`;
    const hasJobLock = has(HAS.changedJob | HAS.checkedJob);
    const current = `select given.*, ${cohort} as cohort ${ifAny(HAS.changedJob, ', job.place')}
    from (${givenRows(shape, arrays)}) given
    ${[...locks].map(([name, lock]) => `left join lateral (${lock}) ${name} on true`).join(' ')}
    where ${guard} ${hasJobLock ? `and (@was is null or ${cohort} is not null)` : ''}
      ${ifAny(HAS.letter, 'and (@letter_was is null or locked.id is not null)')}
    ${ONE_ROW_EXPECTED}`;
    const isCreated = '@key in (select key from created)';
    const isAdded = [
        hasJobLock ? `(@was is not null or @key is null or ${isCreated})` : `(${isCreated}) is true`,
        ...ifAny(HAS.letter, '(@letter_was is not null or (letter).id is null or (letter).id in (table added))'),
    ];
    const newCohort = ifAny(HAS.newJob, 'case when @key is not null then (select cohort from created limit 1) end');
    const done = has(HAS.newJob) ? 'done' : 'current';
    const parts = [
        `current as materialized (${current})`,
        // An insert waits for another transaction's insert of the same key. Inserting in key order
        // prevents deadlocks.
        ...ifAny(HAS.newJob, `created as (${insertJobs(shape, 'from current', '@was is null and @key is not null order by 1')})`),
        ...ifAny(HAS.letter, `added as (${INSERT_LETTERS})`),
        ...ifAny(HAS.newJob, `done as materialized (select * from current where ${isAdded.join(' and ')})`),
        ...ifAny(HAS.changedJob, `jobs as (${updateJobs(shape, `from ${done}`, 'place')})`),
        ...ifAny(HAS.step, `steps as (${writeSteps(done)})`),
        ...ifAny(HAS.letter, `letters as (${UPDATE_LETTERS})`, `removed as (${DELETE_LETTERS})`),
        ...ifAny(HAS.event, `events as (${insertEvents(shape, done, `coalesce(${['cohort', ...newCohort, 0]})`)})`),
    ];
    return `with ${parts.join(',\n')} select ${NOW}, ${DURABLY}, coalesce(json_agg(@n), '[]')::text as done from ${done}`;
}
/** The locking subqueries, by the alias under which each is joined. */
function locksOf(shape) {
    const locks = new Map();
    const isMixed = Boolean(shape & HAS.changedJob && shape & (HAS.newJob | HAS.checkedJob));
    // Erasure takes FOR UPDATE, which also excludes a change that only checks the job. Such a change
    // could otherwise add an event during the erasure.
    const strength = shape & HAS.forgets ? 'update' : 'no key update';
    const isChanged = isMixed ? '@revision is not null and @was is not null' : 'true';
    if (shape & HAS.changedJob)
        locks.set('job', lockJob(isChanged, strength));
    const isChecked = shape & (HAS.newJob | HAS.changedJob) ? '@revision is null' : 'true';
    if (shape & HAS.checkedJob)
        locks.set('checked', lockJob(isChecked, 'key share'));
    if (shape & HAS.letter)
        locks.set('locked', LOCK_LETTER);
    return locks;
}

/**
 * Each shape's columns and statements. `alike` lists the columns whose value a batch's changes
 * usually share.
 */
const layouts = new Map();
function layoutFor(shape) {
    const columns = columnsOf(shape);
    const statements = { none: new Map(), own: new Map(), all: new Map() };
    const layout = {
        columns,
        alike: columns.filter(({ isOwn }) => !isOwn),
        statement(arrays, guard) {
            const byGuard = statements[arrays];
            if (!byGuard.has(guard))
                byGuard.set(guard, writeStatement(shape, arrays, guard));
            return byGuard.get(guard);
        },
    };
    layouts.set(shape, layout);
    return layout;
}
function arraysFor(changes, alike) {
    if (changes.length === 1)
        return 'none';
    for (const { of } of alike) {
        const first = of(changes[0], 0);
        for (let at = 1; at < changes.length; at++)
            if (of(changes[at], at) !== first)
                return 'all';
    }
    return 'own';
}
/**
 * A column of only nulls is sent as an empty array, since the server pads a short array with nulls.
 */
function arrayOf({ type, of }, changes) {
    const items = changes.map(of);
    return new BinaryArray(type, items.some((item) => item !== undefined) ? items : []);
}
/**
 * Writes a batch of changes in one statement. Nothing is written unless the SQL condition `guard`
 * holds.
 */
async function write(query, changes, guard) {
    let shape = 0;
    for (const change of changes)
        shape |= shapeOf(change);
    const { columns, alike, statement } = layouts.get(shape) ?? layoutFor(shape);
    // Given single values, the server would find a special plan for each dead letter worth making, and
    // planning takes longer than the write.
    const arrays = shape & HAS.letter ? 'all' : arraysFor(changes, alike);
    const parameters = shape & HAS.newJob ? erasureParametersOf(changes) : {};
    for (const column of columns) {
        parameters[column.name] = isArray(column, arrays)
            ? arrayOf(column, changes)
            : plainItem(column.type, column.of(changes[0], 0));
    }
    const [{ now, done } = { now: 0, done: '[]' }] = await query(statement(arrays, guard), parameters);
    const written = changes.map(() => undefined);
    for (const place of JSON.parse(done))
        written[place] = Number(now);
    return written;
}
function erasureParametersOf(changes) {
    const consumers = new Set();
    const [hashes, tombstones] = [[], []];
    for (const { unlessErased } of changes) {
        for (const consumer of unlessErased?.lettersAt?.consumers ?? [])
            consumers.add(consumer);
        for (const hash of unlessErased?.lettersAt?.hashes ?? [])
            hashes.push(hash);
        for (const hash of unlessErased?.tombstones ?? [])
            tombstones.push(hash);
    }
    return {
        consumers: new BinaryArray('text', [...consumers]),
        hashes: new BinaryArray('hash', hashes),
        tombstones: new BinaryArray('hash', tombstones),
    };
}

// The store's writes in a handler's transaction, or in one that the caller has opened.
/**
 * For how many lease periods an idle transaction may keep its completed job locked. While the job
 * is locked, no other worker can take it over.
 */
const LEASES_TO_COMMIT = 3;
const LARGEST_SETTING$1 = 2 ** 31 - 1;
/**
 * Checks that a handle is really in a transaction. On a pool or in autocommit mode, each statement
 * has a different transaction id.
 */
const IS_SAME_TRANSACTION = 'txid_current()::text = $transactionId::text';
const IN_NO_TRANSACTION = "This handle is in no transaction. Pass the one that your library gives to the transaction's function.";
/**
 * A condition that is always true, and sets the transaction's idle timeout as a side effect. If the
 * server's own timeout is stricter, that one is kept.
 */
const SET_IDLE_TIMEOUT = `(select set_config('idle_in_transaction_session_timeout', least($idleMs::bigint,
  nullif(${epochMs("current_setting('idle_in_transaction_session_timeout')::interval")}, 0)::bigint
)::text, true) <> '')`;
function transactions(database) {
    const { hasOneConnection, isEmbedded } = database.driver;
    function recordsOn(query, guard, leaseMs) {
        const idleMs = Math.min(LEASES_TO_COMMIT * leaseMs, LARGEST_SETTING$1);
        const queryWithIdleLimit = (sql, parameters) => query(sql, { ...parameters, idleMs });
        return {
            read: (wanted) => read(query, wanted, isEmbedded),
            write: (changes) => write(queryWithIdleLimit, changes, guard),
        };
    }
    return {
        blocksRenewals: hasOneConnection && !isEmbedded,
        run(work, { signal, timeoutMs, leaseMs }) {
            // With a single connection, the job is locked before the handler's work, and the handler may
            // still be idle for a long time. So the short idle timeout is not set.
            const guard = hasOneConnection ? 'true' : SET_IDLE_TIMEOUT;
            // The server's idle timeout is longer than the handler's. A live worker thus ends its own
            // transaction first, and reports a timeout rather than a lost connection.
            const idleMs = timeoutMs + LEASES_TO_COMMIT * leaseMs;
            return database.handlerTransaction((session, query) => work((task) => withNesting(session, task), recordsOn(query, guard, leaseMs)), { signal, idleMs });
        },
        async join(transaction, leaseMs) {
            const query = await queryIn(database, transaction);
            const records = recordsOn(query, `${IS_SAME_TRANSACTION} and ${SET_IDLE_TIMEOUT}`, leaseMs);
            return {
                ...records,
                async read(wanted, isShared) {
                    const [{ inside }] = await query(`select (${IS_SAME_TRANSACTION})::text as inside`);
                    // The handler's own statements on that handle have been committed one by one.
                    if (inside !== 'true')
                        throw unrecordedEffect(IN_NO_TRANSACTION);
                    return records.read(wanted, isShared);
                },
            };
        },
    };
}
/**
 * Runs the store's statements through the caller's own transaction. Each statement must end in a
 * SELECT, cast every parameter, and write only if IS_SAME_TRANSACTION holds. Database libraries
 * convert values and rename columns in their own ways, so values go both ways as text, and a
 * column's name must be one lower-case word. The library's errors are not wrapped.
 */
async function queryIn({ schema }, transaction) {
    async function run(text, values) {
        const { rows } = await transaction.query(text, values);
        return rows.map(withLowerCaseNames);
    }
    const [{ id }] = await run('select txid_current()::text as id');
    return async (sql, parameters) => {
        const named = { ...parameters, transactionId: id };
        const values = [];
        const text = sql
            .replace(/\$([a-z]\w*)/g, (_, key) => `$${values.push(asText(withPlainArray(named[key])))}::text`)
            .replace(/\bqueue_contract\b/g, `"${schema}"`);
        return run(text, values);
    };
}
const withLowerCaseNames = (row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name.toLowerCase(), value]));

const addIf = (condition) => `
  with added as (
    insert into queue_contract.outbox (name, subject_hash, seen_subject_hash, delay_ms, envelope, body)
    select $name::text, decode(nullif(sent, ''), 'hex'), decode(nullif(seen, ''), 'hex'),
      delay_ms, envelope, body
    from unnest($sent::text[], $seen::text[], $delays::float8[], $envelopes::bytea[], $bodies::bytea[])
      with ordinality as entry (sent, seen, delay_ms, envelope, body, place)
    where ${condition} order by place
  )
  select (${condition})::text as inside, ${DURABLY}`;
const ADD = addIf('true');
const ADD_IN_TRANSACTION = addIf(IS_SAME_TRANSACTION);
const TURN = 'select from queue_contract.outbox_turns where name = $name::text';
/**
 * Takes or renews a relay's turn, and reads the next entries. While the outbox is empty, or it is
 * another relay's turn, this writes and locks nothing.
 */
const TAKE = `
  with others as (${TURN} and token <> $token::uuid and due_at > now()),
  ours as (${TURN} and token = $token::uuid and due_at > now() + 0.75 * ${interval('$leaseMs')}),
  released as (
    update queue_contract.outbox set held_until = null, position = default where id = any (array(
      select id from queue_contract.outbox where name = $name::text and held_until <= now()
      order by held_until, id limit $count::integer for update skip locked))
  ), start as materialized (${START}
  ), line as materialized (
    select * from queue_contract.outbox
    where name = $name::text and held_until is null and position >= (select floor from start)
      and not exists (table others)
    order by position limit $count::integer
  ), renewed as (
    insert into queue_contract.outbox_turns as turn (name, token, due_at)
    select $name::text, $token::uuid, now() + ${interval('$leaseMs')}
    where exists (table line) and not exists (table ours)
    on conflict (name) do update set token = excluded.token, due_at = excluded.due_at
    where turn.token = excluded.token or turn.due_at <= now()
    returning true
  ), taken as (
    select *, sum(octet_length(body)) over (order by position) - octet_length(body) as bytes_before
    from line where exists (table ours) or exists (table renewed)
  )
  select seen.*, id::text, ${base64('envelope')} as envelope, ${base64('body')} as body,
    encode(subject_hash, 'hex') as sent, encode(seen_subject_hash, 'hex') as seen,
    ${epochMs('created_at')} as "createdAt",
    case when delay_ms = 0 then 0
      else greatest(0, ceil(delay_ms - ${epochMs('clock_timestamp() - created_at')})) end as "delayMs"
  from (
    select (select min(position) from line)::text as first, case when not exists (table others)
      then txid_snapshot_xmin(txid_current_snapshot())::text end as "oldestRunning",
      era, floor::text from start
  ) seen left join taken on bytes_before < $bytes::integer order by position`;
const END_TURN = `
  delete from queue_contract.outbox_turns where name = $name::text and token = $token::uuid`;
const REMOVE$1 = 'delete from queue_contract.outbox where id = any ($ids::text[]::bigint[])';
const HOLD_BACK = `
  update queue_contract.outbox set held_until = now() + ${interval('"forMs"')}
  from (${recordsOf('$entries', 'id bigint, "forMs" float8')}) given where outbox.id = given.id`;
/**
 * A subject's entries. A redriven message may have no subject hash, so it is matched by the body of
 * its dead letter.
 */
const OF_SUBJECT$1 = `queue_contract.outbox
  where decode($subjectHash, 'hex') in (subject_hash, seen_subject_hash) or subject_hash is null and body in (
    select unnest(array[body, corrected_body]) from queue_contract.dead_letters
    where id = any ($letterIds::text[]::bigint[]))`;
function outboxRecords(database) {
    const { query, maintenance } = database;
    const cursors = new WeakMap();
    return {
        async add(name, entries, transaction) {
            if (database.isOwnSession(transaction)) {
                const text = 'On PGlite, pass the handle of `db.transaction((tx) => …)`, and not `db`.';
                throw new TransportError('BROKER_REJECTED', text);
            }
            const columns = {
                name,
                sent: entries.map((entry) => entry.subjectHashes[0] ?? ''),
                seen: entries.map((entry) => entry.subjectHashes[1] ?? ''),
                delays: entries.map((entry) => entry.delayMs),
                envelopes: entries.map((entry) => entry.envelope),
                bodies: entries.map((entry) => entry.body),
            };
            const writing = transaction
                ? queryIn(database, transaction).then((own) => own(ADD_IN_TRANSACTION, columns))
                : query(ADD, columns);
            const [{ inside }] = await writing.catch((cause) => {
                // The cause's text is left out, because a library's error may quote the statement's values.
                const text = "The outbox could not be written. This error's cause is the database's.";
                throw new TransportError('BROKER_UNAVAILABLE', text, { cause });
            });
            if (inside !== 'true')
                throw new TransportError('BROKER_REJECTED', IN_NO_TRANSACTION);
        },
        async take(turn, most) {
            const cursor = cursors.get(turn) ?? new OutboxCursor(query);
            cursors.set(turn, cursor);
            const rows = await query(TAKE, { ...turn, ...most, ...cursor.parameters });
            await cursor.advance(rows[0]);
            return rows.flatMap(({ id, envelope, body, sent, seen, delayMs, createdAt }) => {
                if (id === null)
                    return [];
                const subjectHashes = [sent, seen].filter((hash) => hash !== null);
                const bytes = {
                    envelope: Buffer.from(envelope, 'base64'),
                    body: Buffer.from(body, 'base64'),
                };
                return { id, ...bytes, subjectHashes, delayMs, createdAt };
            });
        },
        endTurn: async (turn) => void (await query(END_TURN, turn)),
        remove: async (ids) => void (await query(REMOVE$1, { ids })),
        holdBack: async (entries) => void (await query(HOLD_BACK, { entries: asJson(entries) })),
        async erase(subjectHash, letterIds, isDryRun) {
            const sql = isDryRun
                ? `select from ${OF_SUBJECT$1}`
                : `delete from ${OF_SUBJECT$1} returning ${DURABLY}`;
            return (await maintenance(sql, { subjectHash, letterIds })).length;
        },
    };
}

const ifExpired = (column) => `${column} = case when payload.expires_at <= now() then excluded.${column} else payload.${column} end`;
const HASHES = "encode(subject_hash, 'hex') as subject, encode(content_hash, 'hex') as content";
const PUT$1 = `
  insert into queue_contract.payloads as payload (key_hash, subject_hash, content_hash, data, expires_at)
  values (decode($keyHash, 'hex'), decode($subjectHash, 'hex'), decode($contentHash, 'hex'), $data, now() + ${interval('$ttlMs')})
  on conflict (key_hash) do update set
    ${['subject_hash', 'content_hash', 'data', 'expires_at'].map(ifExpired).join(', ')}
  returning ${HASHES}, ${epochMs('expires_at')} as "expiresAt", ${DURABLY}`;
const GET = `
  select ${HASHES}, ${base64('data')} as data, expires_at <= now() as "hasExpired"
  from queue_contract.payloads where key_hash = decode($keyHash, 'hex')`;
const OF_SUBJECT = "where subject_hash = decode($subjectHash, 'hex')";
const FIND = `select from queue_contract.payloads ${OF_SUBJECT}`;
const ERASE = `
  update queue_contract.payloads set subject_hash = null, content_hash = null, data = null
  ${OF_SUBJECT} returning ${DURABLY}`;
function hashesOf({ subject, content }) {
    return subject === null ? undefined : { subjectHash: subject, contentHash: content };
}
function payloadRecords(query) {
    return {
        async put(keyHash, content, ttlMs) {
            const [row] = await query(PUT$1, {
                keyHash,
                ...content,
                ttlMs,
            });
            return { content: hashesOf(row), expiresAt: new Date(row.expiresAt) };
        },
        async get(keyHash) {
            const [row] = await query(GET, { keyHash });
            if (!row)
                return undefined;
            const hashes = hashesOf(row);
            const content = hashes && { ...hashes, data: Buffer.from(row.data, 'base64') };
            return { content, hasExpired: row.hasExpired };
        },
        erase: async (subjectHash, isDryRun) => (await query(isDryRun ? FIND : ERASE, { subjectHash })).length,
    };
}

/**
 * This driver needs no deadlines: PGlite has no network to go silent, and no other session to wait
 * for.
 */
function pgliteDriver(database) {
    return {
        hasOneConnection: true,
        isEmbedded: true,
        connect: (work) => work(sessionOf(database)),
        async transaction(work) {
            let hasBegun = false;
            try {
                return await database.transaction((transaction) => {
                    hasBegun = true;
                    return work(sessionOf(transaction));
                });
            }
            catch (error) {
                throw hasBegun ? error : toStoreError(error);
            }
        },
    };
}
function sessionOf(client) {
    return {
        async query({ text, values, parsers }) {
            const options = parsers && { parsers };
            const { rows, affectedRows } = await client.query(text, values?.map(withPlainArray), options);
            // As in pg, a SELECT counts the rows that it returns.
            return { rows, rowCount: affectedRows || rows.length };
        },
    };
}

// A loan is the use of one pooled connection, from taking it until giving it back. This file also
// handles a connection that stops answering during a loan.
const DESCRIBE_BACKEND = `
  select pg_backend_pid() as pid,
    (select date_part('epoch', backend_start) from pg_stat_get_activity(pg_backend_pid())) as started,
    date_part('epoch', current_setting('idle_in_transaction_session_timeout')::interval) * 1000 as idle`;
const THE_BACKEND = `
  pg_stat_get_activity($1::integer) where date_part('epoch', backend_start)::text = $2`;
const IS_WORKING = `select from ${THE_BACKEND} and wait_event_type is distinct from 'Client'`;
const TERMINATE = `select pg_terminate_backend(pid) from ${THE_BACKEND}`;
/** How much longer to wait for an overdue answer before the connection is treated as silent. */
const GRACE_MS = 2_000;
const TRIES_TO_TERMINATE = 5;
const LARGEST_SETTING = 2 ** 31 - 1;
const backends = new WeakMap();
async function withConnection(connections, settings, work, timeoutMs) {
    const loan = await Loan.take(connections, settings, timeoutMs <= settings.timeoutMs);
    try {
        const value = await work({ query: (statement) => loan.queryWithin(statement, timeoutMs) });
        loan.release();
        return value;
    }
    catch (error) {
        // Any other error may be the connection's fault, so the connection is closed. After a failover,
        // only a new connection reaches the primary.
        if (Object(error).code === LOCK_NOT_AVAILABLE)
            loan.release();
        else
            void loan.abandon({ isInTransaction: false });
        throw error;
    }
}
class Loan {
    #connections;
    #settings;
    #client;
    #graceMs;
    #running = new Set();
    #backend;
    constructor(connections, settings, client) {
        this.#connections = connections;
        this.#settings = settings;
        this.#client = client;
        this.#graceMs = Math.min(GRACE_MS, settings.timeoutMs);
        this.#backend = backends.get(client);
    }
    /** Takes a connection from the pool, or rejects with a StoreError. */
    static async take(connections, settings, isBrief = false) {
        let loan;
        try {
            loan = new Loan(connections, settings, await connections.acquire());
            if (loan.#client.binary)
                throw new Error("The store needs a pool without pg's `binary`.");
            // With postgres.js, the backend would have to be described again for every loan. For a brief
            // statement, that would double the round trips.
            const isKnown = (settings.prepares ?? connections.isDirect) !== undefined;
            if (isBrief && isKnown && loan.#client.isForOneLoan)
                return loan;
            loan.#backend ??= await loan.#describeBackend();
            return loan;
        }
        catch (error) {
            void loan?.abandon({ isInTransaction: false });
            throw toStoreError(error);
        }
    }
    get isBusy() {
        return this.#running.size > 0;
    }
    idleLimit(ms) {
        return Math.min(Math.ceil(ms), this.#backend?.idleLimitMs || LARGEST_SETTING);
    }
    /**
     * Runs a statement that may be slow. It has no deadline while the server is seen to be working on
     * it.
     */
    query(statement) {
        if (this.silence)
            return Promise.reject(this.silence);
        const { timeoutMs } = this.#settings;
        return new Promise((resolve, reject) => {
            let isAnswered = false;
            const check = async () => {
                const isLost = await this.#hasGoneSilent();
                if (isAnswered)
                    return;
                if (!isLost)
                    cancel = systemClock.setTimer(timeoutMs, check);
                else {
                    this.silence = missedDeadline('answer', timeoutMs);
                    reject(this.silence);
                }
            };
            let cancel = systemClock.setTimer(timeoutMs, check);
            this.#send(statement)
                .then(resolve, reject)
                .finally(() => {
                isAnswered = true;
                cancel();
            });
        });
    }
    queryWithin(statement, ms) {
        const answer = ms > this.#settings.timeoutMs ? this.query(statement) : this.#send(statement);
        return withDeadline(answer, ms, () => missedDeadline('answer', ms));
    }
    release() {
        this.#client.release();
    }
    /** Ends the connection, and its work on the server. It never rejects. */
    async abandon({ isInTransaction }) {
        const windDown = async () => {
            // The server goes on running a statement even after its client has disconnected.
            if (this.isBusy)
                this.#connections.cancel(this.#client, this.#graceMs);
            await Promise.allSettled(this.#running);
            if (isInTransaction)
                await this.#send({ text: 'rollback' }).catch(() => { });
        };
        const isSilent = await withDeadline(windDown(), this.#graceMs, () => { }).then(() => false, () => true);
        if (isSilent)
            this.#connections.noteSilence();
        this.#connections.destroy(this.#client);
        if (isSilent)
            void this.#terminateBackend();
    }
    async #send({ text, values, name, parsers }) {
        const fault = faults.get(this.#client);
        if (fault)
            throw fault;
        const { isDirect } = this.#backend ?? this.#connections;
        const answer = this.#client.query({
            text,
            values: values,
            name: (this.#settings.prepares ?? isDirect) ? name : undefined,
            types: parsers && { getTypeParser: (type) => parsers[type] ?? String },
        });
        this.#running.add(answer);
        try {
            const { rows, rowCount } = await answer;
            this.#connections.heardFrom(this.#client);
            return { rows, rowCount: rowCount ?? 0 };
        }
        finally {
            this.#running.delete(answer);
        }
    }
    async #describeBackend() {
        const statement = { text: DESCRIBE_BACKEND, parsers: {} };
        const { rows } = await this.queryWithin(statement, this.#settings.timeoutMs);
        const [{ pid, started, idle }] = rows;
        // A pooler gives its client a made-up process id, which differs from the real backend's.
        const isDirect = Number(pid) === this.#client.processID;
        const identity = isDirect && started ? [pid, started] : undefined;
        const backend = { isDirect, identity, idleLimitMs: Math.round(Number(idle)) };
        backends.set(this.#client, backend);
        this.#connections.isDirect = isDirect;
        return backend;
    }
    /**
     * Whether the answer is lost: the server is waiting for the client while the client waits for the
     * server. False if that cannot be determined now.
     */
    async #hasGoneSilent() {
        const connections = this.#connections;
        const bytesRead = connections.bytesRead(this.#client);
        const isWaiting = this.#backend?.identity
            ? await this.#askAboutBackend(IS_WORKING).then(({ rows }) => rows.length === 0, () => false)
            : connections.isSuspect(this.#client);
        if (!isWaiting)
            return false;
        await sleep(this.#graceMs, { isBackground: true });
        return connections.bytesRead(this.#client) === bytesRead;
    }
    /**
     * Terminates the backend from another connection. The server may never learn that this connection
     * is closed, and would keep its locks. If terminating fails too, the timeout for idle
     * transactions frees them.
     */
    async #terminateBackend() {
        for (let tries = 0; this.#backend?.identity && tries < TRIES_TO_TERMINATE; tries++) {
            try {
                return void (await this.#askAboutBackend(TERMINATE));
            }
            catch {
                await sleep(this.#settings.timeoutMs, { isBackground: true });
            }
        }
    }
    #askAboutBackend(text) {
        const ask = (other) => other.query({ text, values: this.#backend?.identity });
        return withConnection(this.#connections, this.#settings, ask, this.#settings.timeoutMs);
    }
}

/**
 * Getting a connection may take this many times a statement's timeout, because a busy pool does not
 * mean that the database is down.
 */
const TIMEOUTS_TO_CONNECT = 3;
/** Stores on the same pool share this state, because they compete for the pool's connections. */
const pools$1 = new WeakMap();
function poolDriver(pool, settings) {
    const size = pool.options?.max ?? 10;
    const shared = pools$1.get(pool) ?? {
        connections: new Connections(pool, TIMEOUTS_TO_CONNECT * settings.timeoutMs),
        // Transactions leave one connection free. Otherwise none would be left to renew their jobs'
        // leases.
        transactions: new Semaphore(Math.max(1, size - 1)),
    };
    pools$1.set(pool, shared);
    const { connections, transactions } = shared;
    return {
        hasOneConnection: size === 1,
        isEmbedded: false,
        connect: (work, timeoutMs) => withConnection(connections, settings, work, timeoutMs),
        transaction: (work, options) => transactions.run(() => inTransaction(connections, settings, work, options), options.signal),
    };
}
async function inTransaction(connections, settings, work, { signal, idleMs }) {
    const loan = await Loan.take(connections, settings);
    const run = (text) => loan.queryWithin({ text }, settings.timeoutMs);
    try {
        // SET takes no snapshot, so the work may still choose its isolation level.
        await run(`begin; set local idle_in_transaction_session_timeout = ${loan.idleLimit(idleMs)}`);
        const value = await work(loan);
        await run('commit');
        loan.release();
        return value;
    }
    catch (error) {
        // A rollback would wait behind a statement that is still running.
        const mustCancel = signal?.aborted || loan.isBusy;
        // A rollback fails only on a broken connection, which is then also the cause of `error`.
        const broken = mustCancel ? undefined : await run('rollback').then(() => { }, toStoreError);
        // Await this, so that the transaction keeps its semaphore slot until its connection is closed.
        // The server then never has more open transactions than the pool allows.
        if (mustCancel || broken)
            await loan.abandon({ isInTransaction: true });
        else
            loan.release();
        throw loan.silence ?? broken ?? error;
    }
}

// Wraps postgres.js as a `pg` pool, so that one driver enforces the deadlines for both libraries.
/**
 * The id of PostgreSQL's `unknown` type. The server infers the real type of such a parameter, and
 * postgres.js sends the value unchanged.
 */
const UNKNOWN_TYPE = 705;
const ignore = () => { };
const pools = new WeakMap();
function postgresJsPool(sql) {
    // Version 3 is refused. It cannot close a single connection, and does not report that a reserved
    // connection has closed. The next statement would then end the process, or run on a new
    // connection outside its transaction.
    if (!('batch' in sql)) {
        throw new TypeError('postgresStore needs postgres.js 4 or later. With 3, give it a pg.Pool: fromPostgresJs works with both.');
    }
    const pool = pools.get(sql) ?? new PostgresJsPool(sql);
    pools.set(sql, pool);
    return pool;
}
class PostgresJsPool extends EventEmitter {
    #sql;
    constructor(sql) {
        super();
        this.#sql = sql;
        this.options = { max: sql.options.max };
    }
    async connect() {
        const client = new ReservedClient((await this.#sql.reserve()));
        this.emit('connect', client);
        return client;
    }
}
class ReservedClient {
    #reserved;
    #running;
    #connection;
    constructor(reserved) {
        this.#running = new Set();
        this.isForOneLoan = true;
        this.#reserved = reserved;
    }
    async query({ text, values = [], name, types }) {
        const reserved = this.#reserved;
        // Bypass the application's serializers, parsers and transforms for the store's own statements,
        // which are those with `types`.
        const untyped = (value) => reserved.typed(asText(withPlainArray(value)), UNKNOWN_TYPE);
        const query = reserved.unsafe(text, types ? values.map(untyped) : values, { prepare: !!name });
        if (types)
            query.raw().transform(false);
        this.#running.add(query);
        try {
            const result = await query;
            this.processID = result.state?.pid;
            return { rows: types ? parse(result, types) : [...result], rowCount: result.count };
        }
        finally {
            this.#connection ??= query.connection;
            this.#running.delete(query);
        }
    }
    cancelRunning() {
        for (const query of this.#running)
            Promise.resolve(query.cancel()).catch(ignore);
    }
    release(destroy) {
        const connection = this.#connection ?? [...this.#running][0]?.connection;
        if (destroy)
            connection?.destroy(new Error('The store gave up on this connection.'));
        this.#reserved.release();
    }
}
function parse(result, types) {
    return Array.from(result, (cells) => Object.fromEntries(result.columns.map(({ name, type }, index) => {
        const cell = cells[index];
        return [name, cell === null ? null : types.getTypeParser(type)(String(cell))];
    })));
}

const DISK_FULL = '53100';
/**
 * After a full disk, the probe writes this much. It is more than the free space that a table's
 * pages are likely to have left, so the table must grow.
 */
const FILLER_BYTES = 256 * 1024;
/**
 * A real write, to a payload row that nothing refers to. It fails on a replica, when the newest
 * tables or the right to write are missing, and while a synchronous standby is down.
 */
const WRITE = `
  with allowed as (update queue_contract.jobs set revision = 0 where false), written as (
    insert into queue_contract.payloads (key_hash, data, expires_at) values ('', $filler, now())
    on conflict (key_hash) do update set data = excluded.data
  )
  select ${LATEST_MIGRATION} as migration`;
const CLEAR = "delete from queue_contract.payloads where key_hash = ''";
async function probe(database) {
    const filler = database.lastFailure === DISK_FULL ? randomBytes(FILLER_BYTES) : undefined;
    const [{ migration }] = await database.prepared(WRITE, { filler });
    await database.prepared(CLEAR);
    database.lastFailure = undefined;
    refuseNewer(migration);
}

const PUT = `
  insert into queue_contract.pulses (id, text) values ($id::text, $text::text)
  on conflict (id) do update set text = excluded.text, at = now()`;
const LIST = `
  select ${epochMs('now()')} as now, id, text, ${epochMs('at')} as at
  from (select) one left join queue_contract.pulses on true`;
const REMOVE = 'delete from queue_contract.pulses where id = any ($ids::text[])';
function pulseRecords(query) {
    return {
        put: async (id, text) => void (await query(PUT, { id, text })),
        async list() {
            const rows = await query(LIST);
            return { now: rows[0].now, pulses: rows.filter(({ id }) => id !== null) };
        },
        remove: async (ids) => void (await query(REMOVE, { ids })),
    };
}

const FORGET = `update queue_contract.audit set
  message_id = null, detail = case when event <> 'resolved' then detail end`;
const FORGET_JOBS = `
  with steps as (delete from queue_contract.steps where job_key = any ($keys::text::bytea[]))
  ${FORGET} from queue_contract.jobs job
  where job.key = any ($keys::text::bytea[]) and ${isOfJob('job.key', 'job.cohort')}`;
const FORGET_LETTERS = `${FORGET} where dead_letter_id = any ($ids::text[]::bigint[])`;
const REMOVE_EVENTS_OF_LETTERS = `
  delete from queue_contract.audit where dead_letter_id = any ($ids::text[]::bigint[])
    and (select true from queue_contract.jobs where key = job_key) is null`;
function writeAndForget(database, changes) {
    return database.transaction(async (query) => {
        const written = await write(query, changes);
        const done = changes.filter((_, at) => written[at] !== undefined);
        const keys = done.flatMap(({ forgets, job }) => (forgets === 'job' && job?.after?.key) || []);
        const letters = done.flatMap(({ forgets, letter }) => (forgets === 'letter' && letter) || []);
        const idsOf = (some) => ({ ids: some.map(({ before }) => before?.id) });
        const removed = letters.filter(({ after }) => !after);
        if (keys.length > 0)
            await query(FORGET_JOBS, { keys: byteArray(keys) });
        if (removed.length > 0)
            await query(REMOVE_EVENTS_OF_LETTERS, idsOf(removed));
        if (letters.length > 0)
            await query(FORGET_LETTERS, idsOf(letters));
        return written;
    });
}
const REMOVE_JOBS = `
  delete from queue_contract.jobs where ctid = any (array(
    select place from (${recordsOf('$jobs', 'key bytea, revision integer')}) given, lateral (
      select ctid as place from queue_contract.jobs where key = given.key and revision = given.revision
      for update skip locked) locked))
  returning '\\x' || encode(key, 'hex') as key, cohort::text`;
const REMOVE_STEPS_AND_EVENTS = `
  with removed as (${recordsOf('$jobs', 'key bytea, cohort bigint')}),
  steps as (delete from queue_contract.steps where job_key = any (array(select key from removed)))
  delete from queue_contract.audit using (table removed ${ONE_ROW_EXPECTED}) removed
  where ${isOfJob('removed.key', 'removed.cohort')}`;
function removeJobs(database, jobs) {
    const given = jobs.map(({ key, revision }) => ({ key: bytea(key), revision }));
    return database.transaction(async (query) => {
        const removed = await query(REMOVE_JOBS, { jobs: asJson(given) });
        await query(REMOVE_STEPS_AND_EVENTS, { jobs: asJson(removed) });
        return removed.length;
    });
}
const REMOVE_TOMBSTONES = `
  delete from queue_contract.tombstones where created_at <= now() - ${interval('$tombstonesMs')}`;
/** Without `$from`, each batch would step over the dead index entries of all the earlier batches. */
const REMOVE_PAYLOADS = `
  with removed as (
    delete from queue_contract.payloads where key_hash = any (array(
      select key_hash from queue_contract.payloads
      where expires_at between $from::text::timestamptz and now()
      order by expires_at limit $batchSize for update skip locked))
    returning expires_at
  )
  select count(*)::integer as count, to_json(max(expires_at)) #>> '{}' as last from removed`;
async function removeExpired({ maintenance }, expiry) {
    await maintenance(REMOVE_TOMBSTONES, expiry);
    for (let [total, from] = [0, '-infinity'];;) {
        const [batch] = await maintenance(REMOVE_PAYLOADS, {
            ...expiry,
            from,
        });
        [total, from] = [total + batch.count, batch.last];
        if (batch.count < expiry.batchSize)
            return total;
    }
}

/** `sample` is the rows that show whether the sequence is behind. */
const COUNTED_COLUMNS = [
    { table: 'dead_letters', column: 'id', sample: '' },
    { table: 'outbox', column: 'id', sample: '' },
    { table: 'outbox', column: 'position', sample: '' },
    // This table is large, and the column has no index.
    { table: 'audit', column: 'position', sample: 'limit 1000' },
];
/** Moves each sequence past its table's rows, if it is behind them and this role may. */
async function catchUpSequences(query) {
    const allowed = await query(COUNTED_COLUMNS.map(ifAllowed).join(' union all '));
    if (allowed.length === 0)
        return;
    await query(allowed.map(({ at }) => catchUp(COUNTED_COLUMNS[at])).join(' union all '));
}
const sequenceOf = ({ table, column }) => `'queue_contract.${table}_${column}_seq'`;
function ifAllowed(counted, at) {
    const may = (rights) => `has_sequence_privilege(${sequenceOf(counted)}, '${rights}')`;
    return `select ${at} as at where ${may('update')} and ${may('select, usage')}
    and has_table_privilege('queue_contract.${counted.table}', 'select')`;
}
function catchUp(counted) {
    const [{ table, column, sample }, sequence] = [counted, sequenceOf(counted)];
    const highest = (limit) => `(select max(${column}) from (select ${column} from queue_contract.${table} ${limit}) counted)`;
    return `select setval(${sequence}, ${highest('')})::text
    where ${highest(sample)} > coalesce(pg_sequence_last_value(${sequence}), 0)`;
}

const IS_WANTED = '($consumer::text is null or consumer = $consumer)';
const ENDED = `
  select consumer, state, count(*)::integer as count from queue_contract.jobs
  where state not in ('running', 'waiting') and ${IS_WANTED} group by 1, 2`;
/**
 * Lists every consumer that has had an outcome. It is a loose index scan, with one lookup in
 * `audit_by_outcome` for each consumer.
 */
const CONSUMERS = `
  with recursive known (consumer) as (
    select min(consumer) from queue_contract.audit where event <> 'claimed'
    union all
    select (select min(consumer) from queue_contract.audit
      where event <> 'claimed' and consumer > known.consumer)
    from known where consumer is not null
  ) select consumer from known where consumer is not null and ${IS_WANTED}`;
const DEAD_LETTERS = `
  select consumer, count(*)::integer as count from queue_contract.dead_letters
  where state = 'open' and ${IS_WANTED} group by 1`;
/**
 * The creation time of the newest job that `$newestJobs` leaves out. There is no row if no job is
 * left out.
 */
const CUTOFF = `
  select to_json(created_at) #>> '{}' as cutoff from (
    select created_at from queue_contract.jobs order by created_at desc offset $newestJobs::integer limit 1
  ) left_out`;
const UNFINISHED = `
  with unfinished as materialized (
    select consumer, key, state, due_at, due_at < now() - ${interval('$overdueAfterMs')} as is_overdue
    from ${UNFINISHED_JOBS} job where ${IS_WANTED}
  ), counts as (
    select consumer, count(*) filter (where state = 'running')::integer as running,
      count(*) filter (where state = 'waiting')::integer as waiting,
      count(*) filter (where is_overdue)::integer as overdue
    from unfinished group by consumer
  )
  select counts.*, encode(key, 'hex') as "jobKey", state, ${epochMs('due_at')} as "dueAt",
    (select identifiers from queue_contract.jobs where key = oldest.key) as identifiers
  from counts left join lateral (
    select * from unfinished where overdue > 0 and is_overdue and consumer = counts.consumer
    order by due_at limit ${MOST_OVERDUE_SHOWN}
  ) oldest on true order by due_at`;
const VERSIONS = `
  select consumer, version::float8, ${epochMs('max(at)')} as at from queue_contract.audit
  where version is not null and ${IS_WANTED} group by consumer, version order by 2`;
const OUTBOXES = `
  select name, count(*)::integer as backlog, ${epochMs('min(created_at)')} as at,
    min(coalesce(held_until, created_at)) < now() - ${interval('$overdueAfterMs')} as "isOverdue"
  from queue_contract.outbox where $consumer::text is null or name = $consumer group by 1`;
async function status(query, boundsOf, wanted) {
    const sheet = new StatusSheet();
    if (wanted.isBrief) {
        for (const { consumer } of await query(CONSUMERS, wanted))
            sheet.of(consumer);
    }
    else {
        for (const { consumer, state, count } of await query(ENDED, wanted)) {
            sheet.of(consumer).jobs[state] = count;
        }
        for (const { consumer, version, at } of await query(VERSIONS, wanted)) {
            sheet.of(consumer).versions.push({ version, lastSeenAt: new Date(at) });
        }
    }
    for (const { consumer, count } of await query(DEAD_LETTERS, wanted)) {
        sheet.of(consumer).openDeadLetters = count;
    }
    const [leftOut] = wanted.newestJobs ? await query(CUTOFF, wanted) : [];
    for (const row of await query(UNFINISHED, {
        ...wanted,
        ...(leftOut ?? (await boundsOf())),
    })) {
        const tally = sheet.of(row.consumer);
        tally.jobs.running = row.running;
        tally.jobs.waiting = row.waiting;
        tally.overdue = row.overdue;
        if (row.jobKey === null)
            continue;
        tally.oldestOverdue.push({
            jobKey: row.jobKey,
            identifiers: JSON.parse(row.identifiers ?? '{}'),
            state: row.state,
            dueAt: new Date(row.dueAt),
        });
    }
    for (const { name, backlog, at, isOverdue } of await query(OUTBOXES, wanted)) {
        sheet.of(name).outbox = { backlog, oldestAt: new Date(at), isOverdue };
    }
    return sheet.byName().map((one) => (leftOut ? { ...one, isPartial: true } : one));
}
const stepStart = (step) => `to_timestamp(($since::float8 + ${step} * $stepMs::float8) / 1000)`;
/**
 * Each count reads one range of the index `audit_by_outcome`, which is several times faster than a
 * GROUP BY.
 */
const OUTCOMES = `
  select wanted.event, step, (
    select count(*)::integer from queue_contract.audit
    where event <> 'claimed' and consumer = known.consumer and event = wanted.event
      and at >= ${stepStart('step')} and at < ${stepStart('(step + 1)')}
  ) as count
  from (${CONSUMERS}) known, unnest($events::text[]) wanted (event),
    generate_series(0, $steps::integer - 1) step`;
function outcomes(database, wanted) {
    return database.transaction(async (query) => {
        // The planner overestimates this statement's cost, so JIT compilation would take longer than
        // running it.
        await query('set local jit = off');
        return query(OUTCOMES, { ...wanted, events: OUTCOME_EVENTS });
    });
}

/**
 * Makes a store that keeps its records in PostgreSQL, through a `pg.Pool`, postgres.js or PGlite.
 * The store never closes the client.
 */
function postgresStore(client, options = {}) {
    const { schema = 'queue_contract', preparedStatements: prepares, timeoutMs = 10_000, maintenanceTimeoutMs = 600_000, ...rest } = options;
    refuseUnknown(rest, 'postgresStore');
    checkSchema(schema);
    optionalType(prepares, 'boolean', 'preparedStatements');
    wholeNumber(timeoutMs, 'timeoutMs', 1);
    wholeNumber(maintenanceTimeoutMs, 'maintenanceTimeoutMs', 1);
    const driver = driverOf(client, { timeoutMs, prepares });
    const database = new Database(client, driver, schema, { timeoutMs, maintenanceTimeoutMs });
    return createStore(postgresAdapter(database));
}
function driverOf(client, settings) {
    if (typeof client === 'function' && 'reserve' in client) {
        const sql = client;
        const prepares = settings.prepares ?? (sql.options.prepare ? undefined : false);
        return poolDriver(postgresJsPool(sql), { ...settings, prepares });
    }
    if (typeof client === 'object' && client !== null) {
        if ('waitReady' in client)
            return pgliteDriver(client);
        if ('totalCount' in client)
            return poolDriver(client, settings);
    }
    throw new TypeError('postgresStore takes a pg.Pool or a PGlite, or postgres.js, not a single client or a URL.');
}
/** A larger batch saves little more, and the server would sit idle while Node fills it. */
const MOST_IN_A_BATCH = 32;
/**
 * SQLSTATEs for which a single change in a batch may be to blame: a bad value, a constraint, a
 * deadlock, a security policy, a size limit, a lock, `statement_timeout` or a trigger. The batch
 * has been rolled back, so each change is then written alone.
 */
const SINGLE_CHANGE_FAULTS = /^(22|23|40[0P]01|42501|54|55P03|57014|P0)/;
const LEAVE_TOMBSTONE = `
  insert into queue_contract.tombstones (hash) values ($hash::text::bytea)
  on conflict (hash) do update set created_at = now() returning ${DURABLY}`;
function postgresAdapter(database) {
    const boundsOf = unfinishedBounds(database.maintenance);
    const queryFor = (isShared) => (isShared ? database.prepared : database.query);
    const writeAll = (changes, isShared) => changes.some(({ forgets }) => forgets)
        ? writeAndForget(database, changes)
        : write(queryFor(isShared), changes);
    return {
        mostInABatch: MOST_IN_A_BATCH,
        read: (wanted, isShared) => read(queryFor(isShared), wanted, database.driver.isEmbedded),
        write: (changes, isShared) => writeAll(changes, isShared).catch((error) => {
            if (changes.length === 1 || !SINGLE_CHANGE_FAULTS.test(error.code))
                throw error;
            return changes.map(async (change) => (await writeAll([change], isShared))[0]);
        }),
        ...lists(database, boundsOf),
        pulses: pulseRecords(database.query),
        offloads: offloadRecords(database.query),
        payloads: payloadRecords(database.query),
        transactions: transactions(database),
        outbox: outboxRecords(database),
        async migrate(onProgress) {
            const applied = await migrate(database, onProgress);
            await catchUpSequences(database.maintenance);
            return applied;
        },
        probe: () => probe(database),
        status: (query) => status(database.maintenance, boundsOf, query),
        outcomes: (query) => outcomes(database, query),
        leaveTombstone: async (hash) => void (await database.query(LEAVE_TOMBSTONE, { hash: bytea(hash) })),
        removeJobs: (jobs) => removeJobs(database, jobs),
        removeExpired: (expiry) => removeExpired(database, expiry),
    };
}

// The migrations as one SQL statement, for teams that apply schema changes with a tool of their own.
/** A single DO block is atomic whether or not the tool wraps it in a transaction. */
function migrationScript(schema) {
    checkSchema(schema);
    const script = `-- Creates or updates queue-contract's tables. It skips the migrations that are applied already.
do $migrations$
declare
  statement text;
begin
  perform pg_advisory_xact_lock(${lockNamed(schema)});
  if ${IS_TOO_OLD} then
    raise '${TOO_OLD}';
  end if;
  if current_setting('server_encoding') not in ('UTF8', 'SQL_ASCII') then
    raise 'The store needs a database in UTF8.';
  end if;
  if to_regnamespace('queue_contract') is null then
    create schema queue_contract;
  end if;
  if to_regclass('queue_contract.migrations') is null then
    ${CREATE_MIGRATIONS};
  end if;

${MIGRATIONS.map(unlessApplied).join('\n\n')}

  -- New tables get the grants of the old ones.
  for statement in ${GRANTS_FOR_NEW_TABLES}
  loop
    execute statement;
  end loop;
end
$migrations$;`;
    return script.replace(/\bqueue_contract\b/g, `"${schema}"`);
}
function unlessApplied(migration, index) {
    const statements = tasksOf(migration, index + 1).flatMap(({ sql }) => sql);
    return `  if not exists (select from queue_contract.migrations where number = ${index + 1}) then
    ${statements.join(';\n    ')};
  end if;`;
}

export { BinaryArray, Database, MIGRATIONS, fromDrizzle, fromKnex, fromKysely, fromPostgresJs, fromPrisma, fromTypeorm, migrate, migrationScript, poolDriver, postgresStore, withPlainArray };
