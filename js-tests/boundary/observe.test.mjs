import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineCatalog, defineContract, observeContract } from 'queue-contract';
import { z } from 'zod';

process.removeAllListeners('warning');

const contract = defineContract({
  name: 'order',
  schema: z.object({ at: z.date(), lines: z.array(z.object({ cents: z.int() })) }),
  unknownFields: 'reject-on-publish-deep',
});
const order = (...cents) => ({ at: new Date(0), lines: cents.map((each) => ({ cents: each })) });

test('bodies and values are counted by what is wrong with them, and no value is kept', () => {
  const calls = [];
  const { observe, report } = observeContract(contract, { onFinding: (it) => calls.push(it) });
  const bad = order('secret', 'secret');
  for (const message of [
    order(1),
    JSON.stringify(order(1)),
    '{"secret":',
    bad,
    Buffer.from(JSON.stringify(bad)),
  ]) {
    assert.equal(observe(message), undefined);
  }
  const wrongType = {
    contract: 'order',
    code: 'SCHEMA_VIOLATION',
    path: '/lines/*/cents',
    keyword: 'type',
    count: 2,
  };
  const malformed = {
    contract: 'order',
    code: 'MALFORMED_JSON',
    path: '/*',
    keyword: 'syntax',
    count: 1,
  };
  assert.deepEqual(report(), {
    seen: 5,
    refused: 3,
    findings: [wrongType, malformed],
    keys: { repeated: 0, conflicting: 0 },
  });
  assert.deepEqual(calls, [malformed, { ...wrongType, count: 1 }, wrongType]);
  assert.deepEqual(bad, order('secret', 'secret'));
});

test('the publish side also finds what only encode refuses', () => {
  const paths = (side) => {
    const observer = observeContract(contract, { side });
    observer.observe({ ...order(), lines: [{ cents: 1, secret: 1 }] });
    return observer.report().findings.map(({ path }) => path);
  };
  assert.deepEqual([paths('consume'), paths('publish')], [[], ['/lines/*/*']]);
});

test('it never throws, whatever the value or the hook does', async () => {
  const fail = () => assert.fail('thrown');
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  const throwing = Object.defineProperty({}, 'at', { get: fail, enumerable: true });
  for (const onFinding of [fail, async () => fail()]) {
    const observer = observeContract(contract, { onFinding });
    for (const value of [throwing, proxy, undefined, Symbol('a')]) observer.observe(value);
    const found = observer.report().findings.map(({ code, count }) => `${code} ${count}`);
    assert.deepEqual(found, ['CHECK_FAILED 2', 'EMPTY_MESSAGE 1', 'UNSUPPORTED_VALUE 1']);
  }
  // An unhandled rejection would fail the test here.
  await new Promise(setImmediate);
});

test('the kinds of findings are bounded', () => {
  const observer = observeContract(
    defineContract({ name: 'any', schema: { properties: { a: {}, b: {} } } }),
  );
  for (let n = 0; n < 1100; n++) {
    observer.observe(
      [...n.toString(2)].reduce((inner, bit) => ({ ['ab'[bit]]: inner }), Number.NaN),
    );
  }
  const { refused, findings } = observer.report();
  assert.deepEqual(
    [refused, findings.length, findings[0].code, findings[0].count],
    [1100, 1001, 'OTHER', 100],
  );
});

test('a wrong call is a TypeError, at once', () => {
  for (const options of [{ onfinding() {} }, { onFinding: 'log' }, { side: 'both' }, () => {}]) {
    assert.throws(() => observeContract(contract, options), TypeError);
  }
  assert.throws(() => observeContract(contract.toJSON()), TypeError);
});

test('a key that is not unique shows, in bodies and in values, on either side', () => {
  const schema = z.object({ id: z.string(), page: z.bigint(), at: z.date().optional() });
  const keyed = defineContract({ name: 'backfill', schema, idempotencyKey: ['id'] });
  for (const side of ['consume', 'publish']) {
    const { observe, report } = observeContract(keyed, { side });
    observe({ id: 'a', page: 1n });
    observe('{ "page": "1", "id": "a" }');
    observe({ id: 'a', page: 2n, at: new Date(0) });
    observe({ id: 'a', page: 1n });
    observe({ id: 'b', page: 1n });
    observe('{"id":"b"}');
    assert.deepEqual([report().keys, report().refused], [{ repeated: 2, conflicting: 1 }, 1]);
  }
});

test("a catalog's observer goes by the type, and names each finding's contract", () => {
  const keyed = { schema: z.object({ id: z.string() }), idempotencyKey: ['id'] };
  const catalog = defineCatalog({
    name: 'shop',
    contracts: { order: contract, a: keyed, b: keyed },
  });
  const { observe, report } = observeContract(catalog);
  observe('order', order(1));
  observe('order', order('x'));
  observe('secret', {});
  for (const type of ['a', 'b', 'b']) observe(type, { id: '1' });
  const { findings, keys } = report();
  assert.deepEqual(
    findings.map(({ contract, code }) => `${contract} ${code}`),
    ['order SCHEMA_VIOLATION', 'shop UNKNOWN_TYPE'],
  );
  assert.deepEqual(keys, { repeated: 1, conflicting: 0 });
});

test("observeValue takes a job's data as the value that it is, as the processor will", () => {
  const contracts = { object: z.object({}), text: z.string(), nothing: z.null() };
  const catalog = defineCatalog({ name: 'jobs', contracts });
  for (const side of ['consume', 'publish']) {
    const { observeValue, report } = observeContract(catalog, { side });
    observeValue('text', 'hello');
    observeValue('nothing', null);
    observeValue('object', undefined);
    assert.equal(report().refused, 0);
    observeValue('object', '{}');
    assert.equal(report().refused, 1);
    const single = observeContract(catalog.contracts.object, { side });
    single.observeValue('{}');
    assert.equal(single.report().refused, 1);
  }
});
