import type { ContextManager, DiagLogger, MeterProvider, Span, SpanContext, SpanKind, SpanStatusCode, TextMapPropagator, TracerProvider } from '@opentelemetry/api';
interface Sdk {
    readonly trace?: TracerProvider;
    readonly metrics?: MeterProvider;
    readonly context?: ContextManager;
    readonly propagation?: TextMapPropagator;
    readonly diag?: DiagLogger;
}
export declare const PRODUCER_SPAN: SpanKind.PRODUCER;
export declare const CONSUMER_SPAN: SpanKind.CONSUMER;
export declare const FAILED: {
    code: SpanStatusCode.ERROR;
};
/** The name of our tracer and our meter. */
export declare const SCOPE = "queue-contract";
/** In seconds, as the messaging conventions advise. The SDK's own are for milliseconds. */
export declare const DURATION_BUCKETS: number[];
/** It is looked up for each call, since an SDK may start later than we do. */
export declare function sdk(): Sdk;
export declare function withActiveSpan<T>(span: Span | undefined, work: () => T): T;
/** The active trace as propagation headers, such as `traceparent`. Empty when nothing is traced. */
export declare function currentTraceContext(): Record<string, string>;
/** The span that sent these propagation headers. */
export declare function senderOf(headers: Readonly<Record<string, unknown>>): SpanContext | undefined;
export {};
