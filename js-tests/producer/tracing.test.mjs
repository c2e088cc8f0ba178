import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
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
import { observe } from '../../pkg/esm/internals.js';
import { digest, digests } from './commands.mjs';
import { serve } from './local-server.mjs';

const exporter = new InMemorySpanExporter();

test('a call is one producer span, whose context travels with its messages', async (t) => {
  const parents = [];
  const url = await serve(t, async (request, response) => {
    parents.push(request.headers.traceparent);
    response
      .writeHead((await text(request)).includes('refused') ? 400 : 200)
      .end('{"message_id":"m1"}');
  });
  // The SDK starts after the producer is made, as it does when modules load in that order.
  const producer = createProducer({ contract: weeklyDigest, transport: httpTransport({ url }) });
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  const reader = new MetricReader();
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));

  await producer.publishAllSettled([...digests(2), {}]);

  const [span, ...others] = exporter.getFinishedSpans();
  const { traceId, spanId } = span.spanContext();
  assert.deepEqual(parents, Array(2).fill(`00-${traceId}-${spanId}-01`));
  assert.deepEqual(
    [span.name, span.kind, others],
    [`send ${new URL(url).host}`, SpanKind.PRODUCER, []],
  );
  assert.equal(span.attributes['messaging.batch.message_count'], 3);
  assert.equal(span.status.code, SpanStatusCode.ERROR);

  assert.deepEqual(
    [span.attributes['server.address'], span.attributes['server.port']],
    ['127.0.0.1', Number(new URL(url).port)],
  );

  await producer.publish(digest());
  await assert.rejects(producer.publish(digest('refused')), { code: 'BROKER_REJECTED' });
  const { attributes } = exporter.getFinishedSpans()[1];
  assert.deepEqual(
    [attributes['messaging.message.id'], attributes['messaging.batch.message_count']],
    ['m1', undefined],
  );

  const [sent, duration] = (await reader.collect()).resourceMetrics.scopeMetrics[0].metrics;
  const summary = ({ descriptor, dataPoints }) => [
    descriptor.name,
    descriptor.unit,
    ...dataPoints.map(({ attributes, value }) => [attributes['error.type'], value.count ?? value]),
  ];
  // The invalid command was never sent, and so is not counted as sent.
  assert.deepEqual(summary(sent), [
    'messaging.client.sent.messages',
    '{message}',
    [undefined, 3],
    ['BROKER_REJECTED', 1],
  ]);
  assert.deepEqual(summary(duration), [
    'messaging.client.operation.duration',
    's',
    ['SCHEMA_VIOLATION', 1],
    [undefined, 1],
    ['BROKER_REJECTED', 1],
  ]);
});

test("a delivery's span and metrics have error.type exactly when processing failed", async () => {
  const reader = new MetricReader();
  metrics.disable();
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  exporter.reset();
  const records = [
    [{ event: 'completed' }, undefined],
    [{ event: 'deferred', reason: 'NOT_DUE' }, undefined],
    [{ event: 'deferred', reason: 'STORE_UNAVAILABLE' }, 'STORE_UNAVAILABLE'],
    [{ event: 'deferred', reason: 'RATE_LIMITED' }, 'RATE_LIMITED'],
    [{ event: 'retry' }, '_OTHER'],
  ];
  for (const [record] of records)
    observe('mailer', {}).record({ ...record, bytes: 2, identifiers: {} });
  const expected = records.map(([, errorType]) => errorType);
  const errorTypes = (items) => items.map(({ attributes }) => attributes['error.type']);

  const spans = exporter.getFinishedSpans();
  assert.deepEqual(errorTypes(spans), expected);
  // The conventions name a span by its destination alone, and want the body's size only on request.
  assert.deepEqual(
    [spans[0].name, spans[0].attributes['messaging.message.body.size']],
    ['process', undefined],
  );
  const { dataPoints } = (await reader.collect()).resourceMetrics.scopeMetrics[0].metrics.find(
    ({ descriptor }) => descriptor.name === 'messaging.process.duration',
  );
  assert.deepEqual(errorTypes(dataPoints), expected);
});
