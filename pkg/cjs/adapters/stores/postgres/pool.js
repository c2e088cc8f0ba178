"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Connections = void 0;
exports.missedDeadline = missedDeadline;
const clock_js_1 = require("../../../clock.js");
const deadline_js_1 = require("../../../deadline.js");
const errors_js_1 = require("../../../errors.js");
const internalsOf = (client) => client;
/** A dropped connection also fails the statement that needs it. Unheard, it ends the process. */
const ignore = () => { };
/** A pool that is ended never answers those who wait, and they must not keep the process alive. */
const inBackground = {
    ...clock_js_1.systemClock,
    setTimer: (ms, callback) => clock_js_1.systemClock.setTimer(ms, callback, { isBackground: true }),
};
function missedDeadline(what, ms) {
    return new errors_js_1.StoreError(`The database gave no ${what} within ${ms} ms.`, { code: 'ETIMEDOUT' });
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
        this.#pool.on('error', ignore);
        this.#pool.on('connect', (client) => this.heardFrom(client));
        // The pool takes its own listener off at once, and a promise would deliver the client too late.
        this.#pool.on('acquire', (client) => {
            if (!client.listeners('error').includes(ignore))
                client.on('error', ignore);
        });
        this.#limitHandshakes();
    }
    heardFrom(client) {
        this.#heardAt.set(client, clock_js_1.systemClock.monotonic());
    }
    /** Other connections have probably gone silent too, and each would cost a deadline to find out. */
    noteSilence() {
        this.#silenceAt = clock_js_1.systemClock.monotonic();
    }
    /** Whether it has not been heard from since another went silent. */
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
                arrival.then((late) => late.release(), ignore);
                return missedDeadline('connection', this.#connectMs);
            };
            const client = await (0, deadline_js_1.withDeadline)(arrival, this.#connectMs, missed, inBackground);
            if (!this.isSuspect(client))
                return client;
            this.destroy(client);
        }
    }
    /** The pool alone would say goodbye, and on a silent socket wait for ever for the answer. */
    destroy(client) {
        internalsOf(client).connection?.stream.destroy();
        client.release(true);
    }
    /** Asks the server to cancel what `client` is running. It takes no place in the pool. */
    cancel(client, withinMs) {
        client.cancelRunning?.();
        const { Client, options } = this.#pool;
        // A client of the pool's own making has the user's kind of socket. It never logs in.
        const connection = Client && new Client(options).connection;
        if (!connection)
            return;
        const { host, port, processID, secretKey } = internalsOf(client);
        const giveUp = () => connection.stream.destroy();
        connection.on('error', ignore);
        connection.once('end', clock_js_1.systemClock.setTimer(withinMs, giveUp, { isBackground: true }));
        connection.once('connect', () => connection.cancel(processID, secretKey));
        if (host.startsWith('/'))
            connection.connect(`${host}/.s.PGSQL.${port}`);
        else
            connection.connect(port, host);
    }
    /** A handshake that gets no answer would hold its place in the pool for ever, out of our reach. */
    #limitHandshakes() {
        const { Client, options } = this.#pool;
        if (!Client || options.connectionTimeoutMillis)
            return;
        const ms = this.#connectMs;
        this.#pool.Client = class extends Client {
            constructor(config) {
                super(config);
                const giveUp = () => this.connection?.stream.destroy();
                const cancel = clock_js_1.systemClock.setTimer(ms, giveUp, { isBackground: true });
                this.once('connect', cancel).once('end', cancel);
            }
        };
    }
}
exports.Connections = Connections;
