// A processor that BullMQ runs in a sandbox. The job says how it is to be run.
import { DelayedError } from 'bullmq';
import { defineCatalog } from 'queue-contract';
import { bullmqProcessor } from 'queue-contract/bullmq';
import { memoryStore } from 'queue-contract/testing';

async function run(job, token) {
  const { step } = job.data;
  await job.log(String(step));
  await job.updateProgress(step);
  if (step === 3) return 'done';
  await job.updateData({ ...job.data, step: step + 1 });
  await job.moveToDelayed(Date.now() + 20, token);
  throw new DelayedError();
}

const catalog = defineCatalog({ name: 'jobs', contracts: { job: { type: 'object' } } });
const handlers = { job: (_, { job, token }) => run(job, token) };
const records = { name: 'jobs', store: memoryStore(), retry: { maxAttempts: 1 } };
const processors = {
  plain: run,
  unrecorded: bullmqProcessor({ catalog, handlers }),
  recorded: bullmqProcessor({ catalog, handlers, ...records, returnResults: true }),
};

export default (job, token) => processors[job.data.mode](job, token);
