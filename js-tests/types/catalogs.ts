import { Queue, Worker } from 'bullmq';
import {
  decodeForConsume,
  defineCatalog,
  defineContract,
  type MessagesOf,
  observeContract,
  type PayloadsByName,
} from 'queue-contract';
import { type BullmqHandlers, bullmqProcessor, bullmqTransport } from 'queue-contract/bullmq';
import { createRouter, type Handlers } from 'queue-contract/consumer';
import { createProducer } from 'queue-contract/producer';
import { memoryStore } from 'queue-contract/testing';
import { z } from 'zod';
import { same } from './same.js';

const invoice = defineContract({
  name: 'invoice',
  schema: z.object({ cents: z.int().default(0) }),
});
const catalog = defineCatalog({
  name: 'media',
  contracts: {
    thumbnail: z.object({ id: z.string() }),
    tag: { type: 'object', properties: { tag: { type: 'string' } }, required: ['tag'] },
    index: { schema: z.object({ at: z.date() }), idempotencyKey: ['at'] },
    invoice,
  },
});
type Messages = MessagesOf<typeof catalog>;
same<Messages['thumbnail'], { id: string }>(true);
same<Messages['tag'], { tag: string }>(true);
same<Messages['index'], { at: Date }>(true);
same<Messages['invoice'], { cents: number }>(true);

export const id: string = decodeForConsume('', catalog.contracts.thumbnail).id;
export const tag: string = decodeForConsume('', catalog.contractFor('tag')).tag;
const any = decodeForConsume('', catalog.contractFor(id));
same<typeof any, Messages[keyof Messages]>(true);
observeContract(catalog).observe('tag', {});

const producer = createProducer({ catalog, transport: bullmqTransport(new Queue('media')) });
producer.publish('invoice', {}, { native: { priority: 1 }, id: 'again' });
producer.publishAll('thumbnail', [{ id }]);
producer.publishAll([
  { name: 'thumbnail', data: { id } },
  { name: 'tag', data: { tag } },
]);
// @ts-expect-error: the payload is another type's.
producer.publish('thumbnail', { tag });
// @ts-expect-error: likewise.
producer.publishAll([{ name: 'thumbnail', data: { tag } }]);
// @ts-expect-error: there is no such type.
producer.publish('thumbnails', { id });

const [name, store] = ['media', memoryStore()];
const handlers: Handlers<Messages> = {
  thumbnail: (job) => job.id,
  tag: (job, ctx) => ctx.once('tag', () => job.tag, { ifUncertain: 'review' }),
  index: (job) => job.at.getTime(),
  invoice: { handler: (job) => job.cents, timeoutMs: Infinity, tenant: (job) => `${job.cents}` },
};
createRouter({
  name,
  catalog,
  store,
  handlers,
  tenant: (job) => ('id' in job ? job.id : undefined),
});
createRouter({ name, catalog, store, handlers, types: ['tag'] });
createRouter({ name, catalog, store, types: ['tag'], handlers: { tag: (job) => job.tag } });
// @ts-expect-error: three handlers are missing.
createRouter({ name, catalog, store, handlers: { tag: handlers.tag } });
new Worker('media', bullmqProcessor({ catalog, handlers }));
bullmqProcessor({ name, catalog, handlers, store, recorded: ['invoice'] });
bullmqProcessor({
  catalog,
  types: ['tag'],
  handlers: { tag: (_, { job, token }) => job.moveToWait(token) },
});
// @ts-expect-error: there is no such type.
bullmqProcessor({ name, catalog, handlers, store, recorded: ['bill'] });
// @ts-expect-error: the handler is for another payload.
bullmqProcessor({ catalog, types: ['tag'], handlers: { tag: (job: { id: string }) => job.id } });

enum Name {
  Scan = 'scan',
  Clean = 'clean',
}
type Jobs = { name: Name.Scan; data: { folder: string } } | { name: Name.Clean };
const stated = defineCatalog<PayloadsByName<Jobs>>({ name, contracts: { scan: {}, clean: {} } });
// @ts-expect-error: the catalog is stale, and lacks a type.
defineCatalog<PayloadsByName<Jobs>>({ name, contracts: { scan: {} } });
const byEnum: BullmqHandlers<MessagesOf<typeof stated>> = {
  [Name.Scan]: (job) => job.folder,
  [Name.Clean]() {},
};
bullmqProcessor({ catalog: stated, handlers: byEnum });
const ofJobs = createProducer({ catalog: stated, transport: bullmqTransport(new Queue('media')) });
ofJobs.publish(Name.Clean);
export const addAll = (jobs: Jobs[]) => ofJobs.publishAll(jobs);

const lacking = createProducer({
  catalog: defineCatalog({
    name,
    contracts: { empty: z.object({}), optional: z.object({ id: z.string() }).optional() },
  }),
  transport: bullmqTransport(new Queue('media')),
});
lacking.publish('empty');
// @ts-expect-error: it would be sent as `{}`, which has no id.
lacking.publish('optional');

const withBigIntegers = defineCatalog({
  name,
  contracts: { count: { schema: { type: 'integer' }, bigIntegers: true } },
});
same<MessagesOf<typeof withBigIntegers>['count'], number | bigint>(true);
