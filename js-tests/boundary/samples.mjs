import { defineContract } from 'queue-contract';

export const digest = {
  schema_version: 1,
  job_id: 'digest-2026-08-10-customer-0042',
  customer_id: 'customer_0042',
  digest_ref: 'digest_91af',
};

/** Applies the wire rules, and no schema. */
export const anything = defineContract({ name: 'anything', schema: true });
