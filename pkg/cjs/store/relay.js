"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.startRelay = startRelay;
// Moves an outbox's messages to their broker. Every relay starts from the oldest message, and sends
// a group's next one only when the last is confirmed. So first copies arrive in order whatever
// happens to a relay, and taking turns only spares the broker duplicates.
const backoff_js_1 = require("../backoff.js");
const clock_js_1 = require("../clock.js");
const options_js_1 = require("../options.js");
const batcher_js_1 = require("../transport/batcher.js");
const limits_js_1 = require("../transport/limits.js");
const sender_js_1 = require("../transport/sender.js");
const transport_js_1 = require("../transport/transport.js");
const worker_js_1 = require("../transport/worker.js");
const keys_js_1 = require("./keys.js");
const results_js_1 = require("./results.js");
const BATCH_COUNT = 200;
const PAUSES = { baseMs: 200, maxMs: 10_000 };
/** Any other refusal would meet the next message too. */
const OWN_FAULTS = ['TOO_LARGE_FOR_BROKER', 'DELAY_TOO_LONG'];
async function startRelay(route, options = {}) {
    (0, options_js_1.optionalObject)(options, "relay's options", '{ pollMs: 500 }');
    const { pollMs = 50, leaseMs = 10_000, onError, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'relay');
    (0, options_js_1.optionalFunction)(onError, 'onError');
    (0, options_js_1.wholeNumber)(pollMs, 'pollMs', 1);
    const relay = new Relay(route, (0, options_js_1.wholeNumber)(leaseMs, 'leaseMs', 1), (0, worker_js_1.reporter)(onError));
    // Without its tables or its rights, a relay fails at the start and not in the background.
    await relay.endTurn();
    const running = relay.run(pollMs);
    return {
        stop() {
            relay.stopping.abort();
            return running;
        },
    };
}
class Relay {
    #route;
    #turn;
    #sender;
    #report;
    constructor(route, leaseMs, report) {
        this.stopping = new AbortController();
        const { name, transport, clock } = route;
        this.#route = route;
        this.#turn = { name, token: clock.uuid(), leaseMs };
        this.#sender = new sender_js_1.Sender(transport, { ...sender_js_1.DEFAULT_SEND_POLICY, maxAttempts: 1 }, clock);
        this.#report = report;
    }
    async run(pollMs) {
        const { signal } = this.stopping;
        const { clock } = this.#route;
        for (let failures = 0; !signal.aborted;) {
            try {
                const wasIdle = !(await this.#relayBatch());
                failures = 0;
                if (wasIdle)
                    await (0, clock_js_1.sleep)(pollMs, { signal, clock });
            }
            catch (error) {
                this.#report(error);
                const askedMs = (error instanceof transport_js_1.TransportError && error.retryAfterMs) || 0;
                // Another relay may reach the broker. A rate limit would be the same for it.
                if (error instanceof transport_js_1.TransportError && !askedMs)
                    await this.endTurn().catch(this.#report);
                const pauseMs = Math.max(askedMs, (0, backoff_js_1.backoffMs)(++failures, PAUSES, clock.random));
                await (0, clock_js_1.sleep)(pauseMs, { signal, clock });
            }
        }
        await this.endTurn().catch(this.#report);
    }
    endTurn() {
        return this.#route.records.endTurn(this.#turn);
    }
    /** False if there was nothing to send, or it is another relay's turn. */
    async #relayBatch() {
        const { records, clock, batchBytes } = this.#route;
        const renewAt = clock.monotonic() + this.#turn.leaseMs / 2;
        const entries = await records.take(this.#turn, { count: BATCH_COUNT, bytes: batchBytes });
        const waiting = entries.map(({ id, body, delayMs, envelope }) => ({
            id,
            message: {
                ...(0, results_js_1.fromStored)(envelope),
                body,
                delayMs: delayMs || undefined,
            },
        }));
        const sent = [];
        try {
            for (const round of inRounds(waiting)) {
                await this.#sendRound(round, sent);
                if (this.stopping.signal.aborted || clock.monotonic() > renewAt)
                    break;
            }
        }
        finally {
            if (sent.length > 0)
                await records.remove(sent);
        }
        return entries.length > 0;
    }
    /** Adds what the broker confirms to `sent`, and throws if a message has to wait. */
    async #sendRound(round, sent) {
        const limits = await this.#sender.limits();
        if (limits instanceof transport_js_1.TransportError)
            throw limits;
        const batcher = new batcher_js_1.Batcher(this.#sender, this.#route.clock);
        const refused = [];
        for (const waiting of round) {
            const { id, message } = waiting;
            const onAnswer = ({ value }) => {
                if (value instanceof transport_js_1.TransportError)
                    refused.push([waiting, value]);
                else
                    sent.push(id);
            };
            const size = this.#sender.sizeOf(message);
            const refusal = (0, limits_js_1.beyondLimits)(size, message.delayMs ?? 0, limits);
            if (refusal)
                onAnswer({ value: refusal });
            else
                await batcher.add({ message, size, onAnswer }, limits);
        }
        await batcher.flush();
        let obstacle;
        for (const [waiting, error] of refused) {
            if (OWN_FAULTS.includes(error.code))
                await this.#deadLetter(waiting, error);
            else
                obstacle ??= error;
        }
        if (obstacle)
            throw obstacle;
    }
    async #deadLetter({ id, message }, error) {
        const { body, type, jobKey, redriveOptions, deduplicationId } = message;
        await this.#route.records.deadLetter(id, {
            reason: error.code,
            hint: error.message,
            hash: (0, keys_js_1.letterHash)((0, keys_js_1.sha256)(body), type, deduplicationId),
            resend: { type, jobKey, redriveOptions },
        });
        this.#report(error);
    }
}
/** Round n holds the n-th message of each group, so a round's messages may be sent together. */
function inRounds(all) {
    const rounds = [];
    const counts = new Map();
    for (const waiting of all) {
        const { groupId } = waiting.message;
        const place = (groupId && counts.get(groupId)) || 0;
        if (groupId)
            counts.set(groupId, place + 1);
        rounds[place] ??= [];
        rounds[place].push(waiting);
    }
    return rounds;
}
