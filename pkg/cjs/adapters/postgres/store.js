"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.postgresStore = postgresStore;
const errors_js_1 = require("../../errors.js");
const options_js_1 = require("../../options.js");
const store_js_1 = require("../../store/store.js");
const batched_claims_js_1 = require("./batched-claims.js");
const batched_writes_js_1 = require("./batched-writes.js");
const callers_transaction_js_1 = require("./callers-transaction.js");
const claims_js_1 = require("./claims.js");
const database_js_1 = require("./database.js");
const dead_letters_js_1 = require("./dead-letters.js");
const erase_js_1 = require("./erase.js");
const history_js_1 = require("./history.js");
const migrate_js_1 = require("./migrate.js");
const nested_transactions_js_1 = require("./nested-transactions.js");
const outbox_js_1 = require("./outbox.js");
const payloads_js_1 = require("./payloads.js");
const pglite_driver_js_1 = require("./pglite-driver.js");
const pool_driver_js_1 = require("./pool-driver.js");
const postgres_js_pool_js_1 = require("./postgres-js-pool.js");
const prune_js_1 = require("./prune.js");
const settlements_js_1 = require("./settlements.js");
const sql_js_1 = require("./sql.js");
const status_js_1 = require("./status.js");
const steps_js_1 = require("./steps.js");
/** Keeps job records in PostgreSQL. The client stays the caller's to close. */
function postgresStore(client, options = {}) {
    const { schema = 'queue_contract', preparedStatements: prepares, timeoutMs = 10_000, maintenanceTimeoutMs = 600_000, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'postgresStore');
    (0, sql_js_1.checkSchema)(schema);
    (0, options_js_1.warnOfType)(prepares, 'boolean', 'preparedStatements');
    (0, options_js_1.wholeNumber)(timeoutMs, 'timeoutMs', 1);
    (0, options_js_1.wholeNumber)(maintenanceTimeoutMs, 'maintenanceTimeoutMs', 1);
    const driver = driverOf(client, { timeoutMs, prepares });
    const database = new database_js_1.Database(client, driver, schema, { timeoutMs, maintenanceTimeoutMs });
    return (0, store_js_1.createStore)({
        jobs: jobRecords(database),
        deadLetters: (0, dead_letters_js_1.deadLetterRecords)(database),
        payloads: (0, payloads_js_1.payloadRecords)(database.query),
        outbox: (0, outbox_js_1.outboxRecords)(database),
        migrate: () => (0, migrate_js_1.migrate)(database),
        history: history_js_1.history.bind(null, database.query),
        subjectHistory: history_js_1.subjectHistory.bind(null, database.maintenance),
        status: status_js_1.status.bind(null, database.maintenance),
        outcomes: status_js_1.outcomes.bind(null, database),
        erase: erase_js_1.erase.bind(null, database),
        prune: prune_js_1.prune.bind(null, database),
    });
}
function driverOf(client, settings) {
    if (typeof client === 'function' && 'reserve' in client) {
        const sql = client;
        const prepares = settings.prepares ?? sql.options.prepare;
        return (0, pool_driver_js_1.poolDriver)((0, postgres_js_pool_js_1.postgresJsPool)(sql), { ...settings, prepares });
    }
    if (typeof client === 'object' && client !== null) {
        if ('waitReady' in client)
            return (0, pglite_driver_js_1.pgliteDriver)(client);
        if ('totalCount' in client)
            return (0, pool_driver_js_1.poolDriver)(client, settings);
    }
    throw new TypeError('postgresStore takes a pg.Pool or a PGlite, or postgres.js, not a single client or a URL.');
}
/** It changes nothing, yet fails on a replica, or without the newest tables or the right to write. */
const PROBE = 'update queue_contract.jobs set cohort = 0 where false';
function jobRecords(database) {
    const query = database.prepared;
    return {
        probe: async () => void (await query(PROBE)),
        claim: (0, batched_claims_js_1.batchedClaims)(query, database.driver.isEmbedded),
        ...(0, batched_writes_js_1.batchedWrites)(query),
        renew: claims_js_1.renew.bind(null, query),
        deadLetter: settlements_js_1.deadLetter.bind(null, query),
        hasEnded: claims_js_1.hasEnded.bind(null, query),
        cancelStep: steps_js_1.cancelStep.bind(null, query),
        transact: transact.bind(null, database),
        completeIn: callers_transaction_js_1.completeIn.bind(null, database),
        findCommit: callers_transaction_js_1.findCommit.bind(null, query),
    };
}
const LOCK = `select from queue_contract.jobs where ${settlements_js_1.IS_HELD} for no key update`;
function transact(database, { lease, signal, timeoutMs, work }) {
    // With no second connection to renew a lease on, the row's lock keeps other processes off.
    const needsLock = database.driver.hasOneConnection && !database.driver.isEmbedded;
    const commitMs = callers_transaction_js_1.LEASES_TO_COMMIT * lease.leaseMs;
    async function workAndComplete(session, query) {
        if (needsLock && (await query(LOCK, lease)).length === 0)
            throw new errors_js_1.LeaseLostError();
        const command = await (0, nested_transactions_js_1.withNesting)(session, work);
        if (!(await (0, settlements_js_1.settle)(query, command, session.idleLimit(commitMs))))
            throw new errors_js_1.LeaseLostError();
    }
    // A worker that is alive ends its own transaction first, and so reports the timeout as one.
    return database.handlerTransaction(workAndComplete, { signal, idleMs: timeoutMs + commitMs });
}
