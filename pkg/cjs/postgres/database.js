"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Database = void 0;
exports.interval = interval;
exports.withoutNul = withoutNul;
const node_async_hooks_1 = require("node:async_hooks");
const keys_js_1 = require("../consumer/keys.js");
const driver_js_1 = require("./driver.js");
/** A deadlock, or a serialization failure where the server's default isolation is stricter. */
const LOST_A_RACE = ['40P01', '40001'];
const TRIES_IN_A_RACE = 10;
const enclosing = new node_async_hooks_1.AsyncLocalStorage();
class Database {
    #driver;
    #prepares;
    #statements;
    constructor(driver, schema, prepares) {
        this.#statements = new Map();
        /** For the consumer's statements, which run for every job. */
        this.prepared = (sql, parameters) => this.#run(this.#driver, sql, parameters, true);
        /** For a user's calls. Inside a handler's transaction that holds the only connection, they join it. */
        this.query = (sql, parameters) => this.#run(this.#enclosingConnection() ?? this.#driver, sql, parameters, false);
        this.#driver = driver;
        this.#prepares = prepares;
        this.schema = schema;
    }
    get hasOneConnection() {
        return this.#driver.hasOneConnection;
    }
    get isEmbedded() {
        return this.#driver.isEmbedded;
    }
    /** For the store's own transactions, whose statements must each see what others have committed. */
    async transaction(work) {
        if (this.#enclosingConnection()) {
            throw new TypeError('This call needs a connection of its own: make it outside ctx.transaction.');
        }
        return this.#driver.transaction(async (connection) => {
            const query = (sql, parameters) => this.#run(connection, sql, parameters, false);
            await query('set transaction isolation level read committed');
            return work(query);
        });
    }
    /**
     * For a handler's transaction, which is rolled back when `signal` aborts. Errors stay the
     * client's own here, even those of `query`: they may be the handler's doing, and no outage.
     */
    handlerTransaction(work, signal) {
        const driver = this.#driver;
        return driver.transaction(async (raw) => {
            signal.throwIfAborted();
            // Afterwards the connection is someone else's.
            const query = async (...statement) => {
                if (!open.isOpen)
                    throw new TypeError('The transaction has ended.');
                return raw.query(...statement);
            };
            const open = { driver, connection: { query }, isOpen: true };
            const start = () => work(open.connection, (sql, values) => this.#send(open.connection, sql, values, true));
            try {
                await new Promise((resolve, reject) => {
                    signal.addEventListener('abort', () => reject(signal.reason));
                    (driver.hasOneConnection ? enclosing.run(open, start) : start()).then(resolve, reject);
                });
            }
            finally {
                open.isOpen = false;
            }
        }, signal);
    }
    #enclosingConnection() {
        const open = enclosing.getStore();
        return open?.isOpen && open.driver === this.#driver ? open.connection : undefined;
    }
    async #run(connection, sql, values, isHot) {
        // A statement outside any transaction has been rolled back whole, so it can be sent again.
        for (let triesLeft = connection === this.#driver ? TRIES_IN_A_RACE : 1;;) {
            try {
                return await this.#send(connection, sql, values, isHot);
            }
            catch (error) {
                const failure = (0, driver_js_1.toStoreError)(error);
                if (--triesLeft === 0 || !LOST_A_RACE.includes(failure.code ?? ''))
                    throw failure;
            }
        }
    }
    async #send(connection, sql, values = {}, isHot) {
        const { text, name, parameters } = this.#statements.get(sql) ?? this.#compile(sql);
        const ordered = parameters.map((key) => values[key] ?? null);
        const { rows } = await connection.query(text, ordered, isHot && this.#prepares ? name : undefined);
        return rows;
    }
    #compile(sql) {
        const parameters = [];
        const text = sql
            .replace(/\$([a-z]\w*)/g, (_, key) => `$${parameters.indexOf(key) + 1 || parameters.push(key)}`)
            .replace(/\bqueue_contract\b/g, `"${this.schema}"`);
        const name = `queue_contract_${(0, keys_js_1.sha256)(text).toString('hex', 0, 8)}`;
        this.#statements.set(sql, { text, name, parameters });
        return { text, name, parameters };
    }
}
exports.Database = Database;
/** A parameter in milliseconds, as an interval. */
function interval(parameter) {
    return `(${parameter}::float8 * interval '1 millisecond')`;
}
/** PostgreSQL's text holds no NUL. For text that is only ever shown, it is spelled out instead. */
function withoutNul(text) {
    return text?.replaceAll('\0', '\\u0000');
}
