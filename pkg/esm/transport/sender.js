import { backoffMs } from '../backoff.js';
import { sleep, systemClock } from '../clock.js';
import { withDeadline } from '../deadline.js';
import { beyondLimits } from './limits.js';
import { TransportError, } from './transport.js';
export const DEFAULT_SEND_POLICY = {
    maxAttempts: 4,
    baseMs: 500,
    maxMs: 60_000,
    timeoutMs: 30_000,
};
/** Adds a deadline and retries to a transport's calls. No method rejects. */
export class Sender {
    #transport;
    #policy;
    #clock;
    #limits;
    constructor(transport, policy, clock = systemClock) {
        this.#transport = transport;
        this.#policy = policy;
        this.#clock = clock;
    }
    limits() {
        this.#limits ??= this.#retry([this.#transport], async ([transport]) => [
            await this.#attempt(() => transport.limits?.() ?? {}),
        ]).then(([{ value }]) => {
            if (value instanceof TransportError)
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
        if (limits instanceof TransportError)
            return limits;
        const refusal = beyondLimits(this.sizeOf(message), message.delayMs ?? 0, limits);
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
        if (results instanceof TransportError)
            return batch.map(() => results);
        return batch.map((_, index) => {
            const result = results?.[index];
            if (result instanceof Error)
                return asTransportError(result);
            return (result ??
                new TransportError('BROKER_UNAVAILABLE', 'The batch had no result for this message.'));
        });
    }
    async #retry(inputs, call) {
        const answers = [];
        let open = inputs.map((_, index) => index);
        for (let attempts = 1;; attempts++) {
            const values = await call(open.map((index) => inputs[index]));
            let waitMs = backoffMs(attempts, this.#policy, () => this.#clock.random());
            open = open.filter((index, position) => {
                const value = values[position];
                answers[index] = { value, attempts };
                if (!(value instanceof TransportError && value.retryable))
                    return false;
                if (!this.willWaitFor(value))
                    return false;
                waitMs = Math.max(waitMs, value.retryAfterMs ?? 0);
                return true;
            });
            if (open.length === 0 || attempts >= this.#policy.maxAttempts)
                return answers;
            await sleep(waitMs, { clock: this.#clock });
        }
    }
    /** Some clients wait for ever for a broker that is down, which the deadline cuts short. */
    async #attempt(call) {
        const { timeoutMs } = this.#policy;
        const missed = () => new TransportError('BROKER_UNAVAILABLE', `The broker did not answer within ${timeoutMs} ms.`);
        try {
            return await withDeadline(call(), timeoutMs, missed, this.#clock);
        }
        catch (cause) {
            return asTransportError(cause);
        }
    }
}
function asTransportError(cause) {
    if (cause instanceof TransportError)
        return cause;
    const message = "The call to the broker failed. This error's cause is the client's error.";
    return new TransportError('BROKER_UNAVAILABLE', message, { cause });
}
