// Compiled, never run. A line under @ts-expect-error fails the test if it does compile.
import { Type as OldType } from '@sinclair/typebox';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import { defineContract, type MessageOf } from 'queue-contract';
import Type from 'typebox';
import * as v from 'valibot';
import { z } from 'zod';
import { same } from './same.js';

type Order = {
  id: string;
  note?: string | undefined;
  paid: number | null;
  state: 'open' | 'closed';
  lines: { sku: string }[];
  labels: { [name: string]: string };
};

const zod = defineContract({
  name: 'order',
  schema: z.object({
    id: z.uuid(),
    note: z.string().optional(),
    paid: z.number().nullable(),
    state: z.enum(['open', 'closed']),
    lines: z.array(z.object({ sku: z.string() })),
    labels: z.record(z.string(), z.string()),
  }),
});
same<MessageOf<typeof zod>, Order>(true);

const ark = defineContract({
  name: 'order',
  schema: type({
    id: 'string.uuid',
    'note?': 'string',
    paid: 'number | null',
    state: "'open' | 'closed'",
    lines: type({ sku: 'string' }).array(),
    labels: 'Record<string, string>',
  }),
});
same<MessageOf<typeof ark>, Order>(true);

const valibot = defineContract({
  name: 'order',
  schema: toStandardJsonSchema(
    v.object({
      id: v.pipe(v.string(), v.uuid()),
      note: v.optional(v.string()),
      paid: v.nullable(v.number()),
      state: v.picklist(['open', 'closed']),
      lines: v.array(v.object({ sku: v.string() })),
      labels: v.record(v.string(), v.string()),
    }),
  ),
});
same<MessageOf<typeof valibot>, Order>(true);

const typebox = defineContract({
  name: 'order',
  schema: Type.Object({
    id: Type.String({ format: 'uuid' }),
    note: Type.Optional(Type.String()),
    paid: Type.Union([Type.Number(), Type.Null()]),
    state: Type.Enum(['open', 'closed']),
    lines: Type.Array(Type.Object({ sku: Type.String() })),
    labels: Type.Record(Type.String(), Type.String()),
  }),
});
same<MessageOf<typeof typebox>, Order>(true);

const oldTypebox = defineContract({
  name: 'order',
  schema: OldType.Object({
    id: OldType.String({ format: 'uuid' }),
    note: OldType.Optional(OldType.String()),
    paid: OldType.Union([OldType.Number(), OldType.Null()]),
    state: OldType.Union([OldType.Literal('open'), OldType.Literal('closed')]),
    lines: OldType.Array(OldType.Object({ sku: OldType.String() })),
    labels: OldType.Record(OldType.String(), OldType.String()),
  }),
});
same<MessageOf<typeof oldTypebox>, Order>(true);

const raw = defineContract({
  name: 'order',
  schema: {
    type: 'object',
    required: ['id', 'paid', 'state', 'lines', 'labels'],
    properties: {
      id: { type: 'string', format: 'uuid' },
      note: { type: 'string' },
      paid: { type: ['number', 'null'] },
      state: { enum: ['open', 'closed'] },
      lines: { type: 'array', items: { $ref: '#/$defs/line' } },
      labels: { type: 'object', additionalProperties: { type: 'string' } },
    },
    $defs: { line: { type: 'object', required: ['sku'], properties: { sku: { type: 'string' } } } },
  },
});
same<MessageOf<typeof raw>, Order>(true);

// With parse: false, nothing is transformed or filled in.
const input = defineContract({
  name: 'input',
  parse: false,
  schema: z.object({ count: z.string().transform(Number), tier: z.string().default('free') }),
});
same<MessageOf<typeof input>, { count: string; tier?: string | undefined }>(true);

const composed = defineContract({
  name: 'composed',
  schema: Type.Intersect([
    Type.Object({ point: Type.Tuple([Type.Number(), Type.String()]) }),
    Type.Object({ id: Type.Unsafe<`id_${string}`>(Type.String()) }),
  ]),
});
same<MessageOf<typeof composed>, { point: [number, string]; id: `id_${string}` }>(true);

type Tree = { name: string; children?: Tree[] };
const cyclic = defineContract({
  name: 'tree',
  schema: Type.Cyclic(
    {
      Tree: Type.Object({
        name: Type.String(),
        children: Type.Optional(Type.Array(Type.Ref('Tree'))),
      }),
    },
    'Tree',
  ),
});
same<MessageOf<typeof cyclic>, Tree>(true);

const recursive = defineContract({
  name: 'tree',
  schema: {
    type: 'object',
    required: ['name'],
    properties: { name: { type: 'string' }, children: { type: 'array', items: { $ref: '#' } } },
  },
});
same<MessageOf<typeof recursive>, Tree>(true);

// Where the type of a schema says nothing, neither does the contract's.
const widened = { type: 'object', required: ['id'], properties: { id: { type: 'string' } } };
const fromVariable = defineContract({ name: 'order', versions: { 1: widened } });
same<MessageOf<typeof fromVariable>, unknown>(true);

const fromFile = defineContract(JSON.parse('{}'));
same<MessageOf<typeof fromFile>, unknown>(true);

const roundTrip = defineContract(zod.toJSON());
same<MessageOf<typeof roundTrip>, unknown>(true);

const byHand = defineContract<Order>({ name: 'order', schema: widened });
same<MessageOf<typeof byHand>, Order>(true);

const partlyRead = defineContract({
  name: 'order',
  schema: { type: 'object', required: ['id'], properties: { id: JSON.parse('{}') } },
});
same<MessageOf<typeof partlyRead>, { id: unknown }>(true);

const ids = { type: 'array', items: { type: ['integer', 'string'] } } as const;
const exact = defineContract({ name: 'ids', schema: ids, bigIntegers: true });
same<MessageOf<typeof exact>, (number | bigint | string)[]>(true);
const counts = defineContract({ name: 'counts', schema: z.array(z.number()), bigIntegers: true });
same<MessageOf<typeof counts>, number[]>(true);
