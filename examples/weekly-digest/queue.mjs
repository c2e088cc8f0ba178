// A module of its own, so that `queue-contract dead-letters redrive --to` can load it too.
import { Queue } from 'bullmq';
import { bullmqTransport } from 'queue-contract/bullmq';
import { setting } from './settings.mjs';

export const queue = new Queue('digests', { connection: { url: setting('REDIS_URL') } });
export const transport = bullmqTransport(queue);
