// A consumer's spans and metrics. They are made from audit records, so they can hold no data that
// an audit record does not.
import type { Attributes, MeterProvider, Span } from '@opentelemetry/api';
import type { AuditRecord } from '../store/audit.js';
import { type Activity, CONDITIONS, ownActivity } from '../store/pulses.js';
import {
  CONSUMER_SPAN,
  DURATION_BUCKETS,
  FAILED,
  isInStartUpSpan,
  SCOPE,
  sdk,
  senderOf,
  withActiveSpan,
} from '../telemetry/sdk.js';
import type { Delivery } from '../transport/delivery.js';
import { epochMsOf } from './broker-time.js';
import type { Heart } from './heart.js';

/** One delivery, as OpenTelemetry sees it. A fault in the SDK changes no outcome. */
export interface Observation {
  /** Runs `work` with the delivery's span active. */
  within<T>(work: () => T): T;
  /** Reports an audit record. Every event except `claimed` ends the span. */
  record(record: AuditRecord, isNewDeadLetter: boolean): void;
}

/**
 * The usual buckets are extended, since a handler may run for minutes and a backlog may be a day
 * old.
 */
const BUCKETS = [...DURATION_BUCKETS, 30, 60, 300, 900, 3600, 86_400];

function createInstruments(provider: MeterProvider) {
  const meter = provider.getMeter(SCOPE);
  const count = (name: string, description: string) =>
    meter.createCounter(name, { description, unit: '{message}' });
  const seconds = (name: string, description: string) =>
    meter.createHistogram(name, {
      description,
      unit: 's',
      advice: { explicitBucketBoundaries: BUCKETS },
    });
  /** Held weakly, so that a consumer that is dropped can be collected. */
  const hearts = new Map<string, WeakRef<Heart>>();
  const each = (observe: (activity: Activity, attributes: Attributes) => void) => {
    for (const [consumer, held] of hearts) {
      const heart = held.deref();
      if (heart) observe(ownActivity(heart.pulse), { 'queue_contract.consumer': consumer });
      else hearts.delete(consumer);
    }
  };
  const description = "1 for the consumer's condition in this process, and 0 for the others";
  meter.createObservableGauge('queue_contract.condition', { description }).addCallback((gauge) =>
    each((activity, attributes) => {
      for (const condition of CONDITIONS) {
        const labels = { ...attributes, 'queue_contract.condition': condition };
        gauge.observe(Number(activity.condition === condition), labels);
      }
    }),
  );
  return {
    provider,
    hearts,
    consumed: count('messaging.client.consumed.messages', 'Deliveries, by outcome'),
    duration: seconds('messaging.process.duration', 'From a delivery to its outcome'),
    age: seconds('queue_contract.queue.age', 'From enqueueing to a delivery'),
    deadLetters: count('queue_contract.dead_letters', 'New dead letters, by reason'),
    retries: count('queue_contract.retries', 'Failed attempts that will be retried'),
    completion: seconds(
      'queue_contract.completion.duration',
      'From a claim to the recorded result',
    ),
  };
}

let lastInstruments: ReturnType<typeof createInstruments> | undefined;

export function observe(
  consumer: string,
  delivery: Delivery,
  heart?: Heart,
): Observation | undefined {
  const { metrics, trace, diag } = sdk();
  if (!metrics && !trace) return undefined;
  try {
    if (lastInstruments?.provider !== metrics)
      lastInstruments = metrics && createInstruments(metrics);
    const instruments = lastInstruments;
    if (heart && instruments?.hearts.get(consumer)?.deref() !== heart)
      instruments?.hearts.set(consumer, new WeakRef(heart));
    const common: Attributes = {
      'messaging.operation.name': 'process',
      'messaging.operation.type': 'process',
      'messaging.system': delivery.system ?? SCOPE,
      'queue_contract.consumer': consumer,
    };
    if (delivery.destination) common['messaging.destination.name'] = delivery.destination;
    const { traceContext, enqueuedAt } = delivery;
    const producer = trace && traceContext && senderOf(traceContext);
    const name = delivery.destination ? `process ${delivery.destination}` : 'process';
    const span = trace?.getTracer(SCOPE).startSpan(name, {
      kind: CONSUMER_SPAN,
      root: isInStartUpSpan(),
      attributes: common,
      links: producer ? [{ context: producer }] : [],
    });
    const ageMs = Date.now() - (epochMsOf(enqueuedAt) ?? Number.NaN);
    if (Number.isFinite(ageMs)) instruments?.age.record(Math.max(0, ageMs) / 1000, common);
    const startedAt = performance.now();
    let claimedAt = startedAt;

    const finish = (record: AuditRecord, isNewDeadLetter: boolean) => {
      const now = performance.now();
      const attributes = Object.assign(outcomeAttributes(record), common);
      if (instruments) {
        const { consumed, duration, deadLetters, retries, completion } = instruments;
        consumed.add(1, attributes);
        duration.record((now - startedAt) / 1000, attributes);
        if (record.event === 'completed') completion.record((now - claimedAt) / 1000, common);
        if (record.event === 'retry') retries.add(1, attributes);
        if (isNewDeadLetter) deadLetters.add(1, attributes);
      }
      if (span?.isRecording()) describe(span, record, attributes);
      span?.end();
    };
    return {
      within: (work) => withActiveSpan(span, work),
      record(record, isNewDeadLetter) {
        try {
          if (record.event === 'claimed') claimedAt = performance.now();
          else finish(record, isNewDeadLetter);
        } catch (error) {
          diag?.error(SCOPE, error);
        }
      },
    };
  } catch (error) {
    diag?.error(SCOPE, error);
    return undefined;
  }
}

/** The deferrals that are reported as errors. */
const FAILED_DEFERRALS: readonly unknown[] = [
  'STORE_UNAVAILABLE',
  'OFFLOAD_UNAVAILABLE',
  'LEASE_LOST',
  'RATE_LIMITED',
];

/** These attributes have few distinct values, so they are safe to use on a metric. */
function outcomeAttributes({ event, reason, error }: AuditRecord): Attributes {
  const attributes: Attributes = { 'queue_contract.outcome': event };
  if (reason) attributes['queue_contract.reason'] = reason;
  if (event === 'retry') attributes['error.type'] = error?.name ?? '_OTHER';
  if (event === 'dead-lettered' || FAILED_DEFERRALS.includes(reason))
    attributes['error.type'] = reason;
  return attributes;
}

function describe(span: Span, record: AuditRecord, attributes: Attributes): void {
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
  if ('error.type' in attributes) span.setStatus(FAILED);
}
