import { type Processor, Queue, Worker } from 'bullmq';
import { createHandlers } from '../handlers.js';
import type { Job } from '../jobs.js';
import { connection } from '../services.js';

const defaultJobOptions = { attempts: 3, backoff: { type: 'exponential', delay: 1000 } };
export const queue = new Queue('photos', { connection, defaultJobOptions });

export const add = ({ name, data }: Job): Promise<unknown> => queue.add(name, data);
export const addAll = (jobs: Job[]): Promise<unknown> => queue.addBulk(jobs);

export function work(): Worker {
  const handlers = createHandlers(add);
  const processor: Processor = ({ name, data }) => handlers[name as Job['name']](data as never);
  return new Worker('photos', processor, { connection, concurrency: 4 });
}
