import { bytesOf } from '../boundary/body.js';
import { sleep, systemClock } from '../clock.js';
import { openEnvelope, readMessage } from './message.js';
import { consumerSettings } from './options.js';
import { processDelivery } from './process-delivery.js';
import { ConsumerState } from './state.js';
const READY_POLL_MS = 50;
const states = new WeakMap();
/** Runs `handler` once for each job, however often and in however many processes it is delivered. */
export function createConsumer(options) {
    return createConsumerOn(systemClock, options);
}
export function createConsumerOn(clock, options) {
    const state = new ConsumerState(consumerSettings(options, clock));
    const consumer = consumerOf(state, {
        isReady: () => state.isReady,
        receive: (received) => receive(state, received),
        findRoute: () => routeOf(state.settings),
    });
    states.set(consumer, state);
    return consumer;
}
/** Undefined for anything but what `createConsumer` returned. */
export function stateOf(consumer) {
    return states.get(consumer);
}
export function receive(state, outer, isolation) {
    const { settings } = state;
    const received = openEnvelope(outer, settings.envelope);
    const read = () => readMessage(received, settings);
    return processDelivery(state, read, received.delivery, isolation);
}
/** `outer` is the envelope of a router in front of it. */
export function routeOf({ name, contract, key, envelope }, outer) {
    return { name, contract, key, envelope: [outer ?? [], envelope ?? []].flat() };
}
/** What a worker sees of a consumer or a router. */
export function consumerOf(state, behaviour) {
    const { name, contract, retry, leaseMs, timeoutMs, clock } = state.settings;
    const { isReady } = behaviour;
    /** The fault is the caller's, not the message's: the broker keeps it until the code is fixed. */
    function wrongCall(advice) {
        state.warn('WRONG_CALL', advice);
        return { status: 'deferred', reason: 'WRONG_CALL', delayMs: retry.maxMs };
    }
    async function process(given, facts) {
        const body = bytesOf(given);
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
                await sleep(READY_POLL_MS, { signal, clock });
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
