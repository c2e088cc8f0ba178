// Changes that alter what a library's code does, although the text of that code stays the same.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type } from 'arktype';
import { Schema } from 'effect';
import { defineContract } from 'queue-contract';
import { checkCompatibility } from 'queue-contract/compat';
import * as v from 'valibot';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { z as oldZod } from 'zod-4.2';

process.removeAllListeners('warning');

function compare(...schemas) {
  const [from, to] = schemas.map((schema) => defineContract({ name: 'order', schema }));
  const { deployOrder, findings } = checkCompatibility(from, to);
  return { deployOrder, isUnproven: findings.some(({ code }) => code === 'UNPROVEN') };
}

const isOrdered = ({ low = 0, high = Infinity }) => low <= high;
const isLong = (text) => text.length > 3;
const range = (fields) => z.object({ low: z.int(), ...fields }).refine(isOrdered);
const high = z.int().optional();
const withHigh = (field) => [{}, { high: field }];

/** Each row has a function that makes a schema, and its deployed and proposed argument. */
const UNPROVEN = {
  'a field is added under a refine': [range, ...withHigh(high)],
  'a default is added under a refine': [range, { high }, { high: z.int().default(5) }],
  'a default is made anew for each message': [
    range,
    { high },
    { high: z.number().int().default(Date.now) },
  ],
  'a trim is dropped under a refine': [range, { note: z.string().trim() }, { note: z.string() }],
  'a refined object keeps other fields': [
    (make) => make({ low: z.int() }).refine(isOrdered),
    z.object,
    z.looseObject,
  ],
  'a refined list gets a field': [
    (more) => z.array(z.object(more)).refine((all) => all.every(isOrdered)),
    ...withHigh(high),
  ],
  'a named schema under a refine gets a field': [
    (more) => range({ inner: z.object(more).meta({ id: 'Inner' }) }),
    ...withHigh(high),
  ],
  'a named schema after a pipe changes': [
    (max) =>
      z
        .string()
        .transform(Number)
        .pipe(z.number().max(max).meta({ id: 'Count' })),
    9,
    5,
  ],
  'a branch that let values past a refine is dropped': [
    (other) => z.union([z.string().refine(isLong), z.literal(other)]),
    'no',
    'nothing',
  ],
  'a branch that let values without a tag past a refine needs its tag': [
    (kind) =>
      z.union([range({ kind: z.literal('a').optional() }), z.object({ low: z.int(), kind })]),
    z.literal('b').optional(),
    z.literal('b'),
  ],
  "a field is added under Valibot's check": [
    (more) => v.pipe(v.object({ low: v.number(), ...more }), v.check(isOrdered)),
    ...withHigh(v.optional(v.number())),
  ],
  "a field is added under ArkType's narrow": [
    (more) => type({ low: 'number', ...more }).narrow(isOrdered),
    {},
    { high: 'number = 5' },
  ],
  "a transformation is dropped under Effect's check": [
    (note) => Schema.toStandardSchemaV1(Schema.Struct({ note }).check(Schema.isMinProperties(1))),
    Schema.Trim,
    Schema.String,
  ],
  "stringbool's words": [(truthy) => z.stringbool({ truthy }), ['y', 'ja'], ['y']],
  "stringbool's words change sides": [
    ([yes, no]) => oldZod.stringbool({ truthy: [yes], falsy: [no] }),
    'ab',
    'ba',
  ],
  "stringbool's case": [(it) => z.stringbool({ case: it }), 'insensitive', 'sensitive'],
  "property's schema": [(min) => z.string().check(z.property('length', z.int().min(min))), 1, 2],
  "properties' schemas": [
    (min) => z.string().check(z.properties({ length: z.int().min(min) })),
    1,
    2,
  ],
  "normalize's form": [(form) => z.string().normalize(form).max(3), 'NFC', 'NFKC'],
  "a URL's normalize": [(normalize) => z.url({ normalize }).max(30), false, true],
  "catch's value": [(value) => z.int().catch(value), 1, 2],
  "catch's value in zod 4.2": [(value) => oldZod.int().catch(value), 1, 2],
  "catch's value in zod 3": [(value) => z3.number().catch(value), 1, 2],
  "catch's function": [(make) => z.int().catch(make), ({ input }) => +input, ({ input }) => -input],
  "fallback's value": [(value) => v.fallback(v.number(), value), 1, 2],
  "parseBoolean's words": [
    (truthy) => v.pipe(v.string(), v.parseBoolean({ truthy })),
    ['y', 'ja'],
    ['y'],
  ],
  "Valibot's normalize": [(form) => v.pipe(v.string(), v.normalize(form)), 'NFC', 'NFD'],
  "maxWords' locale": [(locale) => v.pipe(v.string(), v.maxWords(locale, 3)), 'en', 'ja'],
};

for (const [change, [make, deployed, proposed]] of Object.entries(UNPROVEN)) {
  test(`unproven: ${change}`, () => {
    const verdict = compare(make(deployed), make(proposed));
    assert.deepEqual(verdict, { deployOrder: 'none', isUnproven: true });
    assert.equal(compare(make(deployed), make(deployed)).deployOrder, 'any');
  });
}

const PROVED = {
  'a bound is widened under a refine': [
    'consumers-first',
    (max) => range({ high: z.int().max(max) }),
    5,
    9,
  ],
  'a field under a refine becomes nullable': [
    'consumers-first',
    (field) => range({ high: field }),
    z.int(),
    z.int().nullable(),
  ],
  'fields under a refine are reordered and described': [
    'any',
    range,
    { a: high, b: high },
    { b: high, a: high.describe('First') },
  ],
  'a field is added beside a refined object': [
    'any',
    (more) => z.object({ range: range({}).meta({ id: 'Range' }), ...more }),
    ...withHigh(high),
  ],
  "a field is added beside an item's refined field": [
    'any',
    (more) => z.array(z.object({ code: z.string().refine(isLong), ...more })),
    ...withHigh(high),
  ],
  'a field is added to a branch with another tag': [
    'any',
    (more) =>
      z.union([range({ kind: z.literal('a') }), z.object({ kind: z.literal('b'), ...more })]),
    ...withHigh(high),
  ],
  "a field of a refined branch's rival is described": [
    'any',
    (text) => z.union([range({}), z.object({ description: z.string().describe(text) })]),
    'a',
    'b',
  ],
  "a check's message changes": [
    'any',
    (text) => v.pipe(v.string(), v.check(isLong, text)),
    'a',
    'b',
  ],
  "catch's value is the time of loading": ['any', (ms) => z.number().catch(Date.now() + ms), 0, 1],
};

for (const [change, [deployOrder, make, deployed, proposed]] of Object.entries(PROVED)) {
  test(`${deployOrder}: ${change}`, () => {
    assert.deepEqual(compare(make(deployed), make(proposed)), { deployOrder, isUnproven: false });
  });
}

test("defining a contract does not call the user's catch or overwrite", () => {
  let calls = 0;
  const count = () => String(++calls);
  defineContract({ name: 'order', schema: z.string().overwrite(count).catch(count) });
  assert.equal(calls, 0);
});
