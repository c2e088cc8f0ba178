import { uncheckedContract } from './contract.js';
import type { Contract } from './contract-types.js';

interface WeeklyDigestFields {
  schema_version: 1;
  job_id: string;
  customer_id: string;
  /** Names the digest's data, which is stored elsewhere. */
  digest_ref: string;
}

// The union's second member allows an object literal with extra fields. That member alone would
// reject a caller's own interface, which has no index signature. It would also let code read a
// misspelled field without a type error.
/** A request for one customer's weekly digest. Extra fields are kept, and count toward the size. */
export type WeeklyDigest = WeeklyDigestFields | (WeeklyDigestFields & { [field: string]: unknown });

/** A request to send one reminder. Extra fields are refused. */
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

/**
 * The built-in contract for `WeeklyDigest` messages, and the default contract of encode and decode.
 * A job is identified by `customer_id` and `job_id`, and its subject is `customer_id`.
 */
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

/**
 * The built-in contract for `UserReminder` messages. A job is identified by `event_id`, and its
 * subject is `user_id`.
 */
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

/**
 * Accepts any JSON that meets the wire rules. It is used to get canonical bytes to hash or store.
 */
export const anyJson = /* @__PURE__ */ uncheckedContract({
  name: 'JSON',
  schema: {},
  maxBytes: 16_777_216,
});

/**
 * Like `anyJson`, but its name shows in an error that the envelope is at fault, not the message.
 */
export const anyEnvelope = /* @__PURE__ */ uncheckedContract({
  name: 'envelope',
  schema: {},
  maxBytes: 16_777_216,
});

/** Like `anyJson`, but for JSON from third parties, in which an id may be a 64-bit integer. */
export const anyPayload = /* @__PURE__ */ uncheckedContract({
  name: 'JSON',
  schema: {},
  maxBytes: 16_777_216,
  bigIntegers: true,
});
