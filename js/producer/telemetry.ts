import { openTelemetry } from '../telemetry/api.cjs';
import type { Transport } from '../transport/transport.js';

/** Counts one message of a call, with the code of its error if it failed. */
type CountMessage = (errorCode: string | undefined) => void;

/** Runs a publish call in a span and measures it, by OpenTelemetry's messaging conventions. */
export function inSendSpan<Result>(
  { system = 'queue-contract', destination }: Transport,
  call: (count: CountMessage) => Promise<Result>,
): Promise<Result> {
  if (!openTelemetry) return call(() => {});
  const { trace, metrics, SpanKind, SpanStatusCode } = openTelemetry;
  const attributes = {
    'messaging.system': system,
    'messaging.operation.name': 'send',
    'messaging.operation.type': 'send',
    ...(destination && { 'messaging.destination.name': destination }),
  };
  // Looked up on each call, because a meter that was made before the SDK started stays silent.
  const sent = metrics
    .getMeter('queue-contract')
    .createCounter('messaging.client.sent.messages', { unit: '{message}' });
  const name = destination ? `send ${destination}` : 'send';
  const options = { kind: SpanKind.PRODUCER, attributes };
  return trace.getTracer('queue-contract').startActiveSpan(name, options, async (span) => {
    let messages = 0;
    try {
      return await call((errorCode) => {
        messages++;
        sent.add(1, errorCode ? { ...attributes, 'error.type': errorCode } : attributes);
        if (errorCode) {
          span.setAttribute('error.type', errorCode).setStatus({ code: SpanStatusCode.ERROR });
        }
      });
    } finally {
      if (messages > 1) span.setAttribute('messaging.batch.message_count', messages);
      span.end();
    }
  });
}

/** The active trace as propagation headers, such as `traceparent`. Empty when nothing is traced. */
export function currentTraceContext(): Record<string, string> {
  const headers: Record<string, string> = {};
  openTelemetry?.propagation.inject(openTelemetry.context.active(), headers);
  return headers;
}
