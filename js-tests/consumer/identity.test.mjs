// Which job a message is, and whose.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract } from 'queue-contract';
import { TerminalError } from 'queue-contract/consumer';
import { z } from 'zod';
import { assertHas, digest, gate, inMemory, REVIEW, throwing } from '../store/setup.mjs';

const keyedBy = (id, options) =>
  defineContract({ name: 'job', schema: z.object({ id }), idempotencyKey: ['id'], ...options });
const body = (id) => JSON.stringify({ id });

inMemory((open) => {
  test("a message's time counts against an erasure, in whatever form it is given", async () => {
    const forms = [
      (ms) => ({ enqueuedAt: Math.floor(ms / 1000) }),
      (ms) => ({ enqueuedAt: ms * 1000 }),
      (ms) => ({ enqueuedAt: ms * 1e6 }),
      (ms) => ({ enqueuedAt: new Date(ms).toISOString() }),
      (ms) => ({ publishedAt: String(ms) }),
      ...[Number.NaN, 0, ''].map((publishedAt) => (ms) => ({
        publishedAt,
        enqueuedAt: new Date(ms),
      })),
    ];
    for (const form of forms) {
      const { consumer, store, now } = await open();
      await store.erase('c1');
      const before = await consumer().process(digest('before'), form(now() - 2_000));
      const after = await consumer().process(digest('after'), form(now() + 1));
      assert.deepEqual(
        [before.status, after.status],
        ['duplicate', 'completed'],
        JSON.stringify(form(now())),
      );
    }
  });

  test('a time in an unknown unit is not taken for one before an erasure', async () => {
    const { consumer, store } = await open();
    await store.erase('c1');
    assertHas(await consumer().process(digest(), { enqueuedAt: 6.4e17 }), { status: 'completed' });
  });

  test('a key that is null or empty is refused, and 0 or false is a key', async () => {
    const worker = (await open()).consumer(undefined, { contract: keyedBy(z.json()) });
    for (const id of [null, null, '']) {
      assertHas(await worker.process(body(id)), { status: 'dead-lettered', reason: 'INVALID_KEY' });
    }
    for (const id of [0, false]) assertHas(await worker.process(body(id)), { status: 'completed' });
  });

  test('a date is one key however it is spelled, down to its last digit', async () => {
    const worker = (await open()).consumer(undefined, { contract: keyedBy(z.date()) });
    const statuses = [];
    for (const time of ['10:00:05Z', '10:00:05.000Z', '11:00:05+01:00', '10:00:05.0001Z']) {
      statuses.push((await worker.process(body(`2030-01-31T${time}`))).status);
    }
    assert.deepEqual(statuses, ['completed', 'duplicate', 'duplicate', 'completed']);
  });

  test("a job that was recorded under a date's spelling keeps its job and step keys", async () => {
    const { consumer, makeDue } = await open();
    const [contract, message] = [keyedBy(z.date()), body('2030-01-31T10:00:05Z')];
    const stepKeys = [];
    const handler = async (_, ctx) => {
      await ctx.once('charge', (key) => stepKeys.push(key), REVIEW);
      if (ctx.attempt === 1) throw new Error('The mail server is down.');
    };
    const bySpelling = consumer(handler, { contract, key: ({ id }) => [id] });
    assertHas(await bySpelling.process(message), { status: 'retry' });
    await makeDue();
    const worker = consumer(handler, { contract });
    assertHas(await worker.process(message), { status: 'completed' });
    assertHas(await worker.process(message), { status: 'duplicate' });
    assert.equal(stepKeys.length, 1);
  });

  for (const [how, key] of [
    ['its spelling', ({ id }) => [id]],
    ['its instant', undefined],
  ]) {
    for (const ending of ['dead-lettered', 'waiting', 'running']) {
      test(`a job under a date, by ${how}, can be corrected while it is ${ending}`, async (t) => {
        const { consumer, store, makeDue } = await open();
        const contractOf = (n) =>
          defineContract({
            name: 'job',
            schema: z.object({ id: z.date(), n }),
            idempotencyKey: ['id'],
          });
        const withN = (n) => JSON.stringify({ id: '2030-01-31T10:00:05Z', n });
        const [charge, held] = [t.mock.fn(), gate()];
        const handler = (_, ctx) => ctx.once('charge', charge, REVIEW);
        const end = {
          'dead-lettered': throwing(new TerminalError('GONE')),
          waiting: throwing(new Error()),
          running: held.pass,
        }[ending];
        const first = consumer((job, ctx) => handler(job, ctx).then(end), {
          contract: contractOf(z.int()),
          key,
        });
        const begun = first.process(withN(-1));
        let { deadLetterId } = (await Promise.race([begun, held.reached])) ?? {};
        await makeDue();
        const worker = consumer(handler, { contract: contractOf(z.int().min(0)) });
        deadLetterId ??= (await worker.process(withN(-1))).deadLetterId;
        await store.deadLetters.correct(deadLetterId, {
          body: withN(1),
          consumer: worker,
          to: { send: async () => ({}) },
        });
        assertHas(await worker.process(withN(1)), { status: 'completed' });
        assert.equal(charge.mock.callCount(), 1);
        held.open();
        await begun;
      });
    }
  }

  test('a key function gets big integers exactly', async () => {
    const { consumer } = await open();
    const contract = defineContract({ name: 'job', schema: {}, bigIntegers: true });
    for (const [name, key] of Object.entries({
      text: ({ id }) => [String(id)],
      bigint: ({ id }) => [id],
    })) {
      const worker = consumer(undefined, { name, contract, key });
      const statuses = [];
      for (const last of [2, 3, 3])
        statuses.push((await worker.process(`{"id":900719925474099${last}}`)).status);
      assert.deepEqual(statuses, ['completed', 'completed', 'duplicate']);
    }
  });

  test('other content is a conflict still, once the contract has gained versions', async () => {
    const { consumer } = await open();
    const schema = z.object({ id: z.string(), cents: z.int(), trace: z.int(), at: z.date() });
    const message = (more) =>
      JSON.stringify({ id: 'a', cents: 1, trace: 1, at: new Date(0), ...more });
    async function statusOf(copy, options) {
      const name = JSON.stringify([copy, options]);
      const common = { name: 'job', idempotencyKey: ['id'], ...options };
      await consumer(undefined, { name, contract: defineContract({ ...common, schema }) }).process(
        message(),
      );
      const contract = defineContract({ ...common, versions: { 1: schema }, defaultVersion: 1 });
      return (await consumer(undefined, { name, contract }).process(message(copy))).status;
    }
    assert.equal(await statusOf({ cents: 999 }), 'dead-lettered');
    assert.equal(await statusOf({}), 'duplicate');
    assert.equal(await statusOf({ at: '1970-01-01T00:00:00Z', cents: 999 }), 'dead-lettered');
    assert.equal(await statusOf({ schema_version: 1 }), 'duplicate');
    assert.equal(await statusOf({ trace: 2 }, { conflictIgnores: ['trace'] }), 'duplicate');
  });

  test("a job that was recorded under a type's former name is a duplicate", async () => {
    const { consumer } = await open();
    const before = consumer(undefined, { contract: keyedBy(z.int(), { name: 'invoice' }) });
    await before.process(body(1), { type: 'invoice' });
    const contract = keyedBy(z.int(), { name: 'bill', formerNames: ['invoice'] });
    const refund = await consumer(undefined, { contract }).process(body(1), { type: 'refund' });
    assertHas(refund, { reason: 'KEY_CONFLICT' });
    assertHas(await consumer(undefined, { contract }).process(body(1), { type: 'bill' }), {
      status: 'duplicate',
    });
  });

  for (const subject of ['Ada@Example.com', 'ada@example.com']) {
    test(`a subject under toLowerCase is erased as ${subject}`, async () => {
      const { consumer, store } = await open();
      const contract = keyedBy(z.string().toLowerCase(), { subject: 'id' });
      await consumer(undefined, { contract }).process(body('Ada@Example.com'));
      assertHas(await store.erase(subject), { jobs: 1 });
    });
  }
});
