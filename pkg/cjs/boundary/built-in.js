"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.anyJson = exports.userReminder = exports.weeklyDigest = void 0;
const contract_js_1 = require("./contract.js");
const id = { type: 'string', minLength: 1 };
exports.weeklyDigest = (0, contract_js_1.builtInContract)({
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
exports.userReminder = (0, contract_js_1.builtInContract)({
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
exports.anyJson = (0, contract_js_1.builtInContract)({ name: 'JSON', schema: {}, maxBytes: 16 * 1024 * 1024 });
