"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.redrive = redrive;
const node_crypto_1 = require("node:crypto");
const records_js_1 = require("../consumer/records.js");
const checks_js_1 = require("../options/checks.js");
const transport_js_1 = require("../producer/transport.js");
const audit_rows_js_1 = require("./audit-rows.js");
const dead_letter_filter_js_1 = require("./dead-letter-filter.js");
const dead_letter_queries_js_1 = require("./dead-letter-queries.js");
const json_lines_js_1 = require("./json-lines.js");
const EXTENT = `
  select consumer, max(id)::text as last from queue_contract.dead_letters letter
  where state = 'open' and ${dead_letter_filter_js_1.MATCHES_FILTER} group by consumer order by max(id) desc`;
/** The job starts afresh but for its steps. Its old token goes, and with it any late write. */
const REOPEN = `
  with ready as (
    select id, job_key, deliveries, body from queue_contract.dead_letters letter
    where id = $id::text::bigint and state = 'open' and cardinality(${dead_letter_queries_js_1.UNCERTAIN_STEPS}) = 0
  ), reopened as (
    update queue_contract.jobs set
      state = 'waiting', token = null, attempts = 0, reason = null,
      opened_at = now(), due_at = now(), updated_at = now()
    from ready where key = job_key and dead_letter_id = ready.id and state in ('dead-lettered', 'waiting')
  )
  select deliveries::text, body from ready`;
/** A consumer may have set the message aside again already. Then the letter must stay open. */
const MARK = `
  with marked as (
    update queue_contract.dead_letters set state = 'redriven'
    where id = $id::text::bigint and state = 'open' and deliveries = $deliveries::text::bigint
  ) ${(0, audit_rows_js_1.insertOperatorAudit)('redriven', 'queue_contract.dead_letters where id = $id::text::bigint')}`;
async function redrive(query, filter, { to, dryRun = false, ...rest } = {}) {
    (0, checks_js_1.refuseUnknown)(rest, 'redrive');
    const extent = await query(EXTENT, (0, dead_letter_filter_js_1.filterParameters)(filter));
    // Letters that this very redrive causes must not feed it.
    const last = BigInt(extent[0]?.last ?? 0);
    const isTransport = typeof to === 'object' && to !== null && 'send' in to;
    if (isTransport && extent.length > 1) {
        const names = extent
            .map((row) => row.consumer)
            .sort()
            .join(', ');
        throw new Error(`A transport leads to one queue, so name one consumer in the filter: ${names}.`);
    }
    if (dryRun)
        return redriveEach(query, filter, last);
    if (isTransport)
        return redriveEach(query, filter, last, (_, message) => to.send(message));
    if (typeof to?.jsonLines !== 'string') {
        throw new TypeError('to must be a transport, or { jsonLines: path }.');
    }
    const file = await json_lines_js_1.JsonLinesFile.open(to.jsonLines);
    try {
        return await redriveEach(query, filter, last, (letter, message) => file.append(letter, message));
    }
    finally {
        await file.close();
    }
}
async function redriveEach(query, filter, last, send) {
    const report = { redriven: [], skipped: [] };
    for (let after = '0';;) {
        const page = (await (0, dead_letter_queries_js_1.list)(query, { ...filter, after })).filter(({ id }) => BigInt(id) <= last);
        if (page.length === 0)
            return report;
        for (const letter of page) {
            const { id } = letter;
            const obstacle = obstacleTo(letter) ?? (send && (await redriveOne(query, letter, send, report)));
            if (obstacle)
                report.skipped.push({ id, ...obstacle });
            else
                report.redriven.push(id);
            after = id;
        }
    }
}
function obstacleTo({ uncertainSteps, bytes }) {
    if (uncertainSteps.length > 0)
        return { reason: 'UNCERTAIN_STEP', detail: uncertainSteps.join(', ') };
    return bytes > records_js_1.MAX_KEPT_BYTES ? { reason: 'BODY_TRUNCATED' } : undefined;
}
/** In this order, a crash at any point leaves the letter open, and a second send is a duplicate. */
async function redriveOne(query, letter, send, { redriven }) {
    const { id } = letter;
    const [ready] = await query(REOPEN, { id });
    if (!ready)
        return { reason: 'NO_LONGER_OPEN' };
    try {
        // A broker that remembers the first message's id would drop this one without a word.
        await send(letter, { body: Buffer.from(ready.body), deduplicationId: (0, node_crypto_1.randomUUID)() });
    }
    catch (cause) {
        if (cause instanceof transport_js_1.TransportError && !cause.retryable) {
            return { reason: 'REFUSED_BY_BROKER', detail: cause.message };
        }
        const progress = `Dead letter ${id} could not be sent, and stays open; ${redriven.length} were sent before it.`;
        throw new Error(`${progress} ${Object(cause).message ?? cause}`, { cause });
    }
    await query(MARK, { id, deliveries: ready.deliveries });
    return undefined;
}
