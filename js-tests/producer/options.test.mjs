import assert from 'node:assert/strict';
import { test } from 'node:test';
import { userReminder, weeklyDigest } from 'queue-contract';
import { createProducer, guardWebhook, httpTransport } from 'queue-contract/producer';
import { sqsLambdaHandler } from 'queue-contract/sqs';
import { memoryTransport } from 'queue-contract/testing';
import { scriptedConsumer } from '../brokers/scripted-consumer.mjs';
import { warningsOf } from '../support/warnings.mjs';
import { digest } from './commands.mjs';
import { serve } from './local-server.mjs';

const contract = weeklyDigest;
const url = 'http://127.0.0.1/jobs';
const fn = () => 'value';
const producer = (options) =>
  createProducer({ contract, transport: memoryTransport(), ...options });
const lambda = (options) =>
  sqsLambdaHandler({ send() {} }, { queueUrl: url, consumer: scriptedConsumer(), ...options });
const guard = (options) =>
  guardWebhook(
    new Request(url, {
      method: 'POST',
      body: '{}',
      headers: { 'content-type': 'application/json' },
    }),
    { contract: userReminder, verify: false, ...options },
  );

for (const [call, message] of [
  [() => httpTransport({ url, headers: fn }), /headers must be of type object, not function/],
  [() => httpTransport({ url, headers: { token: fn } }), /headers.token must be a value/],
  [() => httpTransport({ url, preset: 'infrai', apiKey: 'k', queue: fn }), /queue must be of type/],
  [() => memoryTransport({ maxBytes: fn }), /limits.maxBytes must be a value/],
  [() => memoryTransport().drained({ timeout: 5 }), /drained has no option 'timeout'/],
  [() => memoryTransport().drained(5), /drained's options must be of type object/],
  [() => lambda({ unwrapSns: fn }), /unwrapSns must be of type boolean/],
  [() => guard({ mediaTypes: [fn] }), /Each of mediaTypes must be of type string/],
  [() => producer().publish(digest(), { native: { priority: fn } }), /native.priority must be/],
  [() => httpTransport({ url, apiKey: fn }), /apiKey must be a string/],
  [() => producer({ type: fn }), /type must be a string/],
  [() => producer().publish(digest(), { native: fn }), /native must be an object/],
  [() => producer().publish(digest(), { priority: 1 }), /publish has no option 'priority'/],
  [() => memoryTransport().inject('{}', { type: fn }), /type must be a string/],
  [() => lambda({ brokerTimeoutMs: fn }), /brokerTimeoutMs must be a whole number/],
]) {
  test(`refuses, since ${message.source}`, async () => {
    await assert.rejects(async () => call(), { name: 'TypeError', message });
  });
}

test('an HTTP endpoint says once what it cannot carry', async (t) => {
  const transport = httpTransport({ url: await serve(t, (_, response) => response.end()) });
  const { publishAll } = producer({ transport, type: 'digest', groupId: fn });
  const warnings = await warningsOf(() => publishAll([digest(1), digest(2)], { native: {} }));
  assert.deepEqual(
    warnings.map((text) => /no use for (\w+)/.exec(text)[1]),
    ['groupId', 'type', 'native'],
  );
});

test('in memory, a message keeps its type and native options, in its copies too', async () => {
  const transport = memoryTransport();
  const native = { priority: 1 };
  const { messageId } = await producer({ transport, type: 'digest' }).publish(digest(), { native });
  transport.duplicate(messageId);
  transport.inject('{}', { type: 'other' });
  const consumer = scriptedConsumer();
  for (const { id } of transport.messages) await transport.deliver(id, consumer);
  assert.deepEqual(
    consumer.calls.map(({ delivery }) => [delivery.type, delivery.native.native]),
    [
      ['digest', native],
      ['digest', native],
      ['other', undefined],
    ],
  );
});
