import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import { fromIni } from '@aws-sdk/credential-provider-ini';
import { weeklyDigest } from 'queue-contract';
import { createProducer } from 'queue-contract/producer';
import { sqsLambdaHandler, sqsTransport } from 'queue-contract/sqs';
import { digest } from '../producer/commands.mjs';
import { loopbackSqsClient } from '../support/moto.mjs';
import { stall } from '../support/stall.mjs';
import { until } from '../support/until.mjs';
import * as driver from './drivers/sqs.mjs';
import { COMPLETED, DEAD, deferred, gate, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { outgoing } from './setup.mjs';
import { sharedSuite } from './shared-suite.mjs';

const FIFO = { queueOptions: { FifoQueue: 'true' } };

/** Receives as Lambda's poller does, with a long visibility timeout, and spells the event its way. */
async function lambdaEvent({ client }, QueueUrl) {
  const { Messages = [] } = await client.send(
    new ReceiveMessageCommand({
      QueueUrl,
      MaxNumberOfMessages: 10,
      VisibilityTimeout: 900,
      MessageSystemAttributeNames: ['All'],
      MessageAttributeNames: ['All'],
    }),
  );
  const Records = Messages.map((message) => ({
    messageId: message.MessageId,
    receiptHandle: message.ReceiptHandle,
    body: message.Body,
    attributes: message.Attributes,
    messageAttributes: {
      traceparent: { stringValue: message.MessageAttributes?.traceparent.StringValue },
    },
  }));
  return { Records };
}

describe('SQS, as moto plays it', { skip: driver.skip }, () => {
  const setup = sharedSuite(driver, 'sqs');

  describe('transport', { concurrency: true }, () => {
    it("reads the queue's own size limit", async (t) => {
      const { transport } = await setup(t, { queueOptions: { MaximumMessageSize: '1024' } });
      const { maxBytes, maxDelayMs } = await transport.limits();
      assert.deepEqual([maxBytes, maxDelayMs], [1024, 900_000]);
    });

    it('sends once under one deduplication id on a FIFO queue, which takes no delay', async (t) => {
      const { broker, queue, transport } = await setup(t, FIFO);
      const message = outgoing('{}');
      for (const next of [message, message, outgoing('{}')]) await transport.send(next);
      assert.equal(await broker.backlog(queue), 2);
      assert.equal((await transport.limits()).maxDelayMs, 0);
    });

    it('sends a redriven message to its FIFO group again, with its attributes', async (t) => {
      const { transport, start } = await setup(t, FIFO);
      const consumer = scriptedConsumer(() => DEAD);
      await start(consumer);
      const MessageAttributes = {
        tenant: { DataType: 'String', StringValue: 'a' },
        rank: { DataType: 'Number', StringValue: '3' },
        signature: { DataType: 'Binary', BinaryValue: Uint8Array.of(0xff, 0) },
      };
      await transport.send(
        outgoing('1', { groupId: 'ours', native: { MessageGroupId: 'theirs', MessageAttributes } }),
      );
      const { delivery } = await until(() => consumer.calls[0]);
      assert.equal(delivery.native.MessageAttributes.tenant.StringValue, 'a');
      const redriveOptions = JSON.parse(JSON.stringify(delivery.redriveOptions));
      await transport.send(outgoing('2', { redriveOptions }));
      const again = await until(() => consumer.calls[1]);
      assert.equal(again.delivery.native.Attributes.MessageGroupId, 'theirs');
      assert.deepEqual(again.delivery.native.MessageAttributes, delivery.native.MessageAttributes);
    });

    it('leaves out of a redrive the attributes that SQS would refuse it for', async (t) => {
      const { transport, start } = await setup(t, { queueOptions: { MaximumMessageSize: '1024' } });
      const consumer = scriptedConsumer(() => DEAD);
      await start(consumer);
      const attributes = [
        ['AWS.SNS.SMS.SenderID', 'String', 'x'.repeat(992)],
        ['note', 'String', 'x'.repeat(1020)],
        ['tenant', 'String', 'a'],
      ];
      const message = outgoing('{}', { redriveOptions: { aws_sqs: { attributes } } });
      const { maxBytes } = await transport.limits();
      assert.ok(transport.sizeOf(message) <= maxBytes);
      await transport.send(message);
      const { delivery } = await until(() => consumer.calls[0]);
      assert.deepEqual(Object.keys(delivery.native.MessageAttributes), ['tenant']);
    });

    it('fails at once without credentials', async (t) => {
      const { queue: queueUrl } = await setup(t);
      // The SDK's own provider, kept to a file that is not there, so that it asks no other service.
      const absent = new URL('no-such-file', import.meta.url).pathname;
      const credentials = fromIni({ filepath: absent, configFilepath: absent });
      const transport = sqsTransport(loopbackSqsClient(setup.port(), credentials), { queueUrl });
      await assert.rejects(
        createProducer({ contract: weeklyDigest, transport }).publish(digest()),
        {
          code: 'BROKER_REJECTED',
          message: 'The SQS client has no AWS credentials.',
        },
      );
    });

    it('is refused for good by a queue that does not exist, as is the worker', async (t) => {
      const { broker, queue } = await setup(t);
      const absent = `${queue}-absent`;
      const refusal = { code: 'BROKER_REJECTED', message: /QueueDoesNotExist/ };
      await assert.rejects(broker.transport(absent).limits(), refusal);
      await assert.rejects(broker.transport(absent).send(outgoing('{}')), refusal);
      const starting = broker.worker(absent, { consumer: scriptedConsumer() });
      await assert.rejects(starting, { name: 'QueueDoesNotExist' });
    });
  });

  describe('worker', { concurrency: true }, () => {
    it('keeps a message invisible while one extension goes unanswered', async (t) => {
      const { broker, send, start } = await setup(t, { redeliverAfterMs: 3_000 });
      const jobEnd = gate();
      let extensions = 0;
      const holdFirstExtension = (next, { commandName }) =>
        commandName === 'ChangeMessageVisibilityCommand' && ++extensions === 1
          ? (request) => jobEnd.opened.then(() => next(request))
          : next;
      broker.client.middlewareStack.add(holdFirstExtension);
      const consumer = scriptedConsumer(() => jobEnd.opened.then(() => COMPLETED));
      await start(consumer, { concurrency: 2 });
      await send('{}');
      await until(() => consumer.calls.length > 1 || extensions > 4);
      const deliveries = consumer.calls.length;
      jobEnd.open();
      assert.equal(deliveries, 1);
    });

    it('keeps a FIFO group in order across a retry, while other groups go on', async (t) => {
      const { transport, start, assertSettled } = await setup(t, FIFO);
      const texts = ['a1', 'a2', 'b1', 'a3'];
      await transport.sendBatch(texts.map((text) => outgoing(text, { groupId: text[0] })));
      const otherGroup = gate();
      const consumer = scriptedConsumer(({ text, count }) => {
        if (text === 'b1') otherGroup.open(retry(1000));
        return text === 'a1' && count === 1 ? otherGroup.opened : COMPLETED;
      });
      await start(consumer, { concurrency: 4 });
      await until(() => consumer.calls.length === 5);
      assert.deepEqual(consumer.texts(), ['a1', 'b1', 'a1', 'a2', 'a3']);
      await assertSettled();
    });

    it('lets the backoff stand when a job fails under an extension in flight', async (t) => {
      const { broker, send, start } = await setup(t, { redeliverAfterMs: 3000 });
      const extending = gate();
      const landed = [];
      const slowExtensions = (next) => async (request) => {
        const { ReceiptHandle, VisibilityTimeout: seconds } = request.input;
        if (ReceiptHandle && seconds === 3) {
          extending.open(retry(600_000));
          await sleep(500);
        }
        const response = await next(request);
        if (ReceiptHandle) landed.push(seconds);
        return response;
      };
      broker.client.middlewareStack.add(slowExtensions, { step: 'initialize' });
      await start(scriptedConsumer(() => extending.opened));
      await send('{}');
      await until(() => landed.length >= 2);
      assert.deepEqual(landed, [3, 600]);
    });

    it('takes a backoff beyond 12 hours to the most that SQS allows', async (t) => {
      const { send, start, errors } = await setup(t);
      const consumer = scriptedConsumer(() => retry(86_400_000));
      await send('{}');
      const worker = await start(consumer);
      await until(() => consumer.calls.length === 1);
      await worker.stop();
      assert.deepEqual(errors, []);
    });

    for (const unwrapSns of [true, false]) {
      it(`${unwrapSns ? 'opens' : 'leaves'} an SNS envelope, and no other body`, async (t) => {
        const { send, start } = await setup(t);
        const envelope = JSON.stringify({
          Type: 'Notification',
          TopicArn: 'arn:aws:sns:us-east-1:123456789012:digests',
          Message: '{"a":1}',
          MessageAttributes: { traceparent: { Type: 'String', Value: 'parent' }, odd: null },
        });
        const twice = envelope.replace('{', '{"Message":"{}",');
        const others = ['{"Type":"Notification","Message":"ours"}', 'null', '{"n":"x', twice];
        await send(envelope, ...others);
        const consumer = scriptedConsumer();
        await start(consumer, { unwrapSns });
        await until(() => consumer.calls.length === 5);
        assert.deepEqual(consumer.texts(), [unwrapSns ? '{"a":1}' : envelope, ...others]);
        const { traceparent } = consumer.calls[0].delivery.traceContext;
        assert.equal(traceparent, unwrapSns ? 'parent' : undefined);
      });
    }

    for (const [maxReceiveCount, expected] of [
      [24, /maxReceiveCount of 24.*at least 25\.$/],
      [25, /^$/],
    ]) {
      it(`weighs a maxReceiveCount of ${maxReceiveCount} against 12 attempts`, async (t) => {
        const { broker, queue } = await setup(t);
        const deadLetterTargetArn = (await broker.attributes(queue)).QueueArn;
        const RedrivePolicy = JSON.stringify({ deadLetterTargetArn, maxReceiveCount });
        const { start, warnings } = await setup(t, { queueOptions: { RedrivePolicy } });
        await start(scriptedConsumer());
        assert.match((await warnings()).join(), expected);
      });
    }

    it('warns of a retention period that ends before the retries do', async (t) => {
      const { start, warnings } = await setup(t, {
        queueOptions: { MessageRetentionPeriod: '3600' },
      });
      await start(scriptedConsumer());
      assert.match((await warnings()).join(), /deletes messages after 3600000 ms/);
    });
  });

  describe('Lambda handler', { concurrency: true }, () => {
    const outcomes = { done: COMPLETED, soon: retry(1), dead: DEAD, late: deferred(600_000) };
    const failuresOf = (records) => records.map(({ messageId }) => ({ itemIdentifier: messageId }));

    it('by default deletes what is settled, and throws if anything is not', async (t) => {
      const { broker, queue, transport } = await setup(t);
      await transport.sendBatch(['done', 'soon', 'dead'].map((text) => outgoing(text)));
      const consumer = scriptedConsumer(({ text, count }) =>
        count > 1 ? COMPLETED : outcomes[text],
      );
      const handler = sqsLambdaHandler(broker.client, { queueUrl: queue, consumer });
      await assert.rejects(
        handler(await lambdaEvent(broker, queue)),
        /1 of 3 messages stay in the queue/,
      );
      assert.equal(await broker.backlog(queue), 1);
      await sleep(1100);
      assert.deepEqual(await handler(await lambdaEvent(broker, queue)), { batchItemFailures: [] });
      assert.deepEqual([consumer.texts().at(-1), await broker.backlog(queue)], ['soon', 0]);
    });

    it('reports only what is to come again, each after its own backoff', async (t) => {
      const { broker, queue, transport } = await setup(t);
      const traceContext = { traceparent: 'parent' };
      await transport.sendBatch(
        Object.keys(outcomes).map((text) => outgoing(text, { traceContext })),
      );
      const consumer = scriptedConsumer(({ text }) => sleep(10, outcomes[text]));
      const handler = sqsLambdaHandler(broker.client, {
        reportsBatchItemFailures: true,
        queueUrl: queue,
        consumer,
        concurrency: 3,
      });
      const event = await lambdaEvent(broker, queue);
      const [first, soon, , late] = event.Records;

      assert.deepEqual(await handler(event), { batchItemFailures: failuresOf([soon, late]) });
      assert.equal(consumer.mostAtOnce, 3);
      const { messageId, enqueuedAt, traceContext: received } = consumer.calls[0].delivery;
      assert.deepEqual(
        [messageId, enqueuedAt, received],
        [first.messageId, Number(first.attributes.SentTimestamp), traceContext],
      );
      await sleep(1100);
      assert.deepEqual(
        (await lambdaEvent(broker, queue)).Records.map(({ body }) => body),
        ['soon'],
      );
    });

    it('halts a FIFO batch at the first failure, and reports all that follow', async (t) => {
      const { broker, queue, transport } = await setup(t, FIFO);
      const texts = ['dead', 'soon', 'done', 'late'];
      await transport.sendBatch(texts.map((text) => outgoing(text, { groupId: 'one' })));
      const consumer = scriptedConsumer(({ text }) => outcomes[text]);
      const handler = sqsLambdaHandler(broker.client, {
        reportsBatchItemFailures: true,
        queueUrl: queue,
        consumer,
        concurrency: 4,
      });
      const event = await lambdaEvent(broker, queue);
      assert.equal(event.Records.length, 4);
      assert.deepEqual(await handler(event), {
        batchItemFailures: failuresOf(event.Records.slice(1)),
      });
      assert.deepEqual(consumer.texts(), ['dead', 'soon']);
    });

    it('halts only the FIFO group that failed', async (t) => {
      const { broker, queue, transport } = await setup(t, FIFO);
      const texts = ['a1', 'b1', 'a2', 'b2', 'c1'];
      await transport.sendBatch(texts.map((text) => outgoing(text, { groupId: text[0] })));
      const consumer = scriptedConsumer(({ text }) => (text === 'a1' ? retry(1) : COMPLETED));
      const event = await lambdaEvent(broker, queue);
      assert.deepEqual(
        await sqsLambdaHandler(broker.client, {
          reportsBatchItemFailures: true,
          queueUrl: queue,
          consumer,
        })(event),
        {
          batchItemFailures: failuresOf(event.Records.filter(({ body }) => body[0] === 'a')),
        },
      );
      assert.deepEqual(consumer.texts().sort(), ['a1', 'b1', 'b2', 'c1']);
    });

    it('gives a consumer that is not ready a moment, and then lets it defer', async (t) => {
      const { broker, queue: queueUrl } = await setup(t);
      const consumer = scriptedConsumer(undefined, { isReady: false });
      const handler = sqsLambdaHandler(broker.client, {
        reportsBatchItemFailures: true,
        queueUrl,
        consumer,
      });
      const record = { body: '{}', messageAttributes: { type: { stringValue: 'digest' } } };
      const handling = handler({ Records: [record] });
      assert.equal(consumer.calls.length, 0);
      await handling;
      const { type, native, deferIfPaused } = consumer.calls[0].delivery;
      assert.deepEqual([type, native, deferIfPaused], ['digest', record, true]);
    });

    it('keeps to its rate limit after the event loop has stalled', async (t) => {
      const { broker, queue: queueUrl } = await setup(t);
      const consumer = scriptedConsumer(async ({ count }) => {
        await sleep(1);
        if (count === 1) stall(700);
        return COMPLETED;
      });
      const limits = { concurrency: 8, rateLimit: { max: 2, perMs: 200 } };
      const handler = sqsLambdaHandler(broker.client, {
        reportsBatchItemFailures: true,
        queueUrl,
        consumer,
        ...limits,
      });
      await handler({ Records: Array.from({ length: 8 }, () => ({ body: '{}' })) });
      const starts = consumer.calls.map(({ at }) => at);
      const spans = starts.slice(2).map((at, index) => at - starts[index]);
      assert.equal(spans.length, 6);
      assert.ok(Math.min(...spans) >= 199, `Three starts within ${Math.min(...spans)} ms`);
    });

    it('still reports a failure whose backoff could not be set', async (t) => {
      const { broker, queue } = await setup(t);
      const errors = [];
      const handler = sqsLambdaHandler(broker.client, {
        reportsBatchItemFailures: true,
        queueUrl: queue,
        consumer: scriptedConsumer(() => retry(1)),
        onError: (error) => errors.push(error.name),
      });
      const Records = [{ messageId: 'one', receiptHandle: 'stale', body: '{}' }];
      assert.deepEqual(await handler({ Records }), { batchItemFailures: failuresOf(Records) });
      assert.deepEqual(errors, ['ReceiptHandleIsInvalid']);
      assert.deepEqual(await handler({ Records: [] }), { batchItemFailures: [] });
      await assert.rejects(handler({ detail: {} }), /not an SQS event/);
      const fromSns = { EventSource: 'aws:sns', Sns: { Message: '{}' } };
      await assert.rejects(handler({ Records: [fromSns] }), /not an SQS event/);
    });
  });
});
