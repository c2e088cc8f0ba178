import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { metrics, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-node';
import { weeklyDigest } from 'queue-contract';
import { RateLimitedError, TerminalError } from 'queue-contract/consumer';
import { memoryTransport, memoryWorker } from 'queue-contract/testing';
import { assertHas, digest, hearWarnings, inMemory, REVIEW, throwing } from '../store/setup.mjs';
import { until } from '../support/until.mjs';

const exporter = new InMemorySpanExporter();
const tracing = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
tracing.register();

/** Starts afresh, and returns a function that reads each metric's data points by its name. */
function startMeasuring() {
  exporter.reset();
  metrics.disable();
  const reader = new MetricReader();
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  return async () => {
    const [scope] = (await reader.collect()).resourceMetrics.scopeMetrics;
    return Object.fromEntries(scope.metrics.map((m) => [m.descriptor.name, m.dataPoints]));
  };
}

inMemory((open) => {
  test('onAudit hears what is stored', async () => {
    const { consumer, audit, history, makeDue } = await open();
    const failure = Object.assign(new RangeError('x'), { code: 'E_RANGE' });
    const worker = consumer((_, ctx) => ctx.attempt === 1 && Promise.reject(failure));
    for (const messageId of ['m1', 'm2', 'm3']) {
      await worker.process(digest(), { messageId });
      await makeDue();
    }
    const stored = (await history()).events.map(({ at, ...event }) => event);
    const heard = audit.map(({ at, consumer, jobKey, identifiers, ...event }) => event);
    assert.deepEqual(heard, stored);
    const events = heard.map(({ event }) => event);
    assert.deepEqual(events, ['claimed', 'retry', 'claimed', 'completed', 'duplicate']);
    assertHas(audit[1], {
      consumer: 'mailer',
      identifiers: { customer_id: 'c1', job_id: 'j1' },
      version: 1,
      bytes: digest().length,
      messageId: 'm1',
      attempt: 1,
      error: { name: 'RangeError', code: 'E_RANGE' },
    });
  });

  test('the span in which a worker started is not the parent of its jobs', async () => {
    startMeasuring();
    const { consumer } = await open();
    const transport = memoryTransport();
    await transport.send({ body: Buffer.from(digest()), deduplicationId: 'a' });
    const worker = await trace
      .getTracer('test')
      .startActiveSpan('start', () => memoryWorker(transport, { consumer: consumer() }));
    const span = await until(() => exporter.getFinishedSpans()[0]).finally(worker.stop);
    assert.equal(span.parentSpanContext, undefined);
  });

  test('a hook that throws, rejects, hangs or scribbles changes no outcome', async (t) => {
    const warnings = hearWarnings(t);
    const { consumer, store } = await open();
    const hooks = [
      throwing(new Error()),
      () => Promise.reject(new Error()),
      () => new Promise(() => {}),
      (record) => Object.assign(record.identifiers, { job_id: 'scribble' }),
    ];
    for (const [i, onAudit] of hooks.entries()) {
      assertHas(await consumer(undefined, { onAudit }).process(digest(`j${i}`)), {
        result: 'done',
      });
      const failing = consumer(throwing(new TerminalError('GONE')), { onAudit });
      const { deadLetterId } = await failing.process(digest(`k${i}`));
      assert.equal((await store.deadLetters.show(deadLetterId)).identifiers.job_id, `k${i}`);
    }
    assert.deepEqual(
      warnings().map(({ code }) => code),
      Array(4).fill('AUDIT_HOOK_FAILED'),
    );
  });

  test("a message is one span, linked to its producer's and active in the handler", async () => {
    const { consumer } = await open();
    startMeasuring();
    const [traceId, spanId] = ['a'.repeat(32), 'b'.repeat(16)];
    const { result } = await consumer(() => trace.getActiveSpan().spanContext().spanId).process(
      digest(),
      {
        messageId: 'm1',
        system: 'rabbitmq',
        destination: 'digests',
        traceContext: { traceparent: `00-${traceId}-${spanId}-01` },
      },
    );
    await consumer().process('{');
    const [done, refused, ...others] = exporter.getFinishedSpans();
    assertHas(done, { name: 'process digests', kind: SpanKind.CONSUMER });
    assert.deepEqual([done.spanContext().spanId, others], [result, []]);
    assertHas(done.links[0].context, { traceId, spanId });
    assertHas(done.attributes, {
      'messaging.system': 'rabbitmq',
      'messaging.message.id': 'm1',
      'queue_contract.outcome': 'completed',
      'queue_contract.id.job_id': 'j1',
      'queue_contract.attempt': 1,
    });
    assert.equal(refused.status.code, SpanStatusCode.ERROR);
    assert.equal(refused.attributes['error.type'], 'MALFORMED_JSON');
  });

  test('metrics count queue age, new dead letters, retries and completions', async () => {
    const { consumer } = await open();
    const read = startMeasuring();
    await consumer().process(digest(), { enqueuedAt: new Date(Date.now() - 3_600_000) });
    await consumer().process(digest());
    await consumer(throwing(new Error())).process(digest('j2'));
    for (const body of ['{', '{', '[', '']) await consumer().process(body);
    const points = await read();
    const by = (attribute, name) =>
      points[name].map(({ attributes, value }) => `${attributes[attribute]} ${value}`);
    const reasons = by('queue_contract.reason', 'queue_contract.dead_letters');
    assert.deepEqual(reasons, ['MALFORMED_JSON 2', 'EMPTY_MESSAGE 1']);
    assert.deepEqual(by('error.type', 'queue_contract.retries'), ['Error 1']);
    const consumed = by('queue_contract.outcome', 'messaging.client.consumed.messages');
    assert.deepEqual(consumed.slice(0, 3), ['completed 1', 'duplicate 1', 'retry 1']);
    const [{ value: age }] = points['queue_contract.queue.age'];
    assert.ok(age.count === 1 && age.sum >= 3600 && age.sum < 7200);
    const [{ value: completion }] = points['queue_contract.completion.duration'];
    assert.ok(completion.count === 1 && completion.sum > 0);
  });

  test("a gauge gives the consumer's condition, as the store's health does", async () => {
    const { consumer, store } = await open();
    const read = startMeasuring();
    const worker = consumer(throwing(new Error()));
    const seen = [];
    for (let n = 0; worker.isReady; n++) {
      await worker.process(digest(`j${n}`));
      await worker['~beat'](0);
      const points = (await read())['queue_contract.condition'].filter(({ value }) => value === 1);
      const conditions = points.map(({ attributes }) => attributes['queue_contract.condition']);
      assert.deepEqual(conditions, [(await store.health())[0].activity.condition]);
      seen.push(...conditions);
    }
    assert.deepEqual([...new Set(seen)], ['working', 'failing', 'paused']);
  });

  test('spans need no meter, and metrics no tracer', async (t) => {
    const { consumer } = await open();
    startMeasuring();
    metrics.disable();
    await consumer().process(digest('j1'));
    assert.equal(exporter.getFinishedSpans().length, 1);

    const read = startMeasuring();
    trace.disable();
    t.after(() => trace.setGlobalTracerProvider(tracing));
    await consumer().process(digest('j2'));
    assert.equal(exporter.getFinishedSpans().length, 0);
    assert.equal((await read())['messaging.client.consumed.messages'][0].value, 1);
  });

  test('a marker in payloads and error messages reaches no log, span or metric', async (t) => {
    const MARKER = 'zq7marker';
    const warnings = hearWarnings(t);
    const { consumer, audit, store, tablesHolding } = await open();
    const read = startMeasuring();
    const contract = weeklyDigest.with({
      versions: {
        1: { ...weeklyDigest.versions[1], additionalProperties: { type: 'string', maxLength: 99 } },
      },
    });
    const onAudit = (record) => audit.push(record) && Promise.reject(new Error(MARKER));
    const options = { contract, onAudit, retry: { maxAttempts: 2, baseMs: 0 } };
    const secret = { digest_ref: MARKER, [MARKER]: MARKER };
    const error = new Error(MARKER, { cause: new Error(MARKER) });
    const handlers = [
      () => MARKER,
      () => ({ [MARKER]: Symbol() }),
      throwing(error),
      throwing(MARKER),
      throwing({ name: MARKER, message: MARKER }),
      throwing(Object.assign(new Error(), { code: `no user ${MARKER}` })),
      throwing(new TerminalError('GONE', { message: MARKER })),
      throwing(new TerminalError(`no user ${MARKER}`)),
      throwing(new RateLimitedError({ retryAfter: MARKER, message: MARKER })),
      (_, ctx) => ctx.once('send', throwing(error), REVIEW),
      (_, ctx) => ctx.transaction((tx) => tx.query(`select '${MARKER}'::integer`)),
    ];
    const refused = [
      `{${MARKER}`,
      `{"${MARKER}":1,"${MARKER}":2}`,
      digest('j0', { digest_ref: `other ${MARKER}` }),
      digest('bad', { [MARKER]: { [MARKER]: MARKER } }),
      digest('bad', { schema_version: MARKER }),
      digest('bad', { [MARKER]: MARKER.repeat(40_000) }),
    ];
    for (const [i, handler] of handlers.entries()) {
      const worker = consumer(handler, options);
      for (const body of Array(2).fill(digest(`j${i}`, secret))) await worker.process(body);
    }
    for (const body of refused) await consumer(undefined, options).process(body);

    const spans = exporter.getFinishedSpans();
    assert.equal(spans.length, handlers.length * 2 + refused.length);
    assert.ok(audit.some(({ paths }) => paths?.[0] === '/*'));
    const signals = {
      audit,
      warnings: warnings(),
      spans: spans.map(({ name, attributes, events, status }) => [
        name,
        attributes,
        events,
        status,
      ]),
      metrics: await read(),
      letters: await store.deadLetters.list(),
      summary: await store.deadLetters.summary(),
      histories: await store.subjectHistory('c1'),
      status: await store.status(),
    };
    for (const [name, signal] of Object.entries(signals)) {
      const text = inspect(signal, { depth: null, maxArrayLength: null, maxStringLength: null });
      assert.ok(text.length > 100 && !text.includes(MARKER), name);
    }
    assert.deepEqual(await tablesHolding(MARKER), ['jobs', 'dead_letters']);
  });
});
