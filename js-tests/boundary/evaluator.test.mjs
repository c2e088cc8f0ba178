// Schemas that are costly, deep or looping. Work is counted in steps, so a message that costs too
// much is refused as such: a right verdict here shows that the cost is bounded, with no clock.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract, tryDecodeForConsume } from 'queue-contract';

const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const nested = (depth, core) => times(depth, () => 0).reduce((inner) => [inner], core);

/** Each issue as "keyword path". None if the value is accepted. */
function issues(schema, value) {
  const contract = defineContract({ name: 'c', schema });
  const { error } = tryDecodeForConsume(JSON.stringify(value), contract);
  return (error?.issues ?? []).map(({ keyword, path }) => `${keyword} ${path}`.trim());
}

/** A root and `links` definitions, each made from a reference to the next. */
function chain(links, link, end) {
  const definitions = times(links, (at) => link({ $ref: `#/$defs/${at + 1}` }));
  return { $ref: '#/$defs/0', $defs: { ...definitions, [links]: end } };
}

/** The bounds make the two differ, so that they cannot be merged. */
const twice = (next) => [
  { ...next, minimum: 0 },
  { ...next, maximum: 9 },
];

test('a chain of unions that each name the next one twice is not exponential', () => {
  const plain = chain(20, (next) => ({ anyOf: [next, next] }), { type: 'string' });
  assert.deepEqual(issues(plain, 1), ['anyOf']);
  for (const [keyword, refusal] of [
    ['anyOf', 'anyOf'],
    ['allOf', 'multipleOf'],
  ]) {
    const schema = chain(100, (next) => ({ [keyword]: twice(next) }), { multipleOf: 7 });
    assert.deepEqual(issues(schema, 1), [refusal]);
    assert.deepEqual(issues(schema, 7), []);
  }
});

test('nor is a recursive union whose branches both go into the items', () => {
  const list = { type: 'array', items: { $ref: '#' } };
  const schema = { anyOf: [{ ...list, contains: false }, list, { type: 'integer' }] };
  const comb = (leaf) => times(60, () => 0).reduce((inner) => [inner, [1]], leaf);
  assert.deepEqual(issues(schema, comb(1)), []);
  assert.deepEqual(issues(schema, comb('one')), ['anyOf']);
});

test('nor is unevaluatedProperties within unevaluatedProperties', () => {
  const wrap = (inner) => ({ anyOf: [inner], unevaluatedProperties: false });
  const schema = times(40, () => 0).reduce(wrap, { properties: { a: true } });
  assert.deepEqual(issues(schema, { a: 1 }), []);
});

test('a full message gets its verdict under wide unions, long enums and uniqueItems', () => {
  const tagged = times(1000, (at) => ({ properties: { t: { const: `k${at}` } }, required: ['t'] }));
  const events = times(19_000, (at) => ({ t: `k${at % 1000}` }));
  assert.deepEqual(issues({ items: { oneOf: tagged } }, [...events, { t: 1 }]), ['oneOf /19000/t']);

  const untagged = times(200, (at) => ({ required: [`k${at}`], maxProperties: 1 }));
  const records = times(20_000, (at) => ({ [`k${at % 200}`]: 1 }));
  assert.deepEqual(issues({ items: { oneOf: untagged } }, records), []);

  // These share their length, their ends and their middle, and so their fingerprint.
  const names = times(9000, (at) => `urn:${1000 + at}:the-same-ending`);
  assert.deepEqual(issues({ items: { enum: names } }, [...names, 'urn']), ['enum /9000']);
  const constants = names.map((name) => ({ const: name }));
  assert.deepEqual(issues({ items: { oneOf: constants }, uniqueItems: true }, names), []);

  const lists = times(30_000, (at) => [at]);
  const deep = times(60, () => 0).reduce((inner) => [0, inner], lists);
  assert.deepEqual(issues({ uniqueItems: true, items: { $ref: '#' } }, deep), []);
  assert.deepEqual(issues({ uniqueItems: true }, [...lists, [0]]), ['uniqueItems']);
});

test('a message that would cost too much is refused, saying so, also under not', () => {
  const costly = { items: { anyOf: times(1000, (at) => ({ minimum: -at, maximum: -at })) } };
  const message = times(50_000, () => -999);
  assert.deepEqual(issues(costly, message.slice(0, 5000)), []);
  for (const schema of [costly, { not: costly }]) {
    const contract = defineContract({ name: 'c', schema });
    const { error } = tryDecodeForConsume(JSON.stringify(message), contract);
    assert.equal(error.code, 'SCHEMA_VIOLATION');
    assert.match(error.message, /limit on the work for one message/);
  }
});

test('a schema may nest a thousand references and unions, and is refused past that', () => {
  const references = (links) => chain(links, (next) => ({ ...next, minimum: 0 }), { maximum: 1 });
  assert.deepEqual(issues(references(998), 2), ['maximum']);
  assert.throws(() => issues(references(999), 2), {
    name: 'ContractDefinitionError',
    message: /more than 1000 subschemas apply to one value/,
  });
});

test('a message that would open more than a thousand is refused, and the stack holds', () => {
  const schema = chain(30, (next) => ({ ...next, maxItems: 9 }), { items: { $ref: '#' } });
  assert.deepEqual(
    issues(
      schema,
      nested(
        30,
        times(10, () => 1),
      ),
    ),
    [`maxItems ${'/0'.repeat(30)}`],
  );
  assert.match(issues(schema, nested(63, 1))[0], /^schema /);
});

test('a schema that is too deep or too large is refused at definition', () => {
  const deep = (levels) => times(levels, () => 0).reduce((items) => ({ items }), {});
  assert.deepEqual(issues(deep(120), []), []);
  const refusals = [
    [deep(130), /nested more than 127 levels/],
    [{ prefixItems: times(250_000, () => ({})) }, /more than 250000 subschemas/],
  ];
  for (const [schema, message] of refusals) {
    assert.throws(() => issues(schema, []), { name: 'ContractDefinitionError', message });
  }
});

test('a subschema that applies itself again is checked once, wherever the loop is entered', () => {
  assert.deepEqual(issues({ $ref: '#', type: 'string' }, 1), ['type']);
  const $defs = {
    pet: { required: ['name'], anyOf: [{ $ref: '#/$defs/cat' }] },
    cat: { required: ['lives'], allOf: [{ $ref: '#/$defs/pet' }] },
  };
  for (const $ref of ['#/$defs/pet', '#/$defs/cat']) {
    const schema = { $defs, prefixItems: [{ $ref: '#/$defs/pet' }], items: { $ref } };
    const cat = { name: 'a', lives: 9 };
    assert.deepEqual(issues(schema, [cat, cat, { name: 'b' }, { lives: 1 }]), [
      'required /2/lives',
      'required /3/name',
    ]);
  }
});

test('multipleOf goes by the digits of a number, at any size', () => {
  const cases = [
    [0.01, [19.99, -1070468.14, 0, 90071992547409.9, 1e21], [19.999, 1e-7, 0.1 + 0.2]],
    [0.75, [2.25, 3e21], [1, 1e21]],
    [1e-30, [1e-29, 5], [1e-31]],
    [3, [9007199254740990], [9007199254740991, 1.5]],
  ];
  for (const [multipleOf, multiples, others] of cases) {
    const refused = others.map((_, at) => `multipleOf /${at}`);
    assert.deepEqual(issues({ items: { multipleOf } }, [...others, ...multiples]), refused);
  }
});
