// What a correction may change. These rules are the same on every store.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract, InvalidMessageError } from 'queue-contract';
import { createConsumer, createRouter, TerminalError } from 'queue-contract/consumer';
import { CorrectionError } from 'queue-contract/postgres';
import { memoryStore } from 'queue-contract/testing';
import { assertHas, REVIEW } from './setup.mjs';

const schemaWith = (properties) => ({
  type: 'object',
  required: Object.keys(properties),
  properties,
});
const fields = { no: { type: 'integer' }, cents: { type: 'integer' } };
const customer = { type: 'string', pattern: '^cus_' };
const invoice = defineContract({
  name: 'invoice',
  schema: schemaWith({ shop: { type: 'string' }, customer, ...fields }),
  idempotencyKey: ['shop', '/no'],
  subject: 'customer',
});
const text = (changes) =>
  JSON.stringify({ shop: 's1', no: 7, customer: 'cus_1', cents: 100, ...changes });
const inSns = (Message) => JSON.stringify({ Type: 'Notification', MessageId: 'n1', Message });

function setUp() {
  const store = memoryStore();
  const sent = [];
  const to = { send: async (message) => void sent.push(message) };
  const handler = ({ cents }) => {
    if (cents < 0) throw new TerminalError('NEGATIVE');
    return cents;
  };
  return {
    store,
    sent,
    consumer: (options) =>
      createConsumer({ name: 'invoicer', contract: invoice, store, handler, ...options }),
    correct: (body, reader = { contract: invoice }) =>
      store.deadLetters.correct('1', { body, to, ...reader }),
    /** As a broker would, under a new id. */
    deliver(consumer) {
      const { body, type, jobKey } = sent.at(-1);
      return consumer.process(body, { type, jobKey, messageId: 'again' });
    },
  };
}

for (const [name, original, corrected, code] of [
  ['a faulty field', text({ cents: '1' }), text()],
  ['a value that the handler refused', text({ cents: -1 }), text()],
  ['a key field of the wrong type', text({ no: '7' }), text()],
  ['a missing key field', text({ no: undefined }), text()],
  ['a key field that is too large', text().replace('7', '9007199254740993'), text()],
  ['a faulty subject', text({ customer: '1' }), text()],
  ['a missing subject', text({ customer: undefined }), text()],
  ['a body that is no JSON', text().slice(0, -1), text()],
  ['a body past 16 MiB', text({ pad: 'x'.repeat(2 ** 24) }), text()],
  ['a sound key', text({ cents: '1' }), text({ no: 8 }), 'KEY_CHANGED'],
  ['the sound half of a key', text({ no: undefined }), text({ shop: 's2' }), 'KEY_CHANGED'],
  ['the key of a job that ran', text({ cents: -1 }), text({ no: 8 }), 'KEY_CHANGED'],
  ['a sound subject', text({ no: '7' }), text({ customer: 'cus_2' }), 'SUBJECT_CHANGED'],
  [
    'the subject of a job that ran',
    text({ cents: -1 }),
    text({ customer: 'cus_2' }),
    'SUBJECT_CHANGED',
  ],
  ['a field to another fault', text({ cents: '1' }), text({ cents: 1.5 }), 'SCHEMA_VIOLATION'],
]) {
  test(`a correction ${code ? 'may not' : 'may'} change ${name}`, async () => {
    for (const wrap of [String, inSns]) {
      const { store, consumer, correct, deliver, sent } = setUp();
      const envelope = wrap === inSns ? 'sns' : undefined;
      const worker = consumer({ envelope });
      assertHas(await worker.process(wrap(original)), { status: 'dead-lettered' });
      const correcting = correct(wrap(corrected), envelope && { consumer: worker });
      if (code) {
        await assert.rejects(correcting, (error) => {
          assert.ok(
            error instanceof (/CHANGED/.test(code) ? CorrectionError : InvalidMessageError),
          );
          assert.doesNotMatch(error.message, /cus_|s2/);
          return error.code === code;
        });
        assert.deepEqual([sent, (await store.deadLetters.show('1')).isCorrected], [[], undefined]);
        continue;
      }
      await correcting;
      assertHas(await deliver(worker), { status: 'completed', result: 100 });
      assertHas(await worker.process(wrap(corrected)), { status: 'duplicate' });
    }
  });
}

test('a message that came without its envelope gains one, and keeps its key', async () => {
  const { consumer, correct, deliver } = setUp();
  const worker = consumer({ envelope: 'sns' });
  const reader = { contract: invoice, envelope: 'sns' };
  await worker.process(text());
  await assert.rejects(correct(text(), reader), { code: 'INVALID_ENVELOPE' });
  await assert.rejects(correct(inSns(text({ no: 8 })), reader), { code: 'KEY_CHANGED' });
  await correct(inSns(text()), reader);
  assertHas(await deliver(worker), { status: 'completed' });
});

test('a correction may move to a version that renames the key and the subject', async () => {
  const { consumer, correct, deliver } = setUp();
  const contract = defineContract({
    name: 'invoice',
    versions: {
      1: schemaWith({ customer, ...fields }),
      2: schemaWith({ buyer: customer, id: fields.no, cents: fields.cents }),
    },
    idempotencyKey: { 1: ['no'], 2: ['id'] },
    subject: { 1: 'customer', 2: 'buyer' },
  });
  const worker = consumer({ contract });
  const second = (id) => JSON.stringify({ schema_version: 2, id, buyer: 'cus_1', cents: 5 });
  await worker.process(JSON.stringify({ schema_version: 1, no: 7, customer: 'cus_1', cents: -1 }));
  await assert.rejects(correct(second(8), { contract }), { code: 'KEY_CHANGED' });
  await correct(second(7), { contract });
  assertHas(await deliver(worker), { status: 'completed', result: 5 });
});

test('a job that ran gains no subject, and no key from another contract', async () => {
  const { consumer, correct } = setUp();
  const contract = invoice.with({ subject: 'owner' });
  await consumer({ contract }).process(text({ cents: -1 }));
  await assert.rejects(correct(text({ owner: 'o1' }), { contract }), { code: 'SUBJECT_CHANGED' });
  const other = invoice.with({ idempotencyKey: ['no'] });
  await assert.rejects(correct(text(), { contract: other }), { code: 'KEY_CHANGED' });
});

test("a key that names an erased job is refused, whoever the body's subject is", async () => {
  const { store, consumer, correct } = setUp();
  await consumer().process(text({ no: undefined, customer: 'cus_2' }));
  await consumer().process(text());
  await store.erase('cus_1');
  await assert.rejects(correct(text({ customer: 'cus_2' })), { code: 'ERASED' });
});

test("a key from the consumer's function is kept, also where it reads the delivery", async () => {
  const key = (message, delivery) => [delivery.messageId, message.no];
  for (const original of [text({ cents: -1 }), text({ cents: '1' }), text({ no: undefined })]) {
    const { store, consumer, correct, deliver } = setUp();
    const worker = consumer({ key });
    await worker.process(original, { messageId: 'm1' });
    if (original.includes('"no"')) {
      await assert.rejects(correct(text({ no: 8 }), { consumer: worker }), { code: 'KEY_CHANGED' });
    }
    await correct(text(), { consumer: worker });
    await deliver(worker);
    assertHas(await store.history({ consumer: 'invoicer', key: ['m1', 7] }), {
      state: 'completed',
    });
  }
});

test('a router gives the route, for its own letters too', async () => {
  const { store, consumer, correct, deliver } = setUp();
  const routes = { send: consumer(), void: consumer({ name: 'voider' }) };
  const router = createRouter({
    name: 'billing',
    store,
    routes,
    typeField: 'kind',
    envelope: 'sns',
  });
  const message = (changes) => inSns(text({ kind: 'send', ...changes }));
  const reader = { consumer: router };
  assertHas(await router.process(message({ kind: 'sned' })), { reason: 'UNKNOWN_TYPE' });
  await assert.rejects(correct(message()), { code: 'WRONG_CONSUMER' });
  await assert.rejects(correct(message({ kind: 'x' }), reader), {
    code: 'UNKNOWN_TYPE',
    message: /send, void/,
  });
  await assert.rejects(correct(text(), reader), { code: 'INVALID_ENVELOPE' });
  await assert.rejects(correct(message({ cents: '1' }), reader), { code: 'SCHEMA_VIOLATION' });
  await assert.rejects(correct(message({ no: 8 }), reader), { code: 'KEY_CHANGED' });
  await correct(message(), reader);
  assertHas(await deliver(router), { status: 'completed' });

  const { deadLetterId } = await router.process(message({ no: 9, cents: -1 }));
  const rerouted = { ...reader, body: message({ no: 9, kind: 'void' }), dryRun: true };
  await assert.rejects(store.deadLetters.correct(deadLetterId, rerouted), {
    code: 'WRONG_CONSUMER',
  });
});

test('a wrong call, or an uncertain step, changes nothing', async () => {
  const { store, consumer, correct } = setUp();
  const handler = (_, ctx) => ctx.once('charge', assert.fail, REVIEW);
  await consumer({ handler }).process(text());
  await assert.rejects(correct(text()), { code: 'UNCERTAIN_STEP' });
  await store.deadLetters.resolve('1', { as: 'not-sent' });
  for (const [reader, message] of [
    [{}, /either a consumer/],
    [{ consumer: {} }, /either a consumer/],
    [{ consumer: consumer(), envelope: 'sns' }, /either a consumer/],
    [{ contract: invoice, to: undefined }, /to must be a transport/],
    [{ contract: invoice, body: {} }, /body must be/],
    [{ contract: invoice, dry: true }, /no option 'dry'/],
  ]) {
    await assert.rejects(correct(text(), reader), { name: 'TypeError', message });
  }
  assertHas(await store.deadLetters.show('1'), { state: 'open', isCorrected: undefined });
});
