"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.inSendSpan = inSendSpan;
const sdk_js_1 = require("../telemetry/sdk.js");
/** Runs a publish call in a span and measures it, by OpenTelemetry's messaging conventions. */
function inSendSpan({ system = sdk_js_1.SCOPE, destination, server }, isBatch, clock, call) {
    const { trace, metrics } = (0, sdk_js_1.sdk)();
    if (!trace && !metrics)
        return call(() => { });
    const attributes = {
        'messaging.system': system,
        'messaging.operation.name': 'send',
        'messaging.operation.type': 'send',
        ...(destination && { 'messaging.destination.name': destination }),
        ...(server && { 'server.address': server.address, 'server.port': server.port }),
    };
    const labelled = (errorType) => errorType ? { ...attributes, 'error.type': errorType } : attributes;
    const meter = metrics?.getMeter(sdk_js_1.SCOPE);
    const sent = meter?.createCounter('messaging.client.sent.messages', { unit: '{message}' });
    const duration = meter?.createHistogram('messaging.client.operation.duration', {
        unit: 's',
        advice: { explicitBucketBoundaries: sdk_js_1.DURATION_BUCKETS },
    });
    const name = destination ? `send ${destination}` : 'send';
    const span = trace?.getTracer(sdk_js_1.SCOPE).startSpan(name, { kind: sdk_js_1.PRODUCER_SPAN, attributes });
    return (0, sdk_js_1.withActiveSpan)(span, async () => {
        const startedAt = clock.monotonic();
        let messages = 0;
        let errorType;
        try {
            return await call(({ messageId, error }, wasSent) => {
                messages++;
                errorType = error?.code ?? errorType;
                if (wasSent)
                    sent?.add(1, labelled(error?.code));
                if (messageId && !isBatch)
                    span?.setAttribute('messaging.message.id', messageId);
            });
        }
        catch (error) {
            // The caller's own iterable has thrown, and even its error's name is the caller's text.
            errorType = '_OTHER';
            throw error;
        }
        finally {
            duration?.record((clock.monotonic() - startedAt) / 1000, labelled(errorType));
            if (isBatch)
                span?.setAttribute('messaging.batch.message_count', messages);
            if (errorType)
                span?.setAttribute('error.type', errorType).setStatus(sdk_js_1.FAILED);
            span?.end();
        }
    });
}
