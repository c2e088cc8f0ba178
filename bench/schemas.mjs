// The rules for the messages of messages.mjs, as a service that uses zod would write them.
import { z } from 'zod';

const id = z.string().min(1);
const version = z.literal(1);
const count = z.int().min(0);
const currency = z.enum(['EUR', 'USD', 'JPY']);
const plan = z.enum(['free', 'team', 'enterprise']);

export const digest = z.looseObject({
  schema_version: version,
  job_id: id,
  customer_id: id,
  digest_ref: id,
});

export const reminder = z.strictObject({
  schema_version: version.optional(),
  reminder_id: id,
  user_id: id,
  template_id: id,
  event_id: id,
  attachment_ids: z.array(id.max(256)).optional(),
  template_version: z.int().min(1).optional(),
});

export const payment = z.strictObject({
  schema_version: version,
  invoice: z.string().regex(/^INV-[0-9]{8}$/),
  payer: id.max(64),
  cents: count,
  currency,
  final: z.boolean(),
});

export const signUp = z.object({
  schema_version: version,
  user_id: z.uuid(),
  email: z.email(),
  plan,
  locale: z.enum(['en', 'de', 'fr', 'ja']),
  signed_up_at: z.iso.datetime(),
  referrer_id: z.uuid().optional(),
});

export const order = z.object({
  schema_version: version,
  order_id: z.uuid(),
  placed_at: z.iso.datetime(),
  currency,
  customer: z.object({ id: z.uuid(), email: z.email(), name: id }),
  ship_to: z.object({ street: id, city: id, postcode: id, country: z.string().length(2) }),
  lines: z
    .array(
      z.object({
        sku: z.string().regex(/^SKU-\d{6}$/),
        description: id.max(200),
        quantity: z.int().min(1),
        unit_price: z.number().positive(),
        tax: z.enum(['standard', 'reduced', 'exempt']),
      }),
    )
    .min(1),
});

const event = (type, fields) =>
  z.object({ type: z.literal(type), account_id: z.uuid(), at: z.iso.datetime(), ...fields });

export const accountEvent = z.discriminatedUnion('type', [
  event('account.opened', { email: z.email(), plan }),
  event('account.closed', { reason: id }),
  event('email.changed', { from: z.email(), to: z.email() }),
  event('plan.changed', { plan, seats: count }),
  event('member.invited', { email: z.email(), role: z.enum(['viewer', 'editor', 'admin']) }),
  event('member.removed', { member_id: z.uuid() }),
  event('invoice.issued', { invoice_id: z.uuid(), cents: count, due_at: z.iso.datetime() }),
  event('invoice.paid', { invoice_id: z.uuid(), cents: count }),
  event('payment.failed', { invoice_id: z.uuid(), attempt: count, final: z.boolean() }),
  event('key.created', { key_id: id, scopes: z.array(id) }),
  event('key.revoked', { key_id: id }),
  event('export.ready', { file: id, rows: count }),
]);

export const records = z.strictObject({
  schema_version: version,
  batch: id,
  items: z.array(
    z.strictObject({
      id: count,
      sku: id,
      title: id.max(200),
      price: z.number().min(0),
      in_stock: z.boolean(),
      tags: z.array(id),
      note: z.string().optional(),
    }),
  ),
});

export const article = z.strictObject({ schema_version: version, slug: id, text: id });
