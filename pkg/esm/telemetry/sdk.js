const SDK = Symbol.for('opentelemetry.js.api.1');
const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');
const NO_SDK = {};
export const PRODUCER_SPAN = 3;
export const CONSUMER_SPAN = 4;
export const FAILED = { code: 2 };
/** The name of our tracer and our meter. */
export const SCOPE = 'queue-contract';
/** In seconds, as the messaging conventions advise. The SDK's own are for milliseconds. */
export const DURATION_BUCKETS = [
    0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10,
];
/** It is looked up for each call, since an SDK may start later than we do. */
export function sdk() {
    return globalThis[SDK] ?? NO_SDK;
}
export function withActiveSpan(span, work) {
    const { context } = sdk();
    return context && span ? context.with(context.active().setValue(SPAN, span), work) : work();
}
/** The active trace as propagation headers, such as `traceparent`. Empty when nothing is traced. */
export function currentTraceContext() {
    const { context, propagation } = sdk();
    const headers = {};
    const set = (_, name, value) => Reflect.set(headers, name, value);
    propagation?.inject(context?.active() ?? contextOf(new Map()), headers, { set });
    return headers;
}
/** The span that sent these propagation headers. */
export function senderOf(headers) {
    const getter = { keys: Object.keys, get: Reflect.get };
    const extracted = sdk().propagation?.extract(contextOf(new Map()), headers, getter);
    return extracted?.getValue(SPAN)?.spanContext();
}
function contextOf(values) {
    const setValue = (key, value) => contextOf(new Map(values).set(key, value));
    return { getValue: (key) => values.get(key), setValue, deleteValue: setValue };
}
