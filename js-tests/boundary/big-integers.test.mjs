// What `bigIntegers` means in JavaScript. fixtures/cases/big-integers.json has the rules themselves.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkValue, decodeForConsume, defineContract, encodeToString } from 'queue-contract';
import { checkCompatibility } from 'queue-contract/compat';
import { createConsumer } from 'queue-contract/consumer';
import { memoryStore } from 'queue-contract/testing';
import { z } from 'zod';

const ID = 1893456000123456789n;
const big = (schema, options) =>
  defineContract({ name: 'event', schema, bigIntegers: true, ...options });

test('a bigint keeps its digits in records, lists and maps, once their shapes are learned too', () => {
  const contract = big({ properties: { at: { 'x-queue-contract-type': 'date' } } });
  for (let n = 0; n < 200; n++) {
    const id = n % 3 === 0 ? n : -ID - BigInt(n);
    const map = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`${n}_${at}`, id]));
    const value = { at: new Date(n), id, list: [1, id, 3], map };
    assert.deepEqual(decodeForConsume(encodeToString(value, contract), contract), value);
    assert.deepEqual(checkValue(value, contract), value);
  }
  assert.equal(encodeToString([7n], contract), '[7]');
});

test('a number that may have been rounded is not taken for a big integer', async () => {
  const contract = big({});
  assert.throws(() => encodeToString([Number(ID)], contract), { code: 'UNSAFE_NUMBER' });
  assert.throws(() => checkValue([Number(ID)], contract), { code: 'UNSAFE_NUMBER' });
  const consumer = createConsumer({
    name: 'c',
    contract,
    store: memoryStore(),
    handler: (it) => it,
  });
  assert.equal((await consumer.processValue([Number(ID)])).reason, 'UNSAFE_NUMBER');
  assert.deepEqual((await consumer.processValue([`"${ID}`, 0.1 + 0.2])).result, [
    `"${ID}`,
    0.1 + 0.2,
  ]);
});

test('keys that round to one double are two jobs, and two subjects', async () => {
  const store = memoryStore();
  const contract = big({ required: ['id'] }, { idempotencyKey: ['id'], subject: 'id' });
  const consumer = createConsumer({ name: 'c', contract, store, handler: ({ id }) => id });
  const run = async (id) => (await consumer.process(`{"id":${id}}`)).status;
  assert.deepEqual(
    [await run(ID), await run(ID + 1n), await run(ID)],
    ['completed', 'completed', 'duplicate'],
  );
  const [job, ...others] = await store.subjectHistory(`${ID}`);
  assert.deepEqual([job.identifiers, others], [{ id: `${ID}` }, []]);
});

test("a library's types hold", () => {
  const contract = big(z.object({ ts: z.coerce.bigint(), count: z.number() }));
  assert.deepEqual(decodeForConsume(`{"ts":${ID},"count":1}`, contract), { ts: ID, count: 1 });
  assert.equal(encodeToString({ ts: ID, count: 1 }, contract), `{"count":1,"ts":${ID}}`);
  assert.throws(() => decodeForConsume(String(ID), big(z.number())), { code: 'SCHEMA_VIOLATION' });
  assert.throws(() => big(z.bigint()), /a string of digits.*z\.coerce\.bigint/);
});

test('compat does not call it safe to send them to a consumer without the option', () => {
  const [plain, exact] = [big({}, { bigIntegers: false }), big({})];
  assert.equal(checkCompatibility(exact, exact).findings.length, 0);
  const { findings } = checkCompatibility(plain, exact);
  assert.deepEqual(
    findings.map(({ code }) => code),
    ['UNPROVEN'],
  );
});
