// What every adapter must do. Waits are asserted only from below, so a slow machine cannot fail them.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { weeklyDigest } from 'queue-contract';
import { createProducer } from 'queue-contract/producer';
import { digest } from '../producer/commands.mjs';
import { stalledFor } from '../support/stall.mjs';
import { until } from '../support/until.mjs';
import { warningsOf } from '../support/warnings.mjs';
import { lifecycle, lostConnections, silence } from './adapter-connections.mjs';
import { outcomes } from './adapter-outcomes.mjs';
import { pace } from './adapter-pace.mjs';
import { COMPLETED, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { fastClock, outgoing } from './setup.mjs';

export function adapterSuite(setup) {
  describe('outcomes', { concurrency: true }, () => outcomes(setup));
  describe('pace', { concurrency: true }, () => pace(setup));
  describe('stopping and reconnecting', { concurrency: true }, () => {
    lifecycle(setup);
    if (setup.driver.bypassesProxies) return;
    lostConnections(setup);
    silence(setup);
  });
  describe('options', () => options(setup));
  it('does not blame the broker for a stall of this process', async (t) => {
    const { broker, queue } = await setup(t);
    const transport = broker.transport(queue, { brokerTimeoutMs: 40_000, clock: fastClock });
    await stalledFor(4500, () => transport.send(outgoing('{}')));
    assert.equal(await broker.backlog(queue), 1);
  });
}

function options(setup) {
  it('refuses a misspelled member of an option', async (t) => {
    const { start } = await setup(t);
    const rateLimit = { max: 5, perMs: 1000, burst: 2 };
    await assert.rejects(
      start(scriptedConsumer(), { rateLimit }),
      /rateLimit has no option 'burst'/,
    );
  });

  it('carries the time of first publishing through a retry', async (t) => {
    const { transport, start } = await setup(t);
    const consumer = scriptedConsumer(({ count }) => (count === 1 ? retry(1) : COMPLETED));
    await transport.send({ body: Buffer.from('{}'), deduplicationId: 'a', publishedAt: 1234 });
    await start(consumer);
    await until(() => consumer.calls.length === 2);
    assert.deepEqual(
      consumer.calls.map(({ delivery }) => delivery.publishedAt),
      [1234, 1234],
    );
  });

  it('passes a groupId on, or says once that it cannot', async (t) => {
    const { transport, start } = await setup(t);
    const publishTwice = (options) =>
      createProducer({ contract: weeklyDigest, transport, ...options }).publishAllSettled([
        digest(1),
        digest(2),
      ]);
    assert.deepEqual(await warningsOf(() => publishTwice({})), []);
    const warnings = await warningsOf(() => publishTwice({ groupId: () => 'tenant' }));
    const { groupOf, groupsOnlyOnRequest } = setup.driver;
    if (!groupOf) {
      assert.match(
        warnings.join('\n'),
        /^UNSUPPORTED_OPTION: .* has no use for groupId, and ignores it.$/,
      );
      return;
    }
    const consumer = scriptedConsumer();
    await start(consumer);
    await until(() => consumer.calls.length === 4);
    const groups = consumer.calls.map(({ delivery }) => groupOf(delivery.native)?.length);
    const bySubject = groupsOnlyOnRequest ? undefined : 64;
    assert.deepEqual([warnings, groups], [[], [bySubject, bySubject, 64, 64]]);
  });
}
