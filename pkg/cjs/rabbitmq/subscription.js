"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Subscription = void 0;
const signals_js_1 = require("../worker/signals.js");
const delay_js_1 = require("./delay.js");
const message_js_1 = require("./message.js");
const publisher_js_1 = require("./publisher.js");
/** A worker's life on one channel. Whatever is unsettled when the channel closes is redelivered. */
class Subscription {
    #parts;
    /** Has a channel of its own, so that a refused retry does not end the subscription. */
    #publisher;
    #closed = (0, signals_js_1.controllerUnder)();
    /** Aborts when the channel closes or the worker stops. */
    #ending;
    #fault;
    #consuming;
    #cancelled;
    #interrupt = () => { };
    constructor(parts, stopping) {
        this.#parts = parts;
        this.#publisher = new publisher_js_1.Publisher(parts.connection);
        this.#ending = (0, signals_js_1.controllerUnder)(stopping);
        this.#ending.signal.addEventListener('abort', () => this.#cancel());
        parts.channel.on('error', (error) => this.#fail(error));
        parts.channel.on('close', () => {
            this.#closed.abort();
            this.#fail(new Error(`The channel that consumes "${parts.queue}" has closed.`));
        });
    }
    /** Consumes whenever the consumer is ready. It ends by throwing why it can go no further. */
    async run() {
        const { channel, queue, consumer, intake } = this.#parts;
        const { signal } = this.#ending;
        try {
            for (;;) {
                await consumer.ready({ signal });
                signal.throwIfAborted();
                const interrupted = new Promise((resolve) => {
                    this.#interrupt = resolve;
                });
                this.#consuming = channel.consume(queue, (message) => this.#receive(message));
                await this.#consuming;
                await interrupted;
            }
        }
        catch (error) {
            throw this.#fault ?? error;
        }
        finally {
            this.#ending.abort();
            if (!this.#closed.signal.aborted)
                await intake.idle();
            this.#publisher.close();
            await (0, signals_js_1.unlessAborted)(channel.close(), this.#closed.signal).catch(() => { });
        }
    }
    /** Comes before the next acknowledgement, which would make room for another delivery. */
    #cancel() {
        const consuming = this.#consuming;
        this.#consuming = undefined;
        if (consuming) {
            this.#cancelled = consuming
                .then(({ consumerTag }) => this.#parts.channel.cancel(consumerTag))
                .then(this.#interrupt, this.#interrupt);
        }
        return this.#cancelled;
    }
    #fail(fault) {
        this.#fault ??= fault;
        this.#ending.abort();
    }
    #receive(message) {
        const { queue, intake, report } = this.#parts;
        if (message)
            intake.run(() => this.#handle(message), this.#ending.signal).catch(report);
        else
            this.#fail(new Error(`RabbitMQ cancelled the consumer of "${queue}".`));
    }
    async #handle(message) {
        const { channel, queue, consumer, report } = this.#parts;
        const closed = this.#closed.signal;
        while (!this.#ending.signal.aborted) {
            const outcome = await consumer.process(message.content, (0, message_js_1.deliveryOf)(message, queue));
            if (!consumer.isReady || this.#ending.signal.aborted)
                await this.#cancel();
            if (closed.aborted)
                return;
            if (outcome.status === 'dead-lettered' && !(0, message_js_1.wasRejectedBy)(message, queue)) {
                return channel.reject(message, false);
            }
            if (!('delayMs' in outcome))
                return channel.ack(message);
            try {
                const copy = (0, delay_js_1.delayed)(queue, outcome.delayMs, message.content, (0, message_js_1.propertiesToResend)(message));
                await (0, signals_js_1.unlessAborted)(this.#publisher.publish(copy), closed);
                return channel.ack(message);
            }
            catch (error) {
                if (closed.aborted)
                    return;
                report(error);
                // A requeue would come straight back and run into the delivery limit, so wait with it here.
                await (0, signals_js_1.pause)(Math.max(outcome.delayMs, 1000), this.#ending.signal);
            }
        }
    }
}
exports.Subscription = Subscription;
