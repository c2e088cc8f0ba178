"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.createConsumer = createConsumer;
exports.createConsumerOn = createConsumerOn;
exports.stateOf = stateOf;
exports.receive = receive;
exports.routeOf = routeOf;
exports.consumerOf = consumerOf;
const body_js_1 = require("../boundary/body.js");
const clock_js_1 = require("../clock.js");
const message_js_1 = require("./message.js");
const options_js_1 = require("./options.js");
const process_delivery_js_1 = require("./process-delivery.js");
const state_js_1 = require("./state.js");
const READY_POLL_MS = 50;
const states = new WeakMap();
/** Runs `handler` once for each job, however often and in however many processes it is delivered. */
function createConsumer(options) {
    return createConsumerOn(clock_js_1.systemClock, options);
}
function createConsumerOn(clock, options) {
    const state = new state_js_1.ConsumerState((0, options_js_1.consumerSettings)(options, clock));
    const consumer = consumerOf(state, {
        isReady: () => state.isReady,
        receive: (received) => receive(state, received),
        findRoute: () => routeOf(state.settings),
    });
    states.set(consumer, state);
    return consumer;
}
/** Undefined for anything but what `createConsumer` returned. */
function stateOf(consumer) {
    return states.get(consumer);
}
function receive(state, outer, isolation) {
    const { settings } = state;
    const received = (0, message_js_1.openEnvelope)(outer, settings.envelope);
    const read = () => (0, message_js_1.readMessage)(received, settings);
    return (0, process_delivery_js_1.processDelivery)(state, read, received.delivery, isolation);
}
/** `outer` is the envelope of a router in front of it. */
function routeOf({ name, contract, key, envelope }, outer) {
    return { name, contract, key, envelope: [outer ?? [], envelope ?? []].flat() };
}
/** What a worker sees of a consumer or a router. */
function consumerOf(state, behaviour) {
    const { name, contract, retry, leaseMs, timeoutMs, clock } = state.settings;
    const { isReady } = behaviour;
    /** The fault is the caller's, not the message's: the broker keeps it until the code is fixed. */
    function wrongCall(advice) {
        state.warn('WRONG_CALL', advice);
        return { status: 'deferred', reason: 'WRONG_CALL', delayMs: retry.maxMs };
    }
    async function process(given, facts) {
        const body = (0, body_js_1.bytesOf)(given);
        if (!body) {
            return wrongCall('process() takes bytes or a string. For a parsed value, call processValue().');
        }
        const delivery = facts ?? {};
        return behaviour.receive({
            body,
            brokerType: delivery.type?.toString(),
            inner: body,
            delivery,
        });
    }
    return {
        // Private, like a store's '~records', and so not in the type.
        ...{ '~findRoute': behaviour.findRoute },
        name,
        contract,
        retry,
        leaseMs,
        timeoutMs,
        get isReady() {
            return isReady();
        },
        async ready({ signal } = {}) {
            signal?.throwIfAborted();
            if (isReady())
                return;
            do {
                await (0, clock_js_1.sleep)(READY_POLL_MS, { signal, clock });
                signal?.throwIfAborted();
            } while (!isReady() || state.breaker?.takeTurn() === false);
        },
        process,
        async processValue(value, delivery) {
            let text;
            try {
                text = JSON.stringify(value);
            }
            catch {
                return wrongCall('processValue() takes a value that was parsed from JSON.');
            }
            return process(text, delivery);
        },
    };
}
