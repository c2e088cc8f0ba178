import { refuseUnknown, warnOfType } from '../options.js';
import { DEFAULT_SEND_POLICY, Sender } from '../transport/sender.js';
import { TransportError } from '../transport/transport.js';
import { MAX_KEPT_BYTES } from './commands.js';
import { selectionOf } from './dead-letter-filter.js';
import { JsonLinesFile } from './json-lines.js';
export async function redrive(records, clock, filter, { to, dryRun = false, ...rest } = {}) {
    refuseUnknown(rest, 'redrive');
    warnOfType(dryRun, 'boolean', 'dryRun');
    const selection = selectionOf(filter);
    // Letters that this very redrive causes must not feed it, so its last id is fixed now.
    const { consumers, lastId } = await records.extent(selection);
    const sendAll = (send) => redriveEach(records, selection, BigInt(lastId), send);
    const isTransport = typeof to === 'object' && to !== null && 'send' in to;
    if (isTransport && consumers.length > 1) {
        const names = consumers.sort().join(', ');
        throw new Error(`A transport leads to one queue, so name one consumer in the filter: ${names}.`);
    }
    if (dryRun)
        return sendAll();
    // Each send has a new id: a broker that remembers the first one would drop it without a word.
    if (isTransport) {
        const sender = new Sender(to, DEFAULT_SEND_POLICY, clock);
        return sendAll(async (_, message) => {
            const answer = await sender.sendOne({ ...message, deduplicationId: clock.uuid() });
            if (answer instanceof TransportError)
                throw answer;
        });
    }
    if (typeof to?.jsonLines !== 'string') {
        throw new TypeError('to must be a transport, or { jsonLines: path }.');
    }
    const file = await JsonLinesFile.open(to.jsonLines);
    try {
        return await sendAll((letter, message) => file.append(letter, { ...message, deduplicationId: clock.uuid() }));
    }
    finally {
        await file.close();
    }
}
async function redriveEach(records, selection, lastId, send) {
    const report = { redriven: [], skipped: [] };
    for (let after = '0';;) {
        const page = await records.list(selection, { state: 'open', after, limit: 100 });
        const letters = page.filter(({ id }) => BigInt(id) <= lastId);
        if (letters.length === 0)
            return report;
        for (const letter of letters) {
            const { id } = letter;
            const obstacle = obstacleTo(letter) ?? (send && (await redriveOne(records, letter, send, report)));
            if (obstacle)
                report.skipped.push({ id, ...obstacle });
            else
                report.redriven.push(id);
            after = id;
        }
    }
}
function obstacleTo({ uncertainSteps, bytes }) {
    if (uncertainSteps.length > 0) {
        return { reason: 'UNCERTAIN_STEP', detail: uncertainSteps.join(', ') };
    }
    return bytes > MAX_KEPT_BYTES ? { reason: 'BODY_TRUNCATED' } : undefined;
}
/** In this order, a crash at any point leaves the letter open, and a second send is a duplicate. */
async function redriveOne(records, letter, send, { redriven }) {
    const { id } = letter;
    const reopened = await records.reopen(id);
    if (!reopened)
        return { reason: 'NO_LONGER_OPEN' };
    try {
        await send(letter, { ...reopened.resend, body: reopened.body });
    }
    catch (error) {
        if (error instanceof TransportError && !error.retryable) {
            return { reason: 'REFUSED_BY_BROKER', detail: error.message };
        }
        const why = [error, Object(error).cause].flatMap((link) => link?.message ?? []).join(' ');
        const progress = `Dead letter ${id} could not be sent, and stays open; ${redriven.length} were sent before it.`;
        throw new Error(`${progress} ${why}`, { cause: error });
    }
    await records.markRedriven(id, reopened.deliveries);
    return undefined;
}
