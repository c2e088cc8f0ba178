"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.observe = observe;
const sdk_js_1 = require("../telemetry/sdk.js");
/** A handler may run for minutes, and a backlog be a day old. */
const BUCKETS = [...sdk_js_1.DURATION_BUCKETS, 30, 60, 300, 900, 3600, 86_400];
function createInstruments(provider) {
    const meter = provider.getMeter(sdk_js_1.SCOPE);
    const count = (name, description) => meter.createCounter(name, { description, unit: '{message}' });
    const seconds = (name, description) => meter.createHistogram(name, {
        description,
        unit: 's',
        advice: { explicitBucketBoundaries: BUCKETS },
    });
    return {
        provider,
        consumed: count('messaging.client.consumed.messages', 'Deliveries, by outcome'),
        duration: seconds('messaging.process.duration', 'From a delivery to its outcome'),
        age: seconds('queue_contract.queue.age', 'From enqueueing to a delivery'),
        deadLetters: count('queue_contract.dead_letters', 'New dead letters, by reason'),
        retries: count('queue_contract.retries', 'Failed attempts that will be retried'),
        completion: seconds('queue_contract.completion.duration', 'From a claim to the recorded result'),
    };
}
let lastInstruments;
function observe(consumer, delivery) {
    const { metrics, trace, diag } = (0, sdk_js_1.sdk)();
    if (!metrics && !trace)
        return undefined;
    try {
        if (lastInstruments?.provider !== metrics)
            lastInstruments = metrics && createInstruments(metrics);
        const instruments = lastInstruments;
        const common = {
            'messaging.operation.name': 'process',
            'messaging.operation.type': 'process',
            'messaging.system': delivery.system ?? sdk_js_1.SCOPE,
            'queue_contract.consumer': consumer,
        };
        if (delivery.destination)
            common['messaging.destination.name'] = delivery.destination;
        const { traceContext, enqueuedAt } = delivery;
        const producer = trace && traceContext && (0, sdk_js_1.senderOf)(traceContext);
        const name = delivery.destination ? `process ${delivery.destination}` : 'process';
        const span = trace?.getTracer(sdk_js_1.SCOPE).startSpan(name, {
            kind: sdk_js_1.CONSUMER_SPAN,
            attributes: common,
            links: producer ? [{ context: producer }] : [],
        });
        const ageMs = Date.now() - Number(enqueuedAt ?? Number.NaN);
        if (Number.isFinite(ageMs))
            instruments?.age.record(Math.max(0, ageMs) / 1000, common);
        const startedAt = performance.now();
        let claimedAt = startedAt;
        const finish = (record, isNewDeadLetter) => {
            const now = performance.now();
            const attributes = Object.assign(outcomeAttributes(record), common);
            if (instruments) {
                const { consumed, duration, deadLetters, retries, completion } = instruments;
                consumed.add(1, attributes);
                duration.record((now - startedAt) / 1000, attributes);
                if (record.event === 'completed')
                    completion.record((now - claimedAt) / 1000, common);
                if (record.event === 'retry')
                    retries.add(1, attributes);
                if (isNewDeadLetter)
                    deadLetters.add(1, attributes);
            }
            if (span?.isRecording())
                describe(span, record, attributes);
            span?.end();
        };
        return {
            within: (work) => (0, sdk_js_1.withActiveSpan)(span, work),
            record(record, isNewDeadLetter) {
                try {
                    if (record.event === 'claimed')
                        claimedAt = performance.now();
                    else
                        finish(record, isNewDeadLetter);
                }
                catch (error) {
                    diag?.error(sdk_js_1.SCOPE, error);
                }
            },
        };
    }
    catch (error) {
        diag?.error(sdk_js_1.SCOPE, error);
        return undefined;
    }
}
/** The deferrals in which processing failed. In the others the job's time had not come. */
const FAILED_DEFERRALS = ['STORE_UNAVAILABLE', 'LEASE_LOST', 'RATE_LIMITED'];
/** Few enough distinct values for a metric. */
function outcomeAttributes({ event, reason, error }) {
    const attributes = { 'queue_contract.outcome': event };
    if (reason)
        attributes['queue_contract.reason'] = reason;
    if (event === 'retry')
        attributes['error.type'] = error?.name ?? '_OTHER';
    if (event === 'dead-lettered' || FAILED_DEFERRALS.includes(reason))
        attributes['error.type'] = reason;
    return attributes;
}
function describe(span, record, attributes) {
    span.setAttributes({
        ...attributes,
        'messaging.message.id': record.messageId,
        'queue_contract.bytes': record.bytes,
        'queue_contract.schema_version': record.version,
        'queue_contract.attempt': record.attempt,
        'queue_contract.dead_letter.id': record.deadLetterId,
        'queue_contract.error.code': record.error?.code,
    });
    for (const [name, value] of Object.entries(record.identifiers)) {
        span.setAttribute(`queue_contract.id.${name}`, value);
    }
    if ('error.type' in attributes)
        span.setStatus(sdk_js_1.FAILED);
}
