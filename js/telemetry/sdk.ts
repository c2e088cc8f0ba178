// Finds the OpenTelemetry SDK that the service has registered, if any. Every copy of
// `@opentelemetry/api` 1.x shares the SDK through one global. Reading that global avoids an
// optional import, about which webpack warns.
import type {
  Context,
  ContextManager,
  DiagLogger,
  MeterProvider,
  Span,
  SpanContext,
  SpanKind,
  SpanStatusCode,
  TextMapPropagator,
  TracerProvider,
} from '@opentelemetry/api';

interface Sdk {
  readonly trace?: TracerProvider;
  readonly metrics?: MeterProvider;
  readonly context?: ContextManager;
  readonly propagation?: TextMapPropagator;
  readonly diag?: DiagLogger;
}

const SDK = Symbol.for('opentelemetry.js.api.1');
const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');
const NO_SDK: Sdk = {};

export const PRODUCER_SPAN: SpanKind.PRODUCER = 3;
export const CONSUMER_SPAN: SpanKind.CONSUMER = 4;
export const FAILED: { code: SpanStatusCode.ERROR } = { code: 2 };

/** The name of our tracer and our meter. */
export const SCOPE = 'queue-contract';

/** In seconds, as the messaging conventions advise. The SDK's default buckets suit milliseconds. */
export const DURATION_BUCKETS = [
  0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10,
];

/** The SDK is looked up on each call, since it may be registered after this package has loaded. */
export function sdk(): Sdk {
  return (globalThis as { [SDK]?: Sdk })[SDK] ?? NO_SDK;
}

export function withActiveSpan<T>(span: Span | undefined, work: () => T): T {
  const { context } = sdk();
  return context && span ? context.with(context.active().setValue(SPAN, span), work) : work();
}

const startUpSpans = new WeakSet<object>();

const activeSpan = () => sdk().context?.active().getValue(SPAN) as Span | undefined;

/** A worker's callbacks inherit the span in which it was started, for as long as it runs. */
export function noteWorkerStart(): void {
  const span = activeSpan();
  if (span) startUpSpans.add(span);
}

export const isInStartUpSpan = () => startUpSpans.has(activeSpan() as object);

/** The active trace as propagation headers, such as `traceparent`. Empty when nothing is traced. */
export function currentTraceContext(): Record<string, string> {
  const { context, propagation } = sdk();
  const headers: Record<string, string> = {};
  const set = (_: unknown, name: string, value: string) => Reflect.set(headers, name, value);
  propagation?.inject(context?.active() ?? contextOf(new Map()), headers, { set });
  return headers;
}

/** The span that sent these propagation headers. */
export function senderOf(headers: Readonly<Record<string, unknown>>): SpanContext | undefined {
  const getter = { keys: Object.keys, get: Reflect.get };
  const extracted = sdk().propagation?.extract(contextOf(new Map()), headers, getter);
  return (extracted?.getValue(SPAN) as Span | undefined)?.spanContext();
}

function contextOf(values: ReadonlyMap<symbol, unknown>): Context {
  const setValue = (key: symbol, value?: unknown) => contextOf(new Map(values).set(key, value));
  return { getValue: (key) => values.get(key), setValue, deleteValue: setValue };
}
