import type { Attributes } from '@opentelemetry/api';
import type { Clock } from '../clock.js';
import {
  DURATION_BUCKETS,
  FAILED,
  PRODUCER_SPAN,
  SCOPE,
  sdk,
  withActiveSpan,
} from '../telemetry/sdk.js';
import type { Receipt, Transport } from '../transport/transport.js';

/** Counts one command of a call. `wasSent` is false if the command failed before any attempt. */
export type CountMessage = (
  result: Receipt & { error?: { code: string }; ok: boolean },
  wasSent: boolean,
) => void;

/** Runs a publish call in a span and measures it, by OpenTelemetry's messaging conventions. */
export function inSendSpan<Result>(
  { system = SCOPE, destination, server }: Transport,
  isBatch: boolean,
  clock: Clock,
  call: (count: CountMessage) => Promise<Result>,
): Promise<Result> {
  const { trace, metrics } = sdk();
  if (!trace && !metrics) return call(() => {});
  const attributes: Attributes = {
    'messaging.system': system,
    'messaging.operation.name': 'send',
    'messaging.operation.type': 'send',
    ...(destination && { 'messaging.destination.name': destination }),
    ...(server && { 'server.address': server.address, 'server.port': server.port }),
  };
  const labelled = (errorType: string | undefined) =>
    errorType ? { ...attributes, 'error.type': errorType } : attributes;
  const meter = metrics?.getMeter(SCOPE);
  const sent = meter?.createCounter('messaging.client.sent.messages', { unit: '{message}' });
  const duration = meter?.createHistogram('messaging.client.operation.duration', {
    unit: 's',
    advice: { explicitBucketBoundaries: DURATION_BUCKETS },
  });
  const name = destination ? `send ${destination}` : 'send';
  const span = trace?.getTracer(SCOPE).startSpan(name, { kind: PRODUCER_SPAN, attributes });
  return withActiveSpan(span, async () => {
    const startedAt = clock.monotonic();
    let messages = 0;
    let errorType: string | undefined;
    try {
      return await call(({ messageId, error }, wasSent) => {
        messages++;
        errorType = error?.code ?? errorType;
        if (wasSent) sent?.add(1, labelled(error?.code));
        if (messageId && !isBatch) span?.setAttribute('messaging.message.id', messageId);
      });
    } catch (error) {
      // The caller's iterable has thrown. Even the error's name may hold user data, so it is not
      // used.
      errorType = '_OTHER';
      throw error;
    } finally {
      duration?.record((clock.monotonic() - startedAt) / 1000, labelled(errorType));
      if (isBatch) span?.setAttribute('messaging.batch.message_count', messages);
      if (errorType) span?.setAttribute('error.type', errorType).setStatus(FAILED);
      span?.end();
    }
  });
}
