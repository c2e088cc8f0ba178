import { Queue, Worker } from 'bullmq';
import { type BullmqHandlers, bullmqProcessor, bullmqTransport } from 'queue-contract/bullmq';
import { postgresStore } from 'queue-contract/postgres';
import { createProducer } from 'queue-contract/producer';
import { catalog } from '../contracts.js';
import { createHandlers } from '../handlers.js';
import type { Job, Payloads } from '../jobs.js';
import { charge, connection, pool } from '../services.js';

const defaultJobOptions = { attempts: 3, backoff: { type: 'exponential', delay: 1000 } };
export const queue = new Queue('photos', { connection, defaultJobOptions });
const producer = createProducer({ catalog, transport: bullmqTransport(queue) });

export const add = ({ name, data }: Job): Promise<unknown> => producer.publish(name, data);
export const addAll = (jobs: Job[]): Promise<unknown> => producer.publishAll(jobs);

export function work(): Worker {
  const handlers: BullmqHandlers<Payloads> = createHandlers(add);
  handlers.charge = (job, ctx) => ctx.once('card', () => charge(job), { ifUncertain: 'review' });
  const records = { name: 'photos', store: postgresStore(pool), recorded: ['charge'] } as const;
  const processor = bullmqProcessor({ catalog, handlers, ...records, prune: true });
  return new Worker('photos', processor, { connection, concurrency: 4 });
}
