// Each pattern of BullMQ's own manual, with one handler: under a plain Worker, and under each of ours.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  DelayedError,
  FlowProducer,
  UnrecoverableError,
  WaitingChildrenError,
  WaitingError,
  Worker,
} from 'bullmq';
import { defineCatalog } from 'queue-contract';
import { bullmqProcessor, bullmqWorker } from 'queue-contract/bullmq';
import { createRouter } from 'queue-contract/consumer';
import { memoryStore } from 'queue-contract/testing';
import { until } from '../support/until.mjs';
import * as driver from './drivers/bullmq.mjs';
import { useServer } from './setup.mjs';

const schema = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };
const keyless = defineCatalog({ name: 'jobs', contracts: { job: schema } });
const keyed = defineCatalog({
  name: 'jobs',
  contracts: { job: { schema, idempotencyKey: ['id'] } },
});

const handlersOf = (run) => ({ job: (_, { job, token, signal }) => run(job, token, signal) });
/** One retry is allowed, so a pattern that spent attempts of ours would end as a dead letter. */
const recording = (catalog, run, store) => ({
  ...{ name: 'jobs', catalog, store, handlers: handlersOf(run) },
  retry: { maxAttempts: 2, baseMs: 10 },
});

const PROCESSORS = {
  'a plain Worker': (run) => (job, token, signal) => run(job, token, signal),
  'no store': (run) => bullmqProcessor({ catalog: keyless, handlers: handlersOf(run) }),
  'records, without a key': (run, store) =>
    bullmqProcessor({ ...recording(keyless, run, store), returnResults: true }),
  'records, with a key': (run, store) =>
    bullmqProcessor({ ...recording(keyed, run, store), returnResults: true }),
  'records, in a minified bundle': (run, store) =>
    PROCESSORS['records, with a key'](withRenamedErrors(run), store),
};

/** A minifier renames BullMQ's classes, and each of its errors takes its name from its class. */
function withRenamedErrors(run) {
  return async (...given) => {
    try {
      return await run(...given);
    } catch (error) {
      throw Object.assign(error, { name: 'r', constructor: class r {} });
    }
  };
}

/** `run` says what it sees by `log`. The job that `add` returns must complete. */
const PATTERNS = {
  'steps, kept by updateData across a failure': {
    expected: ['step 0', 'step 1'],
    add: (queue) => queue.add('job', { id: '1', step: 0 }, { attempts: 2 }),
    async run({ job, log }) {
      log(`step ${job.data.step}`);
      if (job.data.step === 1) return;
      await job.updateData({ ...job.data, step: 1 });
      throw new Error('The next step has failed.');
    },
  },
  'delays between steps': {
    expected: ['step 0', 'step 1 waited', 'step 2 waited', 'step 3 waited'],
    async run({ job, token, log }) {
      const { step = 0, due } = job.data;
      log(`step ${step}${Date.now() >= due ? ' waited' : ''}`);
      if (step === 3) return;
      await job.updateData({ ...job.data, step: step + 1, due: Date.now() + 50 });
      await job.moveToDelayed(job.data.due, token);
      throw new DelayedError();
    },
  },
  'a delayed job that is promoted': {
    expected: ['run', 'run'],
    async add(queue) {
      const job = await queue.add('job', { id: '1' });
      await until(() => job.isDelayed());
      await job.promote();
      return job;
    },
    async run({ job, token, log }) {
      if (log('run') > 1) return;
      await job.moveToDelayed(Date.now() + 3_600_000, token);
      throw new DelayedError();
    },
  },
  'a rate limit of its own': {
    expected: ['run', 'run', 'run', 'run'],
    limiter: { max: 100, duration: 10 },
    async run({ queue, log }) {
      if (log('run') > 3) return;
      await queue.rateLimit(50);
      throw Worker.RateLimitError();
    },
  },
  'going back to wait': {
    expected: ['run', 'run', 'run', 'run'],
    async run({ job, token, log }) {
      if (log('run') > 3) return;
      await job.moveToWait(token);
      throw new WaitingError();
    },
  },
  'children that a job adds and waits for': {
    expected: ['1 0', 'c0 0', '1 1', 'c1 0', '1 2', 'c2 0', '1 3', 'c0,c1,c2'],
    async run({ job, token, queue, log }) {
      const { id, step = 0 } = job.data;
      log(`${id} ${step}`);
      if (job.parent) return id;
      if (step === 3) return void log(`${Object.values(await job.getChildrenValues()).sort()}`);
      const parent = { id: job.id, queue: job.queueQualifiedName };
      await queue.add('job', { id: `c${step}` }, { parent });
      await job.updateData({ id, step: step + 1 });
      if (await job.moveToWaitingChildren(token)) throw new WaitingChildrenError();
    },
  },
  'a flow': {
    expected: ['child', 'parent', '7'],
    async add(queue, redis) {
      const flows = new FlowProducer({ connection: redis });
      const node = (id) => ({ name: 'job', queueName: queue.name, data: { id } });
      const { job } = await flows.add({ ...node('parent'), children: [node('child')] });
      await flows.close();
      return job;
    },
    async run({ job, log }) {
      log(job.data.id);
      return job.parent ? 7 : void log(`${Object.values(await job.getChildrenValues())}`);
    },
  },
  deduplication: {
    expected: ['1', '3'],
    async add(queue) {
      const add = (id) => queue.add('job', { id }, { deduplication: { id: 'same' }, delay: 500 });
      const [first] = [await add('1'), await add('2')];
      await until(() => first.isCompleted());
      return add('3');
    },
    run: ({ job, log }) => void log(job.data.id),
  },
  'a job id that is used again': {
    expected: ['1', '2'],
    async add(queue) {
      await queue.add('job', { id: '1' }, { jobId: 'sync', removeOnComplete: true });
      await until(async () => !(await queue.getJob('sync')));
      return queue.add('job', { id: '2' }, { jobId: 'sync' });
    },
    run: ({ job, log }) => void log(job.data.id),
  },
  'progress, logs and a result': {
    expected: [],
    ending: { progress: 50, returnvalue: { pages: 3 }, logs: ['halfway'] },
    async run({ job }) {
      await job.updateProgress(50);
      await job.log('halfway');
      return { pages: 3 };
    },
  },
  'an unrecoverable error': {
    expected: ['run'],
    ending: { state: 'failed' },
    add: (queue) => queue.add('job', { id: '1' }, { attempts: 3 }),
    run({ log }) {
      log('run');
      throw new UnrecoverableError('No retry can help.');
    },
  },
  cancelling: {
    expected: ['aborted'],
    needsOwnWorker: true,
    async run({ job, signal, worker, log }) {
      sleep(10).then(() => worker.cancelJob(job.id));
      await once(signal, 'abort');
      log('aborted');
    },
  },
};

describe("BullMQ's patterns", { skip: driver.skip, concurrency: 4 }, () => {
  const setupBroker = useServer(driver);

  async function play(t, pattern, start) {
    let stop;
    t.after(() => stop?.());
    const { broker, queue: name } = await setupBroker(t);
    const [queue, store, seen, errors] = [broker.native(name), memoryStore(), [], []];
    const log = (line) => seen.push(line);
    const run = (job, token, signal) => pattern.run({ job, token, signal, queue, worker, log });
    const onError = (error) => errors.push(error);
    const worker = await start({ name, connection: broker.connection, run, store, onError });
    stop = () => worker.close?.() ?? worker.stop();
    const { id } = await (pattern.add?.(queue, broker.redis) ?? queue.add('job', { id: '1' }));
    const job = await until(async () => {
      const latest = await queue.getJob(id);
      return latest.finishedOn && latest;
    }, 20_000);
    const { logs } = await queue.getJobLogs(id);
    const { progress, returnvalue } = job;
    assert.deepEqual(
      { state: await job.getState(), progress, returnvalue, logs, seen, errors },
      {
        state: 'completed',
        progress: 0,
        returnvalue: null,
        logs: [],
        ...pattern.ending,
        seen: pattern.expected,
        errors: [],
      },
    );
  }

  for (const [title, pattern] of Object.entries(PATTERNS)) {
    const { limiter } = pattern;
    for (const [setting, processorOf] of Object.entries(PROCESSORS)) {
      it(`${title}: ${setting}`, (t) =>
        play(t, pattern, ({ name, connection, run, store, onError }) =>
          new Worker(name, processorOf(run, store), { connection, limiter }).on('error', onError),
        ));
    }
    if (pattern.needsOwnWorker) continue;
    it(`${title}: bullmqWorker`, (t) =>
      play(t, pattern, ({ name, connection, run, store, onError }) =>
        bullmqWorker(connection, {
          ...{ queue: name, onError, returnResults: true },
          consumer: createRouter(recording(keyed, run, store)),
          rateLimit: limiter && { max: limiter.max, perMs: limiter.duration },
        }),
      ));
  }

  for (const mode of ['plain', 'unrecorded', 'recorded']) {
    for (const useWorkerThreads of [false, true]) {
      it(`a sandbox in a ${useWorkerThreads ? 'thread' : 'process'}: ${mode}`, (t) => {
        const file = new URL('./sandboxed-processor.mjs', import.meta.url);
        const pattern = {
          expected: [],
          ending: { progress: 3, returnvalue: 'done', logs: ['0', '1', '2', '3'] },
          add: (queue) => queue.add('job', { mode, step: 0 }),
        };
        return play(t, pattern, ({ name, connection, onError }) =>
          new Worker(name, file, { connection, useWorkerThreads }).on('error', onError),
        );
      });
    }
  }
});
