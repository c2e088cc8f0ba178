"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.postgresJsPool = postgresJsPool;
// postgres.js in the shape of a `pg` pool, so that one driver keeps the deadlines for both.
const node_events_1 = require("node:events");
const binary_array_js_1 = require("./binary-array.js");
const sql_js_1 = require("./sql.js");
/** The server infers the type of such a parameter, and postgres.js has no serializer for it. */
const UNKNOWN_TYPE = 705;
const ignore = () => { };
const pools = new WeakMap();
function postgresJsPool(sql) {
    // Version 3 cannot close one connection. Nor does it say that a reserved one has closed: the next
    // statement then ends the process, or runs on a new connection, outside its transaction.
    if (!('batch' in sql)) {
        throw new TypeError('postgresStore needs postgres.js 4 or later. With 3, give it a pg.Pool: fromPostgresJs works with both.');
    }
    const pool = pools.get(sql) ?? new PostgresJsPool(sql);
    pools.set(sql, pool);
    return pool;
}
class PostgresJsPool extends node_events_1.EventEmitter {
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
        // The application's serializers, parsers and transforms apply to its own statements only.
        const untyped = (value) => reserved.typed((0, sql_js_1.asText)((0, binary_array_js_1.withPlainArray)(value)), UNKNOWN_TYPE);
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
