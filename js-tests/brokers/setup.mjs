import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, before } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { systemClock } from '../../pkg/esm/internals.js';
import { tcpProxy } from '../support/tcp-proxy.mjs';
import { until } from '../support/until.mjs';

/** Our clock and a server's are read a moment apart, and each rounds. */
export const CLOCK_SLACK_MS = 20;

/** What a producer would hand to a transport. */
export function outgoing(text, rest = {}) {
  return { body: Buffer.from(text), deduplicationId: randomUUID(), ...rest };
}

/** Time runs ten times as fast, so that a test can sit through a default deadline. */
export const fastClock = {
  ...systemClock,
  setTimer: (ms, ...rest) => systemClock.setTimer(ms / 10, ...rest),
};

export const numbered = (count) => Array.from({ length: count }, (_, n) => `{"n":${n}}`);

/** Starts the driver's server for the enclosing `describe`. Its tests then call `setup(t)`. */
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
  async function setup(t, { queueOptions, withProxy, redeliverAfterMs } = {}) {
    const proxy = withProxy ? await tcpProxy(server.port) : undefined;
    const broker = await driver.connect((proxy ?? server).port, { redeliverAfterMs });
    const workers = [];
    const errors = [];
    t.after(async () => {
      await Promise.all(workers.map((worker) => worker.stop()));
      await broker.close();
      proxy?.close();
    });
    const queue = await broker.createQueue(queueOptions);
    const transport = broker.transport(queue);
    return {
      broker,
      queue,
      transport,
      proxy,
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
  return Object.assign(setup, { driver, port: () => server.port, server: () => server });
}
