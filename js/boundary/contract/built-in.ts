import { uncheckedContract } from './contract.js';
import type { Contract } from './contract-types.js';

interface WeeklyDigestFields {
  schema_version: 1;
  job_id: string;
  customer_id: string;
  /** Names the digest's data, which is stored elsewhere. */
  digest_ref: string;
}

// The second member admits a literal with other fields. Alone, it would refuse a caller's own
// interface, which never has an index signature, and would let a misspelled field be read.
/** Asks for one customer's weekly digest. Other fields are kept, and count toward the size. */
export type WeeklyDigest = WeeklyDigestFields | (WeeklyDigestFields & { [field: string]: unknown });

/** Asks for one reminder. Other fields are refused. */
export interface UserReminder {
  schema_version?: 1;
  reminder_id: string;
  user_id: string;
  template_id: string;
  event_id: string;
  attachment_ids?: string[];
  template_version?: number;
}

const id = { type: 'string', minLength: 1 };

export const weeklyDigest = /* @__PURE__ */ uncheckedContract({
  name: 'weeklyDigest',
  versions: {
    1: {
      type: 'object',
      properties: { schema_version: { const: 1 }, job_id: id, customer_id: id, digest_ref: id },
      required: ['schema_version', 'job_id', 'customer_id', 'digest_ref'],
    },
  },
  idempotencyKey: ['customer_id', 'job_id'],
  subject: 'customer_id',
}) as Contract<WeeklyDigest, 'schema_version'>;

export const userReminder = /* @__PURE__ */ uncheckedContract({
  name: 'userReminder',
  versions: {
    1: {
      type: 'object',
      properties: {
        schema_version: { const: 1 },
        reminder_id: id,
        user_id: id,
        template_id: id,
        event_id: id,
        attachment_ids: { type: 'array', items: { type: 'string', minLength: 1, maxLength: 256 } },
        template_version: { type: 'integer', minimum: 1 },
      },
      required: ['reminder_id', 'user_id', 'template_id', 'event_id'],
      additionalProperties: false,
    },
  },
  auditFields: ['reminder_id'],
  defaultVersion: 1,
  idempotencyKey: ['event_id'],
  subject: 'user_id',
}) as Contract<UserReminder, 'schema_version'>;

/** Applies the wire rules alone. Our other modules use it for canonical bytes to hash or store. */
export const anyJson = /* @__PURE__ */ uncheckedContract({
  name: 'JSON',
  schema: {},
  maxBytes: 16_777_216,
});

/** The same, with a name that says in an error that the fault is not the inner message's. */
export const anyEnvelope = /* @__PURE__ */ uncheckedContract({
  name: 'envelope',
  schema: {},
  maxBytes: 16_777_216,
});

/** The same as `anyJson`, for another sender's JSON, in which an id may be a 64-bit number. */
export const anyPayload = /* @__PURE__ */ uncheckedContract({
  name: 'JSON',
  schema: {},
  maxBytes: 16_777_216,
  bigIntegers: true,
});
