"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Sender = exports.DEFAULT_SEND_POLICY = void 0;
const backoff_js_1 = require("../backoff.js");
const clock_js_1 = require("../clock.js");
const deadline_js_1 = require("../deadline.js");
const limits_js_1 = require("./limits.js");
const transport_js_1 = require("./transport.js");
exports.DEFAULT_SEND_POLICY = {
    maxAttempts: 4,
    baseMs: 500,
    maxMs: 60_000,
    timeoutMs: 30_000,
};
/** Adds a deadline and retries to a transport's calls. No method rejects. */
class Sender {
    #transport;
    #policy;
    #clock;
    #limits;
    constructor(transport, policy, clock = clock_js_1.systemClock) {
        this.#transport = transport;
        this.#policy = policy;
        this.#clock = clock;
    }
    limits() {
        this.#limits ??= this.#retry([this.#transport], async ([transport]) => [
            await this.#attempt(() => transport.limits?.() ?? {}),
        ]).then(([{ value }]) => {
            if (value instanceof transport_js_1.TransportError)
                this.#limits = undefined;
            return value;
        });
        return this.#limits;
    }
    /** The bytes that the broker counts. */
    sizeOf(message) {
        return this.#transport.sizeOf?.(message) ?? message.body.length;
    }
    /** Sends one message, unless it is beyond the broker's limits. */
    async sendOne(message) {
        const limits = await this.limits();
        if (limits instanceof transport_js_1.TransportError)
            return limits;
        const refusal = (0, limits_js_1.beyondLimits)(this.sizeOf(message), message.delayMs ?? 0, limits);
        return refusal ?? (await this.send([message]))[0].value;
    }
    /** An answer for each message. Only those that failed are sent again. */
    send(messages) {
        return this.#retry(messages, (batch) => this.#sendOnce(batch));
    }
    /** Coming back early would ignore the broker, so a wait beyond `maxMs` is left to the caller. */
    willWaitFor({ retryAfterMs = 0 }) {
        return retryAfterMs <= this.#policy.maxMs;
    }
    async #sendOnce(batch) {
        const transport = this.#transport;
        if (batch.length === 1 || !transport.sendBatch) {
            const send = async (message) => (await transport.send(message)) ?? {};
            return Promise.all(batch.map((message) => this.#attempt(() => send(message))));
        }
        const results = await this.#attempt(() => transport.sendBatch?.(batch));
        if (results instanceof transport_js_1.TransportError)
            return batch.map(() => results);
        return batch.map((_, index) => {
            const result = results?.[index];
            if (result instanceof Error)
                return asTransportError(result);
            return (result ??
                new transport_js_1.TransportError('BROKER_UNAVAILABLE', 'The batch had no result for this message.'));
        });
    }
    async #retry(inputs, call) {
        const answers = [];
        let open = inputs.map((_, index) => index);
        for (let attempts = 1;; attempts++) {
            const values = await call(open.map((index) => inputs[index]));
            let waitMs = (0, backoff_js_1.backoffMs)(attempts, this.#policy, () => this.#clock.random());
            open = open.filter((index, position) => {
                const value = values[position];
                answers[index] = { value, attempts };
                if (!(value instanceof transport_js_1.TransportError && value.retryable))
                    return false;
                if (!this.willWaitFor(value))
                    return false;
                waitMs = Math.max(waitMs, value.retryAfterMs ?? 0);
                return true;
            });
            if (open.length === 0 || attempts >= this.#policy.maxAttempts)
                return answers;
            await (0, clock_js_1.sleep)(waitMs, { clock: this.#clock });
        }
    }
    /** Some clients wait for ever for a broker that is down, which the deadline cuts short. */
    async #attempt(call) {
        const { timeoutMs } = this.#policy;
        const missed = () => new transport_js_1.TransportError('BROKER_UNAVAILABLE', `The broker did not answer within ${timeoutMs} ms.`);
        try {
            return await (0, deadline_js_1.withDeadline)(call(), timeoutMs, missed, this.#clock);
        }
        catch (cause) {
            return asTransportError(cause);
        }
    }
}
exports.Sender = Sender;
function asTransportError(cause) {
    if (cause instanceof transport_js_1.TransportError)
        return cause;
    const message = "The call to the broker failed. This error's cause is the client's error.";
    return new transport_js_1.TransportError('BROKER_UNAVAILABLE', message, { cause });
}
