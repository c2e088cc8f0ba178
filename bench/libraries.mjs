// Decoding with a service's own schema, beside JSON.parse and that schema's library alone.
import assert from 'node:assert/strict';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import * as v from 'valibot';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import * as messages from './messages.mjs';
import { race } from './race.mjs';
import * as schemas from './schemas.mjs';
import { api } from './subject.mjs';
import { printTable } from './table.mjs';

process.removeAllListeners('warning');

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
const inValibot = toStandardJsonSchema(
  v.object({
    id: v.string(),
    due: valibotDate,
    cents: v.pipe(v.number(), v.check(isPositive)),
    currency: v.pipe(v.string(), v.transform(upperCase)),
    terms: v.optional(v.number(), 30),
    lines: v.array(v.object({ sku: v.string(), delivered: valibotDate })),
  }),
);
const inArkType = type({
  id: 'string',
  due: 'string.date.parse',
  cents: type('number').narrow(isPositive),
  currency: type('string').pipe(upperCase),
  terms: 'number = 30',
  lines: type({ sku: 'string', delivered: 'string.date.parse' }).array(),
});

const date = z.coerce.date();
const plainInvoice = inZod(z)
  .omit({ terms: true })
  .extend({ cents: z.number(), currency: z.string() });
const signUp = schemas.signUp.extend({ signed_up_at: date });
const order = schemas.order.extend({ placed_at: date });
const series = z.array(z.object({ at: date, value: z.number() }));
const shared = [
  ['Sign-up, zod', signUp, messages.signUp, 512],
  ['Order with 30 lines, zod', order, messages.order, 64],
  ['1,000 dates, zod', series, readings, 8],
];

function row([name, schema, make, count], parse) {
  const contract = api.defineContract({ name: 'message', schema, parse });
  const { validate } = schema['~standard'];
  const inputs = Array.from({ length: count }, (_, n) => Buffer.from(JSON.stringify(make(n))));
  const ours = (body) => api.decodeForConsume(body, contract);
  const peer = (body) => validate(JSON.parse(body.toString())).value;
  assert.deepEqual(ours(inputs[0]), peer(inputs[0]));
  const peers = { '`JSON.parse` + the library': peer };
  return {
    [parse ? 'With `parse`' : 'Dates, without `parse`']: name,
    ...race([{ inputs, ours, peers }]),
  };
}

const TITLE = "A service's own schemas: our throughput as a multiple of the peer's";
printTable(
  TITLE,
  [
    ['Invoice, zod', inZod(z), invoice, 512],
    ['Invoice, zod 3', inZod(z3), invoice, 512],
    ['Invoice, Valibot', inValibot, invoice, 512],
    ['Invoice, ArkType', inArkType, invoice, 512],
    ...shared,
  ].map((workload) => row(workload, true)),
);
printTable(
  TITLE,
  [['Invoice, zod', plainInvoice, invoice, 512], ...shared].map((workload) => row(workload, false)),
);
