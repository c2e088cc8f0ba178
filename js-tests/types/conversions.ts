// Compiled, never run. A line under @ts-expect-error fails the test if it does compile.
import { Type as OldType } from '@sinclair/typebox';
import { type } from 'arktype';
import {
  type Contract,
  type ContractDefinition,
  checkValue,
  decodeForConsume,
  defineContract,
  encodeForPublish,
  type InputOf,
  type MessageOf,
} from 'queue-contract';
import { createProducer, type Transport } from 'queue-contract/producer';
import Type from 'typebox';
import * as v from 'valibot';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import file from '../../fixtures/contracts/userReminder.json' with { type: 'json' };
import { same } from './same.js';

declare const body: Uint8Array;
const name = 'invoice';

type Sent = { due: Date; cents: bigint; count: string; tier?: string | undefined };
type Parsed = { due: Date; cents: bigint; count: number; tier: string };

const inZod = z.object({
  due: z.date(),
  cents: z.bigint(),
  count: z.string().transform(Number),
  tier: z.string().default('free'),
});
const inZod3 = z3.object({
  due: z3.date(),
  cents: z3.bigint(),
  count: z3.string().transform(Number),
  tier: z3.string().default('free'),
});
const inValibot = v.object({
  due: v.date(),
  cents: v.bigint(),
  count: v.pipe(v.string(), v.transform(Number)),
  tier: v.optional(v.string(), 'free'),
});
const inArkType = type({
  due: 'Date',
  cents: 'bigint',
  count: 'string.numeric.parse',
  tier: "string = 'free'",
});

const parsing = {
  zod: defineContract({ name, schema: inZod }),
  zod3: defineContract({ name, schema: inZod3 }),
  valibot: defineContract({ name, schema: inValibot }),
  arkType: defineContract({ name, schema: inArkType, parse: true }),
};
const parse = false;
const plain = {
  zod: defineContract({ name, schema: inZod, parse }),
  zod3: defineContract({ name, schema: inZod3, parse }),
  valibot: defineContract({ name, schema: inValibot, parse }),
  arkType: defineContract({ name, schema: inArkType, parse }),
};
type Each<T> = { zod: T; zod3: T; valibot: T; arkType: T };
type Messages<All extends Each<Contract>> = { [L in keyof Each<0>]: MessageOf<All[L]> };
type Inputs<All extends Each<Contract>> = { [L in keyof Each<0>]: InputOf<All[L]> };
same<Messages<typeof parsing>, Each<Parsed>>(true);
same<Inputs<typeof parsing>, Each<Sent>>(true);
same<Messages<typeof plain>, Each<Sent>>(true);
same<Inputs<typeof plain>, Each<Sent>>(true);

type Natives = { due: Date; cents: bigint };
const due = { type: 'string', 'x-queue-contract-type': 'date' } as const;
const oldTypeBox = OldType.Object({ due: OldType.Date(), cents: OldType.BigInt() });
const typeBox = Type.Object({ due: Type.Unsafe<Date>(due), cents: Type.BigInt() });
const raw = defineContract({
  name,
  schema: {
    type: 'object',
    required: ['due', 'cents'],
    properties: { due, cents: { type: ['string', 'null'], 'x-queue-contract-type': 'bigint' } },
  },
});
const fromOldTypeBox = defineContract({ name, schema: oldTypeBox });
const fromTypeBox = defineContract({ name, schema: typeBox });
same<MessageOf<typeof fromOldTypeBox>, Natives>(true);
same<MessageOf<typeof fromTypeBox>, Natives>(true);
same<MessageOf<typeof raw>, { due: Date; cents: bigint | null }>(true);

encodeForPublish({ due: new Date(), cents: 1n, count: '1' }, parsing.zod);
// @ts-expect-error the output is not the input
encodeForPublish(decodeForConsume(body, parsing.zod), parsing.zod);
checkValue({}, parsing.zod).count satisfies number;
declare const transport: Transport;
const producer = createProducer({ contract: parsing.zod, transport });
producer.publish({ due: new Date(), cents: 1n, count: '1' });
// @ts-expect-error the output is not the input
producer.publish({ due: new Date(), cents: 1n, count: 1 });

// Upgrades chain, also over a gap in the numbers, and decode returns the last version reached.
const v1 = z.object({ id: z.string() });
const v9 = z.object({ id: z.string(), currency: z.enum(['EUR', 'USD']) });
const v10 = z.object({ ref: z.string(), currency: z.enum(['EUR', 'USD']).default('EUR') });
type V1 = { schema_version: 1; id: string };
type V9 = { schema_version: 9; id: string; currency: 'EUR' | 'USD' };
type V10 = { schema_version: 10; ref: string; currency?: 'EUR' | 'USD' | undefined };
type ReadV10 = { schema_version: 10; ref: string; currency: 'EUR' | 'USD' };
const versions = { 1: v1, 9: v9, 10: v10 };
const chained = defineContract({
  name,
  versions,
  upgrade: {
    1: (old) => ({ ...old, schema_version: 9, currency: 'EUR' }),
    9: ({ id, currency }) => ({ schema_version: 10, ref: id, currency }),
  },
  idempotencyKey: { 1: ['id'], 9: ['/id'], 10: ['ref'] },
});
same<MessageOf<typeof chained>, ReadV10>(true);
same<InputOf<typeof chained>, V1 | V9 | V10>(true);
chained.idempotencyKey satisfies readonly string[] | undefined;

const partly = defineContract({
  name,
  versions,
  parse: false,
  upgrade: { 1: (old) => ({ ...old, schema_version: 9, currency: 'EUR' }) },
});
same<MessageOf<typeof partly>, V9 | V10>(true);
// @ts-expect-error the next version has a currency
defineContract({ name, versions, upgrade: { 1: ({ id }) => ({ schema_version: 9, id }) } });
// @ts-expect-error there is no later version
defineContract({ name, versions, upgrade: { 10: (last) => last } });

const larger = chained.with({ maxBytes: 1_048_576 });
same<MessageOf<typeof larger>, ReadV10>(true);
same<InputOf<typeof larger>, V1 | V9 | V10>(true);
const grown = partly.with({ versions: { 11: v1 } });
same<MessageOf<typeof grown>, unknown>(true);
const added = defineContract({ name, versions: { 1: v1 } }).with({ versions: { 10: v10 } });
same<[MessageOf<typeof added>, InputOf<typeof added>], [V1 | ReadV10, V1 | V10]>(true);
const asSent = defineContract({ name, versions: { 1: v1 }, parse }).with({ versions: { 10: v10 } });
same<MessageOf<typeof asSent>, V1 | V10>(true);
const byHand = plain.zod.with<Parsed, Sent>({ parse: true });
same<[MessageOf<typeof byHand>, InputOf<typeof byHand>], [Parsed, Sent]>(true);
const stated = defineContract<V9, V1>({ name, versions, upgrade: { 1: (old: V1) => old } });
[chained, partly, stated, parsing.zod] satisfies Contract[];

declare const definition: ContractDefinition;
const untyped = defineContract(definition);
same<MessageOf<typeof untyped>, unknown>(true);

const imported = defineContract(file);
same<MessageOf<typeof imported>, unknown>(true);
const importedAs = defineContract<V1>(file);
same<MessageOf<typeof importedAs>, V1>(true);
// @ts-expect-error a misspelled value
defineContract({ name, schema: v1, formats: 'asert' });
