import assert from 'node:assert/strict';
import { test } from 'node:test';
import { metrics, SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-node';
import { weeklyDigest } from 'queue-contract';
import { createProducer, httpTransport } from 'queue-contract/producer';
import { digests } from './commands.mjs';
import { serve } from './local-server.mjs';

test('a call is one producer span, whose context travels with its messages', async (t) => {
  const parents = [];
  const url = await serve(t, (request, response) => {
    parents.push(request.headers.traceparent);
    response.end();
  });
  // The SDK starts after the producer is made, as it does when modules load in that order.
  const producer = createProducer({ contract: weeklyDigest, transport: httpTransport({ url }) });
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  const reader = new MetricReader();
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));

  await producer.publishAll([...digests(2), {}]);

  const [span, ...others] = exporter.getFinishedSpans();
  const { traceId, spanId } = span.spanContext();
  assert.deepEqual(parents, Array(2).fill(`00-${traceId}-${spanId}-01`));
  assert.deepEqual(
    [span.name, span.kind, others],
    [`send ${new URL(url).host}`, SpanKind.PRODUCER, []],
  );
  assert.equal(span.attributes['messaging.batch.message_count'], 3);
  assert.equal(span.status.code, SpanStatusCode.ERROR);

  const [sent] = (await reader.collect()).resourceMetrics.scopeMetrics[0].metrics;
  assert.equal(sent.descriptor.name, 'messaging.client.sent.messages');
  assert.deepEqual(
    sent.dataPoints.map(({ attributes, value }) => [attributes['error.type'], value]),
    [
      ['SCHEMA_VIOLATION', 1],
      [undefined, 2],
    ],
  );
});
