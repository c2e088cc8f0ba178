export const digest = (number = 42, extra = {}) => ({
  schema_version: 1,
  job_id: `digest-2026-08-10-${number}`,
  customer_id: `customer_${number}`,
  digest_ref: `digest_${number}`,
  ...extra,
});

export const digests = (count) => Array.from({ length: count }, (_, number) => digest(number));

export const reminder = (extra = {}) => ({
  reminder_id: 'reminder_1',
  user_id: 'user_7',
  template_id: 'renewal',
  event_id: 'event_1',
  ...extra,
});
