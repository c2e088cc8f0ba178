"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.redrive = redrive;
exports.sendingTo = sendingTo;
exports.redriveOne = redriveOne;
const clock_js_1 = require("../clock.js");
const options_js_1 = require("../options.js");
const sender_js_1 = require("../transport/sender.js");
const transport_js_1 = require("../transport/transport.js");
const action_js_1 = require("./action.js");
const commands_js_1 = require("./commands.js");
const dead_letter_filter_js_1 = require("./dead-letter-filter.js");
const dead_letters_js_1 = require("./dead-letters.js");
const json_lines_js_1 = require("./json-lines.js");
async function redrive(desk, filter, options = {}) {
    const { to, dryRun, perSecond = Infinity, onProgress, signal, ...rest } = options;
    (0, options_js_1.optionalType)(dryRun, 'boolean', 'dryRun');
    const { actor, isDryRun } = (0, action_js_1.actionOf)({ ...rest, dryRun: Boolean(dryRun) }, 'redrive');
    if (typeof perSecond !== 'number' || !(perSecond > 0)) {
        throw new TypeError('perSecond must be a number above 0.');
    }
    (0, options_js_1.optionalFunction)(onProgress, 'onProgress');
    if (signal !== undefined && !(signal instanceof AbortSignal)) {
        throw new TypeError('signal must be an AbortSignal.');
    }
    const { clock } = desk;
    const { groups, letters } = await (0, dead_letters_js_1.openLetters)(desk, (0, dead_letter_filter_js_1.exactSelectionOf)(filter, 'redrive'));
    const consumers = [...new Set(groups.map(({ consumer }) => consumer))];
    if (isTransport(to) && consumers.length > 1) {
        const names = consumers.sort().join(', ');
        throw new Error(`A transport leads to one queue, so name one consumer in the filter: ${names}.`);
    }
    const total = (0, dead_letters_js_1.totalOf)(groups);
    const awaitTurn = pace(perSecond, clock, signal);
    async function redriveEach(send) {
        const { redriven, skipped } = { redriven: [], skipped: [] };
        const tell = () => onProgress?.({ total, redriven: redriven.length, skipped: skipped.length });
        tell();
        for await (const letter of letters) {
            let obstacle = obstacleTo(letter);
            if (send && !obstacle)
                await awaitTurn();
            if (signal?.aborted)
                return { redriven, skipped, stopped: true };
            if (send)
                obstacle ??= await redriveOne(desk, letter, send, actor, redriven.length);
            if (obstacle)
                skipped.push({ id: letter.id, ...obstacle });
            else
                redriven.push(letter.id);
            tell();
        }
        return { redriven, skipped };
    }
    return isDryRun ? redriveEach() : sendingTo(to, clock, redriveEach);
}
function isTransport(to) {
    return typeof to === 'object' && to !== null && 'send' in to;
}
/** Each send has a new id: a broker that remembers the first one would drop it without a word. */
async function sendingTo(to, clock, work) {
    if (isTransport(to)) {
        const sender = new sender_js_1.Sender(to, sender_js_1.DEFAULT_SEND_POLICY, clock);
        return work(async (_, message) => {
            const answer = await sender.sendOne({ ...message, deduplicationId: clock.uuid() });
            if (answer instanceof transport_js_1.TransportError)
                throw answer;
        });
    }
    if (typeof to?.jsonLines !== 'string') {
        throw new TypeError('to must be a transport, or { jsonLines: path }.');
    }
    const file = await json_lines_js_1.JsonLinesFile.open(to.jsonLines);
    try {
        return await work((letter, message) => file.append(letter, { ...message, deduplicationId: clock.uuid() }));
    }
    finally {
        await file.close();
    }
}
/** A timer that fires this late is made up for. A longer stall is not, or a burst would follow it. */
const TIMER_SLACK_MS = 5;
/** Returns a function that resolves when the next message may be sent. */
function pace(perSecond, clock, signal) {
    let dueAt;
    return async () => {
        const now = clock.monotonic();
        const turn = Math.max(dueAt ?? now, now - TIMER_SLACK_MS);
        dueAt = turn + 1000 / perSecond;
        if (turn > now)
            await (0, clock_js_1.sleep)(turn - now, { clock, signal });
    };
}
function obstacleTo({ uncertainSteps, bytes, isCorrected }) {
    if (uncertainSteps.length > 0) {
        return { reason: 'UNCERTAIN_STEP', detail: uncertainSteps.join(', ') };
    }
    return bytes > commands_js_1.MAX_KEPT_BYTES && !isCorrected ? { reason: 'BODY_TRUNCATED' } : undefined;
}
/** In this order, a crash at any point leaves the letter open, and a second send is a duplicate. */
async function redriveOne({ ledger, adapter }, letter, send, actor, sentBefore) {
    const { id, jobKey } = letter;
    const reopened = await ledger.run({ type: 'reopen', id, jobKey });
    const [{ body: original, correctedBody: body = original } = {}] = reopened
        ? await adapter.readContents([id])
        : [];
    if (!reopened || !body)
        return { reason: 'NO_LONGER_OPEN' };
    const { resend, deliveries } = reopened.letter;
    try {
        await send(letter, { ...resend, body });
    }
    catch (error) {
        // If the message did arrive, it finds its job dead-lettered, and its letter is still open.
        if (reopened.job)
            await ledger.run({ type: 'closeAgain', id, jobKey, was: reopened.job });
        if (error instanceof transport_js_1.TransportError && !error.retryable) {
            return { reason: 'REFUSED_BY_BROKER', detail: error.message };
        }
        const why = [error, Object(error).cause].flatMap((link) => link?.message ?? []).join(' ');
        const progress = `Dead letter ${id} could not be sent, and stays open; ${sentBefore} were sent before it.`;
        throw new Error(`${progress} ${why}`, { cause: error });
    }
    await ledger.run({ type: 'markRedriven', id, jobKey, deliveries, actor });
    return undefined;
}
