"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.rabbitmqWorker = rabbitmqWorker;
const deadline_js_1 = require("../../../deadline.js");
const options_js_1 = require("../../../options.js");
const concurrency_gate_js_1 = require("../../../transport/concurrency-gate.js");
const worker_js_1 = require("../../../transport/worker.js");
const connection_js_1 = require("./connection.js");
const delay_js_1 = require("./delay.js");
const publisher_js_1 = require("./publisher.js");
const subscription_js_1 = require("./subscription.js");
/** A subscription that ends sooner, as one that is refused does, lengthens the wait for the next. */
const STEADY_MS = 10_000;
const LOW_DELIVERY_LIMIT = 6;
/** Early, so that many tries are left if the worker dies again before the copy is confirmed. */
function maxRedeliveriesUnder(deliveryLimit) {
    return deliveryLimit < 0 ? Infinity : deliveryLimit < LOW_DELIVERY_LIMIT ? 1 : 3;
}
/** Feeds a RabbitMQ queue to a consumer. Rejects if there is no such queue. */
async function rabbitmqWorker(connection, options) {
    const { queue, deliveryLimit = 20, consumerTimeoutMs = 1_800_000, retryConnection, ...shared } = options;
    const settings = (0, worker_js_1.workerSettings)(shared);
    if (typeof queue !== 'string' || !queue)
        throw new TypeError('rabbitmqWorker needs a `queue`.');
    (0, connection_js_1.requireConnection)(connection);
    if (retryConnection !== undefined)
        (0, connection_js_1.requireConnection)(retryConnection, 'retryConnection');
    (0, options_js_1.optionalType)(deliveryLimit, 'number', 'deliveryLimit');
    (0, options_js_1.optionalType)(consumerTimeoutMs, 'number', 'consumerTimeoutMs');
    const maxRedeliveries = maxRedeliveriesUnder(deliveryLimit);
    const retries = retryConnection
        ? (0, connection_js_1.sharing)(retryConnection)
        : ((0, connection_js_1.siblingsOf)(connection, settings) ?? (0, connection_js_1.sharing)(connection));
    const watchdog = (0, connection_js_1.amqpWatchdog)(connection, settings, settings.report);
    const { clock } = settings;
    const gate = new concurrency_gate_js_1.ConcurrencyGate(settings);
    const stopping = (0, worker_js_1.controllerUnder)();
    const { signal } = stopping;
    async function openChannel() {
        await restoreDelays();
        const channel = await connection.createChannel();
        // Until it is subscribed, a fault of the channel's also rejects the call that caused it.
        channel.on('error', () => { });
        await channel.checkQueue(queue);
        await channel.prefetch(Math.min(settings.concurrency, 65_535));
        if (signal.aborted)
            await channel.close();
        return channel;
    }
    /** It fails, and closes its channel, where nothing was ever delayed. */
    async function restoreDelays() {
        const channel = await connection.createChannel();
        channel.on('error', () => { });
        await (0, delay_js_1.rebind)(channel, queue).then(() => channel.close(), () => { });
    }
    async function run(first) {
        for (let failures = 0; !signal.aborted; first = undefined) {
            const startedAt = clock.monotonic();
            try {
                const channel = first ?? (await (0, deadline_js_1.unlessAborted)(openChannel(), signal));
                const publisher = new publisher_js_1.Publisher(retries, settings);
                const parts = { ...settings, queue, channel, publisher, gate, maxRedeliveries };
                await new subscription_js_1.Subscription(parts, signal).run();
            }
            catch (error) {
                if (!signal.aborted)
                    settings.report(error);
            }
            if (clock.monotonic() - startedAt > STEADY_MS)
                failures = 0;
            await (0, worker_js_1.backOff)(++failures, signal, clock);
        }
        await gate.idle();
    }
    const channel = await watchdog.during(openChannel());
    warnOfLimits(connection, { queue, deliveryLimit, consumerTimeoutMs }, settings);
    const running = watchdog.during(run(channel));
    return {
        stop() {
            stopping.abort();
            return running;
        },
    };
}
function warnOfLimits(connection, { queue, deliveryLimit, consumerTimeoutMs }, { consumer, concurrency, rateLimit }) {
    if (!('waitForConnect' in connection)) {
        (0, worker_js_1.warnOfSetting)(`The worker for "${queue}" cannot outlive its connection. Connect with { recovery: true }, ` +
            'which amqplib has from 1.1.');
    }
    if (deliveryLimit >= 0 && deliveryLimit < LOW_DELIVERY_LIMIT) {
        (0, worker_js_1.warnOfSetting)(`With a delivery limit of ${deliveryLimit}, a few crashes in a row can make "${queue}" drop ` +
            'a job. Raise it to 20 or more, and pass it as `deliveryLimit`.');
    }
    const waitMs = rateLimit ? Math.ceil(concurrency / rateLimit.max) * rateLimit.perMs : 0;
    const heldMs = waitMs + consumer.timeoutMs;
    if (heldMs >= consumerTimeoutMs) {
        (0, worker_js_1.warnOfSetting)(`A message of "${queue}" may be held for ${heldMs} ms, and RabbitMQ takes it back after ` +
            `${consumerTimeoutMs} ms. Raise consumer_timeout, and pass it as \`consumerTimeoutMs\`.`);
    }
}
