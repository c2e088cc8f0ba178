"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.postgresStore = postgresStore;
const options_js_1 = require("../../../options.js");
const store_js_1 = require("../../../store/store.js");
const database_js_1 = require("./database.js");
const lists_js_1 = require("./lists.js");
const migrate_js_1 = require("./migrate.js");
const outbox_js_1 = require("./outbox.js");
const payloads_js_1 = require("./payloads.js");
const pglite_driver_js_1 = require("./pglite-driver.js");
const pool_driver_js_1 = require("./pool-driver.js");
const postgres_js_pool_js_1 = require("./postgres-js-pool.js");
const probe_js_1 = require("./probe.js");
const read_js_1 = require("./read.js");
const removal_js_1 = require("./removal.js");
const sql_js_1 = require("./sql.js");
const status_js_1 = require("./status.js");
const transactions_js_1 = require("./transactions.js");
const write_js_1 = require("./write.js");
/** Keeps job records in PostgreSQL. The client stays the caller's to close. */
function postgresStore(client, options = {}) {
    const { schema = 'queue_contract', preparedStatements: prepares, timeoutMs = 10_000, maintenanceTimeoutMs = 600_000, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'postgresStore');
    (0, sql_js_1.checkSchema)(schema);
    (0, options_js_1.optionalType)(prepares, 'boolean', 'preparedStatements');
    (0, options_js_1.wholeNumber)(timeoutMs, 'timeoutMs', 1);
    (0, options_js_1.wholeNumber)(maintenanceTimeoutMs, 'maintenanceTimeoutMs', 1);
    const driver = driverOf(client, { timeoutMs, prepares });
    const database = new database_js_1.Database(client, driver, schema, { timeoutMs, maintenanceTimeoutMs });
    return (0, store_js_1.createStore)(postgresAdapter(database));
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
/** Beyond this a statement saves little more, and the server would idle while Node fills it. */
const MOST_IN_A_BATCH = 32;
/**
 * SQLSTATEs of a statement that was rolled back for what may be one change's fault: a value, a
 * constraint, a deadlock, a policy, a size, a lock, `statement_timeout`, a trigger.
 */
const MAY_BE_ONES_FAULT = /^(22|23|40[0P]01|42501|54|55P03|57014|P0)/;
const LEAVE_TOMBSTONE = `
  insert into queue_contract.tombstones (hash) values ($hash::text::bytea)
  on conflict (hash) do update set created_at = now()`;
function postgresAdapter(database) {
    const queryFor = (isShared) => (isShared ? database.prepared : database.query);
    const writeAll = (changes, isShared) => changes.some(({ forgets }) => forgets)
        ? (0, removal_js_1.writeAndForget)(database, changes)
        : (0, write_js_1.write)(queryFor(isShared), changes);
    return {
        mostInABatch: MOST_IN_A_BATCH,
        read: (wanted, isShared) => (0, read_js_1.read)(queryFor(isShared), wanted, database.driver.isEmbedded),
        write: (changes, isShared) => writeAll(changes, isShared).catch((error) => {
            if (changes.length === 1 || !MAY_BE_ONES_FAULT.test(error.code))
                throw error;
            return changes.map(async (change) => (await writeAll([change], isShared))[0]);
        }),
        ...(0, lists_js_1.lists)(database),
        payloads: (0, payloads_js_1.payloadRecords)(database.query),
        transactions: (0, transactions_js_1.transactions)(database),
        outbox: (0, outbox_js_1.outboxRecords)(database),
        migrate: (onProgress) => (0, migrate_js_1.migrate)(database, onProgress),
        probe: () => (0, probe_js_1.probe)(database),
        status: (query) => (0, status_js_1.status)(database.maintenance, query),
        outcomes: (query) => (0, status_js_1.outcomes)(database, query),
        leaveTombstone: async (hash) => void (await database.query(LEAVE_TOMBSTONE, { hash: (0, sql_js_1.bytea)(hash) })),
        removeJobs: (jobs) => (0, removal_js_1.removeJobs)(database, jobs),
        removeExpired: (expiry) => (0, removal_js_1.removeExpired)(database, expiry),
    };
}
