import { refuseUnknown } from '../options/checks.js';
import { Database } from './database.js';
import { list, show, summary, } from './dead-letter-queries.js';
import { driverFor } from './driver.js';
import { erase } from './erase.js';
import { history, subjectHistory } from './history.js';
import { jobRecords } from './job-records.js';
import { migrate } from './migrations.js';
import { payloads } from './payloads.js';
import { pgliteDriver } from './pglite-driver.js';
import { poolDriver } from './pool-driver.js';
import { prune } from './prune.js';
import { redrive } from './redrive.js';
import { discard, resolve } from './review.js';
import { status } from './status.js';
/** Keeps job records in PostgreSQL. The pool or PGlite stays the caller's to close. */
export function postgresStore(client, options = {}) {
    const { schema = 'queue_contract', preparedStatements = true, ...rest } = options;
    refuseUnknown(rest, 'postgresStore');
    if (typeof schema !== 'string' || !/^[a-z_][a-z0-9_]{0,62}$/.test(schema)) {
        throw new TypeError('schema must be up to 63 lower-case letters, digits and underscores, and not start with a digit.');
    }
    const database = new Database(driverOf(client), schema, preparedStatements);
    const { query } = database;
    return {
        '~records': jobRecords(database),
        migrate: () => migrate(database),
        payloads: payloads(query),
        deadLetters: {
            summary: summary.bind(null, query),
            list: list.bind(null, query),
            show: show.bind(null, query),
            discard: discard.bind(null, query),
            resolve: resolve.bind(null, query),
            redrive: redrive.bind(null, query),
        },
        history: history.bind(null, query),
        subjectHistory: subjectHistory.bind(null, query),
        status: status.bind(null, query),
        erase: erase.bind(null, database),
        prune: prune.bind(null, query),
    };
}
function driverOf(client) {
    if (typeof client === 'object' && client !== null) {
        if ('waitReady' in client)
            return driverFor(client, pgliteDriver);
        if ('totalCount' in client)
            return driverFor(client, poolDriver);
    }
    throw new TypeError('postgresStore takes a pg.Pool or a PGlite, not a single client or a URL.');
}
