import { LeaseLostError } from '../../errors.js';
import { refuseUnknown, warnOfType, wholeNumber } from '../../options.js';
import { createStore } from '../../store/store.js';
import { batchedClaims } from './batched-claims.js';
import { batchedWrites } from './batched-writes.js';
import { completeIn, findCommit, LEASES_TO_COMMIT } from './callers-transaction.js';
import { hasEnded, renew } from './claims.js';
import { Database } from './database.js';
import { deadLetterRecords } from './dead-letters.js';
import { erase } from './erase.js';
import { history, subjectHistory } from './history.js';
import { migrate } from './migrate.js';
import { withNesting } from './nested-transactions.js';
import { outboxRecords } from './outbox.js';
import { payloadRecords } from './payloads.js';
import { pgliteDriver } from './pglite-driver.js';
import { poolDriver } from './pool-driver.js';
import { postgresJsPool } from './postgres-js-pool.js';
import { prune } from './prune.js';
import { deadLetter, IS_HELD, settle } from './settlements.js';
import { checkSchema } from './sql.js';
import { outcomes, status } from './status.js';
import { cancelStep } from './steps.js';
/** Keeps job records in PostgreSQL. The client stays the caller's to close. */
export function postgresStore(client, options = {}) {
    const { schema = 'queue_contract', preparedStatements: prepares, timeoutMs = 10_000, maintenanceTimeoutMs = 600_000, ...rest } = options;
    refuseUnknown(rest, 'postgresStore');
    checkSchema(schema);
    warnOfType(prepares, 'boolean', 'preparedStatements');
    wholeNumber(timeoutMs, 'timeoutMs', 1);
    wholeNumber(maintenanceTimeoutMs, 'maintenanceTimeoutMs', 1);
    const driver = driverOf(client, { timeoutMs, prepares });
    const database = new Database(client, driver, schema, { timeoutMs, maintenanceTimeoutMs });
    return createStore({
        jobs: jobRecords(database),
        deadLetters: deadLetterRecords(database),
        payloads: payloadRecords(database.query),
        outbox: outboxRecords(database),
        migrate: () => migrate(database),
        history: history.bind(null, database.query),
        subjectHistory: subjectHistory.bind(null, database.maintenance),
        status: status.bind(null, database.maintenance),
        outcomes: outcomes.bind(null, database),
        erase: erase.bind(null, database),
        prune: prune.bind(null, database),
    });
}
function driverOf(client, settings) {
    if (typeof client === 'function' && 'reserve' in client) {
        const sql = client;
        const prepares = settings.prepares ?? sql.options.prepare;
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
/** It changes nothing, yet fails on a replica, or without the newest tables or the right to write. */
const PROBE = 'update queue_contract.jobs set cohort = 0 where false';
function jobRecords(database) {
    const query = database.prepared;
    return {
        probe: async () => void (await query(PROBE)),
        claim: batchedClaims(query, database.driver.isEmbedded),
        ...batchedWrites(query),
        renew: renew.bind(null, query),
        deadLetter: deadLetter.bind(null, query),
        hasEnded: hasEnded.bind(null, query),
        cancelStep: cancelStep.bind(null, query),
        transact: transact.bind(null, database),
        completeIn: completeIn.bind(null, database),
        findCommit: findCommit.bind(null, query),
    };
}
const LOCK = `select from queue_contract.jobs where ${IS_HELD} for no key update`;
function transact(database, { lease, signal, timeoutMs, work }) {
    // With no second connection to renew a lease on, the row's lock keeps other processes off.
    const needsLock = database.driver.hasOneConnection && !database.driver.isEmbedded;
    const commitMs = LEASES_TO_COMMIT * lease.leaseMs;
    async function workAndComplete(session, query) {
        if (needsLock && (await query(LOCK, lease)).length === 0)
            throw new LeaseLostError();
        const command = await withNesting(session, work);
        if (!(await settle(query, command, session.idleLimit(commitMs))))
            throw new LeaseLostError();
    }
    // A worker that is alive ends its own transaction first, and so reports the timeout as one.
    return database.handlerTransaction(workAndComplete, { signal, idleMs: timeoutMs + commitMs });
}
