"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.observe = observe;
const api_cjs_1 = require("../telemetry/api.cjs");
/** A handler may run for minutes, and a backlog be a day old. */
const BUCKETS = [...api_cjs_1.DURATION_BUCKETS, 30, 60, 300, 900, 3600, 86_400];
function createInstruments(provider) {
    const meter = provider.getMeter(api_cjs_1.SCOPE);
    const count = (name, description) => meter.createCounter(name, { description, unit: '{message}' });
    const seconds = (name, description) => meter.createHistogram(name, {
        description,
        unit: 's',
        advice: { explicitBucketBoundaries: BUCKETS },
    });
    return {
        provider,
        isRecording: meter !== api_cjs_1.openTelemetry?.createNoopMeter(),
        consumed: count('messaging.client.consumed.messages', 'Deliveries, by outcome'),
        duration: seconds('messaging.process.duration', 'From a delivery to its outcome'),
        age: seconds('queue_contract.queue.age', 'From enqueueing to a delivery'),
        deadLetters: count('queue_contract.dead_letters', 'New dead letters, by reason'),
        retries: count('queue_contract.retries', 'Failed attempts that will be retried'),
        completion: seconds('queue_contract.completion.duration', 'From a claim to the recorded result'),
    };
}
let instruments;
function observe(consumer, delivery) {
    if (!api_cjs_1.openTelemetry)
        return undefined;
    const { context, metrics, propagation, trace, isSpanContextValid, ROOT_CONTEXT, SpanKind } = api_cjs_1.openTelemetry;
    try {
        // Unlike a tracer, a meter does not follow an SDK that is registered later.
        const provider = metrics.getMeterProvider();
        if (instruments?.provider !== provider)
            instruments = createInstruments(provider);
        const { consumed, duration, age, deadLetters, retries, completion } = instruments;
        const common = {
            'messaging.operation.name': 'process',
            'messaging.operation.type': 'process',
            'messaging.system': delivery.system ?? api_cjs_1.SCOPE,
            'queue_contract.consumer': consumer,
        };
        if (delivery.destination)
            common['messaging.destination.name'] = delivery.destination;
        const { traceContext, enqueuedAt } = delivery;
        const producer = traceContext && trace.getSpanContext(propagation.extract(ROOT_CONTEXT, traceContext));
        const name = delivery.destination ? `process ${delivery.destination}` : 'process';
        const span = trace.getTracer(api_cjs_1.SCOPE).startSpan(name, {
            kind: SpanKind.CONSUMER,
            attributes: common,
            links: producer ? [{ context: producer }] : [],
        });
        // Many a service has the API through some dependency, and no SDK.
        if (!instruments.isRecording && !isSpanContextValid(span.spanContext()))
            return undefined;
        const ageMs = Date.now() - Number(enqueuedAt ?? Number.NaN);
        if (Number.isFinite(ageMs))
            age.record(Math.max(0, ageMs) / 1000, common);
        const startedAt = performance.now();
        let claimedAt = startedAt;
        const finish = (record, isNewDeadLetter) => {
            const now = performance.now();
            const attributes = Object.assign(outcomeAttributes(record), common);
            consumed.add(1, attributes);
            duration.record((now - startedAt) / 1000, attributes);
            if (record.event === 'completed')
                completion.record((now - claimedAt) / 1000, common);
            if (record.event === 'retry')
                retries.add(1, attributes);
            if (isNewDeadLetter)
                deadLetters.add(1, attributes);
            if (span.isRecording())
                describe(span, record, attributes);
            span.end();
        };
        return {
            within: (work) => context.with(trace.setSpan(context.active(), span), work),
            record(record, isNewDeadLetter) {
                try {
                    if (record.event === 'claimed')
                        claimedAt = performance.now();
                    else
                        finish(record, isNewDeadLetter);
                }
                catch (error) {
                    api_cjs_1.openTelemetry?.diag.error(api_cjs_1.SCOPE, error);
                }
            },
        };
    }
    catch (error) {
        api_cjs_1.openTelemetry.diag.error(api_cjs_1.SCOPE, error);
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
    if (api_cjs_1.openTelemetry && 'error.type' in attributes) {
        span.setStatus({ code: api_cjs_1.openTelemetry.SpanStatusCode.ERROR });
    }
}
