import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, before } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/until.mjs';
import { cableTo } from './cable.mjs';

/** What a producer would hand to a transport. */
export function outgoing(text, rest = {}) {
  return { body: Buffer.from(text), deduplicationId: randomUUID(), ...rest };
}

export const numbered = (count) => Array.from({ length: count }, (_, n) => `{"n":${n}}`);

/** Starts the driver's server for the enclosing `describe`. Its tests then call `rig(t)`. */
export function useServer(driver) {
  let server;
  const warnings = [];
  const hear = (warning) => warnings.push(warning.message);
  before(async () => {
    process.on('warning', hear);
    server = await driver.startServer();
  });
  after(() => {
    process.off('warning', hear);
    return server?.stop();
  });

  /** A connection and a new queue. They, and the workers from `start`, end with the test. */
  async function rig(t, { queueOptions, withCable, redeliverAfterMs } = {}) {
    const cable = withCable ? await cableTo(server.port) : undefined;
    const broker = await driver.connect((cable ?? server).port, { redeliverAfterMs });
    const workers = [];
    const errors = [];
    t.after(async () => {
      await Promise.all(workers.map((worker) => worker.stop()));
      await broker.close();
      cable?.pull();
    });
    const queue = await broker.createQueue(queueOptions);
    const transport = broker.transport(queue);
    return {
      broker,
      queue,
      transport,
      cable,
      errors,
      async send(...texts) {
        for (const text of texts) await transport.send(outgoing(text));
      },
      async start(consumer, options) {
        const onError = (error) => errors.push(error);
        const worker = await broker.worker(queue, { consumer, onError, ...options });
        workers.push(worker);
        return worker;
      },
      /** Stops the workers, and checks that they left the broker nothing and met no trouble. */
      async assertSettled() {
        await Promise.all(workers.map((worker) => worker.stop()));
        await until(async () => (await broker.backlog(queue)) === 0, 10_000);
        assert.deepEqual(errors, []);
      },
      /** The process warnings that have named this queue. */
      async warnings() {
        await sleep(0);
        return warnings.filter((text) => text.includes(queue.split('/').at(-1)));
      },
    };
  }
  return Object.assign(rig, { driver, port: () => server.port });
}
