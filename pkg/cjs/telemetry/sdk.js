"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.DURATION_BUCKETS = exports.SCOPE = exports.FAILED = exports.CONSUMER_SPAN = exports.PRODUCER_SPAN = void 0;
exports.sdk = sdk;
exports.withActiveSpan = withActiveSpan;
exports.currentTraceContext = currentTraceContext;
exports.senderOf = senderOf;
const SDK = Symbol.for('opentelemetry.js.api.1');
const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');
const NO_SDK = {};
exports.PRODUCER_SPAN = 3;
exports.CONSUMER_SPAN = 4;
exports.FAILED = { code: 2 };
/** The name of our tracer and our meter. */
exports.SCOPE = 'queue-contract';
/** In seconds, as the messaging conventions advise. The SDK's own are for milliseconds. */
exports.DURATION_BUCKETS = [
    0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10,
];
/** It is looked up for each call, since an SDK may start later than we do. */
function sdk() {
    return globalThis[SDK] ?? NO_SDK;
}
function withActiveSpan(span, work) {
    const { context } = sdk();
    return context && span ? context.with(context.active().setValue(SPAN, span), work) : work();
}
/** The active trace as propagation headers, such as `traceparent`. Empty when nothing is traced. */
function currentTraceContext() {
    const { context, propagation } = sdk();
    const headers = {};
    const set = (_, name, value) => Reflect.set(headers, name, value);
    propagation?.inject(context?.active() ?? contextOf(new Map()), headers, { set });
    return headers;
}
/** The span that sent these propagation headers. */
function senderOf(headers) {
    const getter = { keys: Object.keys, get: Reflect.get };
    const extracted = sdk().propagation?.extract(contextOf(new Map()), headers, getter);
    return extracted?.getValue(SPAN)?.spanContext();
}
function contextOf(values) {
    const setValue = (key, value) => contextOf(new Map(values).set(key, value));
    return { getValue: (key) => values.get(key), setValue, deleteValue: setValue };
}
