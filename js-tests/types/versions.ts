// Compiled, never run. A line under @ts-expect-error fails the test if it does compile.
import {
  type Contract,
  checkValue,
  decodeForConsume,
  defineContract,
  encodeForPublish,
  type MessageOf,
  tryDecodeForConsume,
  userReminder,
  type WeeklyDigest,
  weeklyDigest,
} from 'queue-contract';
import { z } from 'zod';
import { same } from './same.js';

declare const body: Uint8Array;

const v1 = z.object({ id: z.string(), cents: z.int() });
const v2 = z.strictObject({ schema_version: z.literal(2), id: z.string(), amount: z.string() });
const invoice = defineContract({ name: 'invoice', versions: { 1: v1, 2: v2 } });

type V1 = { schema_version: 1; id: string; cents: number };
type V2 = { schema_version: 2; id: string; amount: string };
same<MessageOf<typeof invoice>, V1 | V2>(true);
// @ts-expect-error the comparison itself can fail
same<MessageOf<typeof invoice>, V1>(true);

encodeForPublish({ schema_version: 1, id: 'a', cents: 1 }, invoice);
encodeForPublish({ schema_version: 2, id: 'a', amount: '1.00' }, invoice);
// @ts-expect-error a field of the wrong type
encodeForPublish({ schema_version: 1, id: 'a', cents: '1' }, invoice);
// @ts-expect-error a missing field
encodeForPublish({ schema_version: 1, id: 'a' }, invoice);
// @ts-expect-error a misspelled field
encodeForPublish({ schema_version: 1, id: 'a', cents: 1, nots: '' }, invoice);
// @ts-expect-error a field of the other version
encodeForPublish({ schema_version: 2, id: 'a', cents: 1 }, invoice);
// @ts-expect-error a version that the contract does not have
encodeForPublish({ schema_version: 3, id: 'a', cents: 1 }, invoice);
// @ts-expect-error no version
encodeForPublish({ id: 'a', cents: 1 }, invoice);

const message = decodeForConsume(body, invoice);
// @ts-expect-error not narrowed yet
message.cents;
if (message.schema_version === 1) same<typeof message, V1>(true);
else same<typeof message, V2>(true);

const result = tryDecodeForConsume(body, invoice);
if (result.ok) same<typeof result.value, V1 | V2>(true);
const checked = checkValue(JSON.parse('{}'), invoice);
same<typeof checked, V1 | V2>(true);

const renamed = defineContract({
  name: 'invoice',
  versionField: 'v',
  defaultVersion: 1,
  versions: { 1: v1, '2': z.object({ amount: z.string() }) },
});
type Renamed = { v?: 1; id: string; cents: number } | { v: 2; amount: string };
same<MessageOf<typeof renamed>, Renamed>(true);

const union = defineContract({
  name: 'notice',
  versions: {
    1: z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('mail'), to: z.email() }),
      z.object({ kind: z.literal('sms'), phone: z.string() }),
    ]),
  },
});
const notice = decodeForConsume(body, union);
if (notice.kind === 'sms') notice.phone satisfies string;

// with() keeps the type, adds versions to it, or replaces them.
const larger = invoice.with({ maxBytes: 1_048_576 });
same<MessageOf<typeof larger>, V1 | V2>(true);
const grown = renamed.with({ versions: { 3: z.object({ total: z.number() }) } });
same<MessageOf<typeof grown>, Renamed | { v: 3; total: number }>(true);
const replaced = renamed.with({ versions: { 1: z.object({ id: z.number() }) } });
same<MessageOf<typeof replaced>, { v?: 1; id: number } | { v: 2; amount: string }>(true);
const digest2 = weeklyDigest.with({ versions: { 2: v2 }, publishVersions: [1] });
same<MessageOf<typeof digest2>, WeeklyDigest | V2>(true);
const unversioned = defineContract({ name: 'a', schema: v1 }).with({ schema: v2 });
same<MessageOf<typeof unversioned>, V2>(true);

const base = weeklyDigest.versions[1];
const extension = {
  versions: { 1: { ...base, properties: { ...base.properties, locale: { type: 'string' } } } },
};
const extended = weeklyDigest.with(extension);
same<MessageOf<typeof extended>, unknown>(true);
const stated = weeklyDigest.with<WeeklyDigest & { locale?: string }>(extension);
decodeForConsume(body, stated).locale satisfies string | undefined;

[invoice, renamed, union, grown, weeklyDigest, userReminder] satisfies Contract[];
invoice satisfies Contract<V1 | V2>;
// @ts-expect-error another contract's messages
weeklyDigest satisfies Contract<V1>;
// @ts-expect-error a misspelled setting
defineContract({ name: 'invoice', versions: { 1: v1 }, idempotencykey: ['id'] });
// @ts-expect-error a misspelled setting
invoice.with({ maxbytes: 1 });
// @ts-expect-error contracts are read-only
invoice.maxBytes = 1;

// The built-in digest is open: it takes other fields, in a literal or in the caller's own interface.
interface OwnDigest {
  schema_version: 1;
  job_id: string;
  customer_id: string;
  digest_ref: string;
  locale: string;
}
declare const own: OwnDigest;
encodeForPublish(own);
encodeForPublish(own, weeklyDigest);
encodeForPublish({ schema_version: 1, job_id: 'a', customer_id: 'b', digest_ref: 'c', week: 7 });
// @ts-expect-error a missing field
encodeForPublish({ schema_version: 1, job_id: 'a', customer_id: 'b', week: 7 });
const digest = decodeForConsume(body);
// @ts-expect-error a misspelled field
digest.custmer_id;
if ('locale' in digest) same<typeof digest.locale, unknown>(true);

// A team's own wrapper keeps the types.
function ownContract<const S extends object>(name: string, schema: S) {
  return defineContract({ name, versions: { 1: schema }, unknownFields: 'reject-on-publish' });
}
const wrapped = ownContract('invoice', v1);
same<MessageOf<typeof wrapped>, V1>(true);
function ownZodContract<S extends z.ZodType>(schema: S) {
  return defineContract({ name: 'a', schema });
}
const wrappedZod = ownZodContract(v2);
same<MessageOf<typeof wrappedZod>, V2>(true);
function roundTrip<Message>(value: Message, contract: Contract<Message>): Message {
  return decodeForConsume(encodeForPublish(value, contract), contract.with({ maxBytes: 1024 }));
}
roundTrip(own, weeklyDigest);

// A version field that is a pointer is typed where it points.
const nested = defineContract({
  name: 'a',
  versions: { 1: z.object({ id: z.string() }) },
  versionField: '/meta/v',
});
same<MessageOf<typeof nested>, { id: string; meta: { v: 1 } }>(true);
