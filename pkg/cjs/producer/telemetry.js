"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.inSendSpan = inSendSpan;
exports.currentTraceContext = currentTraceContext;
const api_cjs_1 = require("../telemetry/api.cjs");
/** Runs a publish call in a span and measures it, by OpenTelemetry's messaging conventions. */
function inSendSpan({ system = api_cjs_1.SCOPE, destination, server }, isBatch, clock, call) {
    if (!api_cjs_1.openTelemetry)
        return call(() => { });
    const { trace, metrics, SpanKind, SpanStatusCode } = api_cjs_1.openTelemetry;
    const attributes = {
        'messaging.system': system,
        'messaging.operation.name': 'send',
        'messaging.operation.type': 'send',
        ...(destination && { 'messaging.destination.name': destination }),
        ...(server && { 'server.address': server.address, 'server.port': server.port }),
    };
    const labelled = (errorType) => errorType ? { ...attributes, 'error.type': errorType } : attributes;
    // Looked up on each call, because a meter that was made before the SDK started stays silent.
    const meter = metrics.getMeter(api_cjs_1.SCOPE);
    const sent = meter.createCounter('messaging.client.sent.messages', { unit: '{message}' });
    const duration = meter.createHistogram('messaging.client.operation.duration', {
        unit: 's',
        advice: { explicitBucketBoundaries: api_cjs_1.DURATION_BUCKETS },
    });
    const name = destination ? `send ${destination}` : 'send';
    const options = { kind: SpanKind.PRODUCER, attributes };
    return trace.getTracer(api_cjs_1.SCOPE).startActiveSpan(name, options, async (span) => {
        const startedAt = clock.monotonic();
        let messages = 0;
        let errorType;
        try {
            return await call(({ messageId, error }, wasSent) => {
                messages++;
                errorType = error?.code ?? errorType;
                if (wasSent)
                    sent.add(1, labelled(error?.code));
                if (messageId && !isBatch)
                    span.setAttribute('messaging.message.id', messageId);
            });
        }
        catch (error) {
            // The caller's own iterable has thrown, and even its error's name is the caller's text.
            errorType = '_OTHER';
            throw error;
        }
        finally {
            duration.record((clock.monotonic() - startedAt) / 1000, labelled(errorType));
            if (isBatch)
                span.setAttribute('messaging.batch.message_count', messages);
            if (errorType)
                span.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
            span.end();
        }
    });
}
/** The active trace as propagation headers, such as `traceparent`. Empty when nothing is traced. */
function currentTraceContext() {
    const headers = {};
    api_cjs_1.openTelemetry?.propagation.inject(api_cjs_1.openTelemetry.context.active(), headers);
    return headers;
}
