"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.postgresStore = postgresStore;
const checks_js_1 = require("../options/checks.js");
const database_js_1 = require("./database.js");
const dead_letter_queries_js_1 = require("./dead-letter-queries.js");
const driver_js_1 = require("./driver.js");
const erase_js_1 = require("./erase.js");
const history_js_1 = require("./history.js");
const job_records_js_1 = require("./job-records.js");
const migrations_js_1 = require("./migrations.js");
const payloads_js_1 = require("./payloads.js");
const pglite_driver_js_1 = require("./pglite-driver.js");
const pool_driver_js_1 = require("./pool-driver.js");
const prune_js_1 = require("./prune.js");
const redrive_js_1 = require("./redrive.js");
const review_js_1 = require("./review.js");
const status_js_1 = require("./status.js");
/** Keeps job records in PostgreSQL. The pool or PGlite stays the caller's to close. */
function postgresStore(client, options = {}) {
    const { schema = 'queue_contract', preparedStatements = true, ...rest } = options;
    (0, checks_js_1.refuseUnknown)(rest, 'postgresStore');
    if (typeof schema !== 'string' || !/^[a-z_][a-z0-9_]{0,62}$/.test(schema)) {
        throw new TypeError('schema must be up to 63 lower-case letters, digits and underscores, and not start with a digit.');
    }
    const database = new database_js_1.Database(driverOf(client), schema, preparedStatements);
    const { query } = database;
    return {
        '~records': (0, job_records_js_1.jobRecords)(database),
        migrate: () => (0, migrations_js_1.migrate)(database),
        payloads: (0, payloads_js_1.payloads)(query),
        deadLetters: {
            summary: dead_letter_queries_js_1.summary.bind(null, query),
            list: dead_letter_queries_js_1.list.bind(null, query),
            show: dead_letter_queries_js_1.show.bind(null, query),
            discard: review_js_1.discard.bind(null, query),
            resolve: review_js_1.resolve.bind(null, query),
            redrive: redrive_js_1.redrive.bind(null, query),
        },
        history: history_js_1.history.bind(null, query),
        subjectHistory: history_js_1.subjectHistory.bind(null, query),
        status: status_js_1.status.bind(null, query),
        erase: erase_js_1.erase.bind(null, database),
        prune: prune_js_1.prune.bind(null, query),
    };
}
function driverOf(client) {
    if (typeof client === 'object' && client !== null) {
        if ('waitReady' in client)
            return (0, driver_js_1.driverFor)(client, pglite_driver_js_1.pgliteDriver);
        if ('totalCount' in client)
            return (0, driver_js_1.driverFor)(client, pool_driver_js_1.poolDriver);
    }
    throw new TypeError('postgresStore takes a pg.Pool or a PGlite, not a single client or a URL.');
}
