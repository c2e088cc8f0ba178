"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.jobRecords = jobRecords;
const errors_js_1 = require("../consumer/errors.js");
const claims_js_1 = require("./claims.js");
const settlements_js_1 = require("./settlements.js");
const steps_js_1 = require("./steps.js");
/** It changes nothing, yet fails on a replica, or without the tables or the right to write. */
const PROBE = 'update queue_contract.jobs set updated_at = now() where false';
const LOCK = `select from queue_contract.jobs where ${settlements_js_1.IS_HELD} for update`;
function jobRecords(database) {
    const query = database.prepared;
    // With no second connection to renew a lease on, the row's lock keeps other processes off.
    const needsLock = database.hasOneConnection && !database.isEmbedded;
    return {
        probe: async () => void (await query(PROBE)),
        claim: claims_js_1.claim.bind(null, query, database.isEmbedded),
        renew: claims_js_1.renew.bind(null, query),
        complete: settlements_js_1.complete.bind(null, query),
        release: settlements_js_1.release.bind(null, query),
        giveUp: settlements_js_1.giveUp.bind(null, query),
        setAside: settlements_js_1.setAside.bind(null, query),
        hasEnded: claims_js_1.hasEnded.bind(null, query),
        note: settlements_js_1.note.bind(null, query),
        beginStep: steps_js_1.beginStep.bind(null, query),
        finishStep: steps_js_1.finishStep.bind(null, query),
        cancelStep: steps_js_1.cancelStep.bind(null, query),
        transact: (lease, work, signal) => database.handlerTransaction(async (connection, queryWithin) => {
            if (needsLock && (await queryWithin(LOCK, lease)).length === 0)
                throw new errors_js_1.LeaseLostError();
            const completion = await work({
                query: (text, values) => connection.query(text, values),
            });
            if (!(await (0, settlements_js_1.complete)(queryWithin, lease, completion)))
                throw new errors_js_1.LeaseLostError();
        }, signal),
    };
}
