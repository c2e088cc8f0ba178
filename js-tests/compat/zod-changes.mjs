// Everyday changes to a service's zod schema, each with the deploy order that is right for it.
import { z } from 'zod';

const [ANY, CONSUMERS, PRODUCERS, NONE] = ['any', 'consumers-first', 'producers-first', 'none'];

const address = z.object({ street: z.string(), zip: z.string().regex(/^\d{5}$/) });
const line = z.object({ sku: z.string().min(1), cents: z.int().nonnegative() });
const job = { id: z.uuid(), to: z.email(), at: z.iso.datetime(), lines: z.array(line).min(1) };
const event = (kind, shape) => z.object({ kind: z.literal(kind), id: z.uuid(), ...shape });
const events = (count, shape = {}) =>
  z.discriminatedUnion(
    'kind',
    Array.from({ length: count }, (_, n) => event(`event_${n}`, { [`f${n}`]: address, ...shape })),
  );
const tree = (label) => {
  const node = z.object({ label, children: z.array(z.lazy(() => node)) });
  return node;
};
const text = z.string();

/** A field's schema before and after. It is undefined where the job has no such field. */
const CHANGES = {
  'an optional field is added': [undefined, text.optional(), ANY],
  'a required field is added': [undefined, text, PRODUCERS],
  'a field with a default is added': [undefined, z.int().default(1), ANY],
  'a field is removed': [text, undefined, CONSUMERS],
  'a field becomes optional': [z.email(), z.email().optional(), CONSUMERS],
  'a field becomes required': [address.optional(), address, PRODUCERS],
  'a field becomes nullable': [z.uuid(), z.uuid().nullable(), CONSUMERS],
  'optional becomes nullable': [text.optional(), text.nullable(), NONE],
  'optional becomes nullish': [address.optional(), address.nullish(), CONSUMERS],
  'a description is added': [address, address.describe('Where it goes'), ANY],
  'a part gets an id': [address, address.meta({ id: 'Address' }), ANY],
  'a string becomes an email': [text, z.email(), PRODUCERS],
  'an email gets a limit': [z.email(), z.email().max(254), PRODUCERS],
  'a uuid becomes any string': [z.uuid(), text.min(1), CONSUMERS],
  'a uuid becomes version 4': [z.uuid(), z.uuidv4(), PRODUCERS],
  'a uuid becomes a guid': [z.uuid(), z.guid(), CONSUMERS],
  'a uuid becomes a ulid': [z.uuid(), z.ulid(), NONE],
  'a time may have an offset': [z.iso.datetime(), z.iso.datetime({ offset: true }), CONSUMERS],
  'a time needs milliseconds': [z.iso.datetime(), z.iso.datetime({ precision: 3 }), PRODUCERS],
  'a day becomes a time': [z.iso.date(), z.iso.datetime(), NONE],
  'a time becomes a Date': [z.iso.datetime(), z.date(), CONSUMERS],
  'a Date becomes nullable': [z.date(), z.date().nullable(), CONSUMERS],
  'an integer becomes a bigint': [z.int(), z.bigint(), NONE],
  'an address may be IPv6': [z.ipv4(), z.union([z.ipv4(), z.ipv6()]), CONSUMERS],
  'a pattern is widened': [text.regex(/^[A-Z]{3}$/), text.regex(/^[A-Z]{3,4}$/), CONSUMERS],
  'a prefix is required': [text.min(8), text.min(8).startsWith('cus_'), PRODUCERS],
  'a length is raised': [text.max(100), text.max(2000), CONSUMERS],
  'a string becomes an enum': [text, z.enum(['EUR', 'USD']), PRODUCERS],
  'an enum gains a value': [z.enum(['a', 'b']), z.enum(['a', 'b', 'c']), CONSUMERS],
  'an enum value is renamed': [z.enum(['a', 'b']), z.enum(['a', 'c']), NONE],
  'literals become an enum': [z.union([z.literal('a'), z.literal('b')]), z.enum(['b', 'a']), ANY],
  'a flag becomes an enum': [z.boolean(), z.enum(['on', 'off']), NONE],
  'a number becomes an integer': [z.number(), z.int(), PRODUCERS],
  'zero is allowed': [z.int().positive(), z.int().nonnegative(), CONSUMERS],
  'an integer gets 32 bits': [z.int(), z.int32(), PRODUCERS],
  'a step gets finer': [z.number().multipleOf(0.05), z.number().multipleOf(0.01), CONSUMERS],
  'an id may be a string': [z.int(), z.union([z.int(), text]), CONSUMERS],
  'a value becomes a list': [z.email(), z.array(z.email()), NONE],
  'a list gets a limit': [z.array(line), z.array(line).max(500), PRODUCERS],
  'an item gains a field': [z.array(line), z.array(line.extend({ tax: z.int() })), PRODUCERS],
  'a tuple grows': [z.tuple([text, text]), z.tuple([text, text, z.int().optional()]), CONSUMERS],
  "a record's values are typed": [z.record(text, z.unknown()), z.record(text, text), PRODUCERS],
  "a record's keys are checked": [z.record(text, line), z.record(z.uuid(), line), PRODUCERS],
  'an object becomes strict': [address, address.strict(), ANY],
  'an object becomes partial': [address, address.partial(), CONSUMERS],
  'a nested field is renamed': [z.object({ a: text }), z.object({ b: text }), NONE],
  'an intersection is merged': [z.intersection(address, line), address.extend(line.shape), ANY],
  'a union of 15 gains a branch': [events(15), events(16), CONSUMERS],
  'a union of 40 loses a branch': [events(40), events(39), PRODUCERS],
  'every branch gains a field': [events(20), events(20, { by: z.email() }), PRODUCERS],
  'a union without a tag changes': [
    z.union([address, line]),
    z.union([address, line.extend({ cents: z.number() })]),
    CONSUMERS,
  ],
  "a tree's label becomes nullable": [tree(text), tree(text.nullable()), CONSUMERS],
  'anything becomes JSON': [z.unknown(), z.json(), ANY],
};

/** zod checks these by code, so only what JSON Schema says of them can be proved. */
const WITHOUT_PARSE = ['an address may be IPv6', 'a step gets finer'];

const definition = (field, name) => ({
  name: 'job',
  parse: !WITHOUT_PARSE.includes(name),
  versions: { 1: z.object({ ...job, ...(field && { field }) }) },
});

export const zodChanges = Object.entries(CHANGES).map(([name, [before, after, deployOrder]]) => ({
  name,
  deployed: definition(before, name),
  proposed: definition(after, name),
  deployOrder,
}));
