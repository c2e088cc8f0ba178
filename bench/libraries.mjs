// Decoding with a service's own schema, beside JSON.parse and that schema's library alone.
// `--against FOLDER` also times an earlier release, on the schemas that need nothing from a library.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { type } from 'arktype';
import * as v from 'valibot';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import * as messages from './messages.mjs';
import { race } from './race.mjs';
import * as schemas from './schemas.mjs';
import { api, loadFrom } from './subject.mjs';
import { printTable } from './table.mjs';

process.removeAllListeners('warning');
const { against } = parseArgs({ options: { against: { type: 'string' } } }).values;

const day = (n) => new Date(1_900_000_000_000 + n * 86_400_123);
const invoice = (n) => ({
  id: `inv_${n}`,
  due: day(n),
  cents: 100 + n,
  currency: 'eur',
  lines: [1, 2, 3].map((line) => ({ sku: `SKU-${n}-${line}`, delivered: day(n - line) })),
});
const readings = (n) => Array.from({ length: 1000 }, (_, i) => ({ at: day(n + i), value: i }));

const isPositive = (cents) => cents > 0;
const upperCase = (text) => text.toUpperCase();

// A library alone must turn the string into a Date itself, so `date` is what each offers for that.
const inZod = (z) =>
  z.object({
    id: z.string(),
    due: z.coerce.date(),
    cents: z.number().refine(isPositive),
    currency: z.string().transform(upperCase),
    terms: z.number().default(30),
    lines: z.array(z.object({ sku: z.string(), delivered: z.coerce.date() })),
  });
const valibotDate = v.pipe(v.string(), v.toDate());
const inValibot = v.object({
  id: v.string(),
  due: valibotDate,
  cents: v.pipe(v.number(), v.check(isPositive)),
  currency: v.pipe(v.string(), v.transform(upperCase)),
  terms: v.optional(v.number(), 30),
  lines: v.array(v.object({ sku: v.string(), delivered: valibotDate })),
});
const inArkType = type({
  id: 'string',
  due: 'string.date.parse',
  cents: type('number').narrow(isPositive),
  currency: type('string').pipe(upperCase),
  terms: 'number = 30',
  lines: type({ sku: 'string', delivered: 'string.date.parse' }).array(),
});

const date = z.coerce.date();
const signUp = schemas.signUp.extend({ signed_up_at: date });
const order = schemas.order.extend({ placed_at: date });
const series = z.array(z.object({ at: date, value: z.number() }));
const coerced = [
  ['Sign-up, zod', signUp, messages.signUp, 512],
  ['Order with 30 lines, zod', order, messages.order, 64],
  ['1,000 dates, zod', series, readings, 8],
];

const bodiesOf = (make, count) =>
  Array.from({ length: count }, (_, n) => Buffer.from(JSON.stringify(make(n))));

function decoder({ defineContract, decodeForConsume }, schema) {
  const contract = defineContract({ name: 'message', schema });
  return (body) => decodeForConsume(body, contract);
}

function raceLibrary(schema, inputs, others = {}) {
  const { validate } = schema['~standard'];
  const ours = decoder(api, schema);
  const peer = (body) => validate(JSON.parse(body.toString())).value;
  assert.deepEqual(ours(inputs[0]), peer(inputs[0]));
  return race([{ inputs, ours, peers: { '`JSON.parse` + the library': peer, ...others } }]);
}

const TITLE = "A service's own schemas: our throughput as a multiple of the peer's";
/** As a later producer would send it: with two more fields, and one more in each item of a list. */
function withUndeclared(message) {
  const grown = ([name, value]) => [
    name,
    Array.isArray(value)
      ? value.map((item) => (typeof item === 'object' ? { ...item, note: 'new' } : item))
      : value,
  ];
  const fields = Object.fromEntries(Object.entries(message).map(grown));
  return { ...fields, region: 'eu-west', trace: { id: '4bf92f3577b34da6', sampled: true } };
}

const earlier = against && (await loadFrom(against)('.'));
printTable(
  TITLE,
  [
    ['Payment', z.object(schemas.payment.shape), messages.payment, 512],
    ['Sign-up', schemas.signUp, messages.signUp, 512],
    ['Order with 30 lines', schemas.order, messages.order, 64],
  ].flatMap(([name, schema, make, count]) =>
    [
      [name, make],
      [`${name}, with undeclared fields`, (n) => withUndeclared(make(n))],
    ].map(([title, message]) => ({
      'Where Rust decides alone, zod': title,
      ...raceLibrary(
        schema,
        bodiesOf(message, count),
        earlier && { [against]: decoder(earlier, schema) },
      ),
    })),
  ),
);

// Last, so that the table above compares two releases whose code has met the same contracts.
printTable(
  TITLE,
  [
    ['Invoice, zod', inZod(z), invoice, 512],
    ['Invoice, zod 3', inZod(z3), invoice, 512],
    ['Invoice, Valibot', inValibot, invoice, 512],
    ['Invoice, ArkType', inArkType, invoice, 512],
    ...coerced,
  ].map(([name, schema, make, count]) => ({
    'Where the library runs too': name,
    ...raceLibrary(schema, bodiesOf(make, count)),
  })),
);
