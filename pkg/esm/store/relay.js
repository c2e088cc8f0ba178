// Moves an outbox's messages to their broker. Every relay starts from the oldest message, and sends
// a group's next one only when the last is confirmed. So first copies arrive in order whatever
// happens to a relay, and taking turns only spares the broker duplicates.
import { backoffMs } from '../backoff.js';
import { sleep } from '../clock.js';
import { optionalFunction, optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import { Batcher } from '../transport/batcher.js';
import { beyondLimits } from '../transport/limits.js';
import { DEFAULT_SEND_POLICY, Sender } from '../transport/sender.js';
import { TransportError, } from '../transport/transport.js';
import { reporter } from '../transport/worker.js';
import { letterHash, sha256 } from './keys.js';
import { fromStored } from './results.js';
const BATCH_COUNT = 200;
const PAUSES = { baseMs: 200, maxMs: 10_000 };
/** Any other refusal would meet the next message too. */
const OWN_FAULTS = ['TOO_LARGE_FOR_BROKER', 'DELAY_TOO_LONG'];
export async function startRelay(route, options = {}) {
    optionalObject(options, "relay's options", '{ pollMs: 500 }');
    const { pollMs = 50, leaseMs = 10_000, onError, ...rest } = options;
    refuseUnknown(rest, 'relay');
    optionalFunction(onError, 'onError');
    wholeNumber(pollMs, 'pollMs', 1);
    const relay = new Relay(route, wholeNumber(leaseMs, 'leaseMs', 1), reporter(onError));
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
        this.#sender = new Sender(transport, { ...DEFAULT_SEND_POLICY, maxAttempts: 1 }, clock);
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
                    await sleep(pollMs, { signal, clock });
            }
            catch (error) {
                this.#report(error);
                const askedMs = (error instanceof TransportError && error.retryAfterMs) || 0;
                // Another relay may reach the broker. A rate limit would be the same for it.
                if (error instanceof TransportError && !askedMs)
                    await this.endTurn().catch(this.#report);
                const pauseMs = Math.max(askedMs, backoffMs(++failures, PAUSES, clock.random));
                await sleep(pauseMs, { signal, clock });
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
                ...fromStored(envelope),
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
        if (limits instanceof TransportError)
            throw limits;
        const batcher = new Batcher(this.#sender, this.#route.clock);
        const refused = [];
        for (const waiting of round) {
            const { id, message } = waiting;
            const onAnswer = ({ value }) => {
                if (value instanceof TransportError)
                    refused.push([waiting, value]);
                else
                    sent.push(id);
            };
            const size = this.#sender.sizeOf(message);
            const refusal = beyondLimits(size, message.delayMs ?? 0, limits);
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
            hash: letterHash(sha256(body), type, deduplicationId),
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
