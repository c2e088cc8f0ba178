// A library may repair a value that does not fit, with `preprocess`, `catch` or a pipe.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  checkValue,
  decodeForConsume,
  defineContract,
  encodeToString,
  tryEncodeForPublish,
} from 'queue-contract';
import * as v from 'valibot';
import { z as z4 } from 'zod';
import { z as z3 } from 'zod/v3';

const define = (schema) => defineContract({ name: 'a', schema });
const refusedPaths = (value, contract) =>
  tryEncodeForPublish(value, contract).error?.issues.map(({ path }) => path);

const TEXT = '2030-01-02T01:04:05+02:00';
const due = new Date(TEXT);
const fromText = (value) => (typeof value === 'string' && value ? new Date(value) : undefined);
const onlyDates = (value) => (value instanceof Date ? value : undefined);
const unlessEmpty = (value) => (value === '' ? undefined : value);
const inLowerCase = (value) =>
  typeof value === 'object' && value !== null
    ? Object.fromEntries(Object.entries(value).map(([k, it]) => [k.toLowerCase(), inLowerCase(it)]))
    : value;

for (const [library, z] of Object.entries({ 'zod 4': z4, 'zod 3': z3 })) {
  for (const [what, field, expected = due] of [
    ['takes only text', z.preprocess(fromText, z.date().optional())],
    ['takes only a Date', z.preprocess(onlyDates, z.date().optional())],
    ['passes text on', z.preprocess(unlessEmpty, z.date())],
    ['may give null', z.preprocess((it) => fromText(it) ?? null, z.date().nullable())],
    ['is caught', z.preprocess(unlessEmpty, z.date()).catch(null)],
    ['throws on text', z.preprocess((it) => new Date(it.getTime()), z.date())],
    [
      'reads the text as it was sent',
      z.preprocess((it) => new Date(it.slice(0, 10)), z.date()),
      new Date('2030-01-02'),
    ],
  ]) {
    test(`${library}: a date survives a preprocess that ${what}`, () => {
      const contract = define(z.object({ due: field, plain: z.date() }));
      const message = { due: TEXT, plain: TEXT };
      assert.deepEqual(decodeForConsume(encodeToString(message, contract), contract), {
        due: expected,
        plain: due,
      });
      assert.deepEqual(checkValue(message, contract).due, expected);
    });
  }

  test(`${library}: each preprocess gets the form that it can use`, () => {
    const row = z.object({
      a: z.preprocess(fromText, z.date().optional()),
      b: z.preprocess(unlessEmpty, z.date()),
      c: z.preprocess((it) => BigInt(it.trim()), z.bigint()),
    });
    const body = JSON.stringify(Array(30).fill({ a: TEXT, b: TEXT, c: '7' }));
    const decoded = decodeForConsume(body, define(z.array(row)));
    assert.deepEqual(decoded, Array(30).fill({ a: due, b: due, c: 7n }));
  });

  test(`${library}: a preprocess of a whole object sees text, and changes its input once`, () => {
    const copying = define(z.preprocess(inLowerCase, z.object({ due: z.coerce.date() })));
    assert.deepEqual(decodeForConsume(`{"due":"${TEXT}"}`, copying), { due });
    const toCents = (order) => Object.assign(order, { total: order.total * 100 });
    const changing = define(z.preprocess(toCents, z.object({ due: z.date(), total: z.number() })));
    assert.deepEqual(decodeForConsume(`{"due":"${TEXT}","total":2}`, changing), {
      due,
      total: 200,
    });
  });

  test(`${library}: a date that may be null can be caught`, () => {
    const contract = define(z.array(z.date().nullable().catch(null)));
    assert.deepEqual(decodeForConsume(`["${TEXT}","soon",null]`, contract), [due, null, null]);
  });
}

const withTextId = (user) => ({ ...user, id: String(user.id) });
const user = z4.object({ id: z4.string() });
for (const [what, schema] of Object.entries({
  preprocess: z4.preprocess(withTextId, user),
  "zod 3's preprocess": z3.preprocess(withTextId, z3.object({ id: z3.string() })),
  catch: user.nullable().catch(null),
  'catch, of a closed object': user.strict().nullable().catch(null),
  'catch, of a union': z4.union([user, z4.object({ name: z4.string() })]).catch({ id: '' }),
  fallback: v.fallback(v.object({ id: v.string() }), { id: '' }),
  'a pipe': z4.unknown().transform(withTextId).pipe(user),
  "Valibot's pipe": v.pipe(v.unknown(), v.transform(withTextId), v.object({ id: v.string() })),
})) {
  test(`an undeclared field does not leave under ${what}`, () => {
    const contract = define(schema);
    // Objects of a shape that has come often are checked by other code.
    for (let count = 0; count < 50; count++) {
      for (const id of ['1', 1]) {
        assert.equal(refusedPaths({ id }, contract), undefined);
        assert.deepEqual(refusedPaths({ id, passwordHash: 'x' }, contract), ['/passwordHash']);
      }
    }
  });
}

test('a preprocess may make the required fields from fields of other names', () => {
  const order = z4.object({ id: z4.string(), user: z4.object({ name: z4.string() }) });
  const contract = define(z4.preprocess(inLowerCase, order));
  assert.equal(refusedPaths({ ID: '1', USER: { NAME: 'a' } }, contract), undefined);
  assert.equal(refusedPaths({ id: '1', user: { NAME: 'a' } }, contract), undefined);
});
