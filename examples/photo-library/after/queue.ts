import { Queue, Worker } from 'bullmq';
import { type BullmqHandlers, bullmqProcessor, bullmqTransport } from 'queue-contract/bullmq';
import { createProducer } from 'queue-contract/producer';
import { catalog } from '../contracts.js';
import { createHandlers } from '../handlers.js';
import type { Job, Payloads } from '../jobs.js';
import { connection } from '../services.js';

const defaultJobOptions = { attempts: 3, backoff: { type: 'exponential', delay: 1000 } };
export const queue = new Queue('photos', { connection, defaultJobOptions });
const producer = createProducer({ catalog, transport: bullmqTransport(queue) });

export const add = ({ name, data }: Job): Promise<unknown> => producer.publish(name, data);
export const addAll = (jobs: Job[]): Promise<unknown> => producer.publishAll(jobs);

export function work(): Worker {
  const handlers: BullmqHandlers<Payloads> = createHandlers(add);
  const processor = bullmqProcessor({ catalog, handlers });
  return new Worker('photos', processor, { connection, concurrency: 4 });
}
