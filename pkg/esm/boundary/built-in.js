import { builtInContract } from './contract.js';
const id = { type: 'string', minLength: 1 };
export const weeklyDigest = builtInContract({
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
});
export const userReminder = builtInContract({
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
                attachment_ids: { type: 'array', items: { ...id, maxLength: 256 } },
                template_version: { type: 'integer', minimum: 1 },
            },
            required: ['reminder_id', 'user_id', 'template_id', 'event_id'],
            additionalProperties: false,
        },
    },
    defaultVersion: 1,
    idempotencyKey: ['event_id'],
    subject: 'user_id',
    auditFields: ['reminder_id'],
});
/** Applies the wire rules alone. Our other modules use it for canonical bytes to hash or store. */
export const anyJson = builtInContract({ name: 'JSON', schema: {}, maxBytes: 16 * 1024 * 1024 });
