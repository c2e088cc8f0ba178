// It uses no schema library, since their own types may need a newer compiler than ours do.
import { decodeForConsume, defineCatalog, defineContract } from 'queue-contract';
import { createConsumer, createRouter } from 'queue-contract/consumer';
import { memoryStore } from 'queue-contract/testing';

export * as compat from 'queue-contract/compat';
export * as producer from 'queue-contract/producer';
export * as store from 'queue-contract/store';

const contract = defineContract({
  name: 'invoice',
  schema: { type: 'object', properties: { cents: { type: 'integer' } }, required: ['cents'] },
  idempotencyKey: ['cents'],
});

export const cents: number = decodeForConsume('{"cents":1}', contract).cents;

createConsumer({
  name: 'billing',
  contract,
  store: memoryStore(),
  // @ts-expect-error: the handler's message has the contract's type.
  handler: (invoice): string => invoice.cents,
});

const catalog = defineCatalog({ name: 'billing', contracts: { invoice: contract } });
createRouter({
  name: 'billing',
  catalog,
  store: memoryStore(),
  handlers: { invoice: (job) => job.cents },
});
