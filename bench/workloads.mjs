// Each workload is a contract, the same rules for zod, and the values to rotate through.
import { z } from 'zod';
import { cdevents, missing } from '../js-tests/support/suites.mjs';
import { article, digest, hex, payment, records, reminder } from './messages.mjs';
import { api } from './subject.mjs';

const id = z.string().min(1);
const version = z.literal(1);
const many = (count, make) => Array.from({ length: count }, make);

/** A user's contract. Ajv and TypeBox get the JSON Schema that it holds. */
const own = (name, zod) => ({ contract: api.defineContract({ name, versions: { 1: zod } }), zod });

export const batches = own(
  'batch',
  z.strictObject({
    schema_version: version,
    batch: id,
    items: z.array(
      z.strictObject({
        id: z.int().min(0),
        sku: id,
        title: id.max(200),
        price: z.number().min(0),
        in_stock: z.boolean(),
        tags: z.array(id),
        note: z.string().optional(),
      }),
    ),
  }),
);

const payments = own(
  'payment',
  z.strictObject({
    schema_version: version,
    invoice: z.string().regex(/^INV-[0-9]{8}$/),
    payer: id.max(64),
    cents: z.int().min(0),
    currency: z.enum(['EUR', 'USD', 'JPY']),
    final: z.boolean(),
  }),
);

export const articles = own(
  'article',
  z.strictObject({ schema_version: version, slug: id, text: id }),
);

function realEvents() {
  const { refs, events } = cdevents();
  const { event, schema } = events.find(({ file }) => file === 'artifact_deleted.json');
  const vary = () => ({
    context: { ...event.context, id: hex(36) },
    subject: { ...event.subject, id: `pkg:golang/app@${hex(22)}` },
  });
  const contract = api.defineContract({ name: 'cdevent', schema, refs });
  return { name: 'cdevents', contract, refs, values: many(512, vary) };
}

if (missing('cdevents')) console.error(`Skipped: ${missing('cdevents')}`);

export const workloads = [
  {
    name: 'weeklyDigest',
    contract: api.weeklyDigest,
    zod: z.looseObject({ schema_version: version, job_id: id, customer_id: id, digest_ref: id }),
    values: many(2048, digest),
  },
  {
    name: 'userReminder',
    contract: api.userReminder,
    zod: z.strictObject({
      schema_version: version.optional(),
      reminder_id: id,
      user_id: id,
      template_id: id,
      event_id: id,
      attachment_ids: z.array(id.max(256)).optional(),
      template_version: z.int().min(1).optional(),
    }),
    values: many(2048, reminder),
  },
  { name: 'payment command', ...payments, values: many(2048, payment) },
  ...(missing('cdevents') ? [] : [realEvents()]),
  { name: 'few records', ...batches, values: many(256, () => records(4000)) },
  { name: 'many records', ...batches, values: many(16, () => records(240_000)) },
  { name: 'non-ASCII text', ...articles, values: many(16, () => article(240_000)) },
];
