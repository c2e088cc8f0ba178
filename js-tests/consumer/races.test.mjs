import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertHas, digest, gate, hearWarnings, onServer } from '../store/setup.mjs';
import { until } from '../support/until.mjs';
import { openOffice } from './worker-processes.mjs';

/** The workers drain one queue, four messages at a time each. */
async function drain(workers, bodies, onPutOff) {
  const queue = bodies.values();
  const outcomes = [];
  async function lane(worker) {
    for (const body of queue) outcomes.push({ ...(await worker.settle(body, onPutOff)), worker });
  }
  await Promise.all(Array(4).fill(workers).flat().map(lane));
  return outcomes;
}

function commands(count, effects) {
  const jobs = Array.from({ length: count }, (_, i) => `j${i}`).sort();
  return {
    jobs,
    bodies: jobs.map((job, i) => digest(job, { effect: effects[i % effects.length] })),
  };
}

async function effectsOf({ sql }, { mails }) {
  const booked = await sql('select job from @ledger');
  return [...booked.map(({ job }) => job), ...mails.map(({ to }) => to)].sort();
}

onServer((open) => {
  test('eight processes race over 1,000 jobs, delivered three times: each effect once', async (t) => {
    const setup = await open();
    await setup.sql('create table @ledger (job text)');
    const { mail, startWorker } = await openOffice(t, setup);
    const workers = await Promise.all(Array.from({ length: 8 }, () => startWorker()));
    const { jobs, bodies } = commands(1000, ['plain', 'once', 'transaction']);
    const putOff = new Set();
    const thrice = bodies.flatMap((body) => [body, body, body]);
    const outcomes = await drain(workers, thrice, ({ reason }) => putOff.add(reason));

    assert.deepEqual(await effectsOf(setup, mail), jobs);
    const completed = outcomes.filter(({ status }) => status === 'completed');
    const duplicates = outcomes.filter(({ status }) => status === 'duplicate');
    assert.deepEqual([completed.length, duplicates.length], [1000, 2000]);
    // It was a race: all took part, and copies met.
    assert.equal(new Set(completed.map(({ worker }) => worker)).size, 8);
    assert.deepEqual([...putOff], ['IN_PROGRESS']);
  });

  test('PostgreSQL crashes twice in mid-run: nothing is lost or dead-lettered', async (t) => {
    const setup = await open();
    await setup.sql('create table @ledger (job text)');
    const { mail, startWorker } = await openOffice(t, setup);
    // With one attempt, any that an outage spent would show as a dead letter.
    const options = { retry: { maxAttempts: 1 } };
    const workers = await Promise.all([startWorker({ options }), startWorker({ options })]);
    const { jobs, bodies } = commands(600, ['once', 'once', 'transaction']);
    const drained = drain(workers, bodies);
    for (const mails of [50, 200]) {
      await until(() => mail.mails.length >= mails);
      await setup.server.crash();
      assert.ok(mail.mails.length < 400, 'the run was over already');
      assertHas(await workers[0].deliver(bodies[0]), { reason: 'STORE_UNAVAILABLE' });
      await setup.server.resume();
    }
    await drained;

    assert.deepEqual(await effectsOf(setup, mail), jobs);
    const [status] = await setup.store.status();
    assert.deepEqual([status.jobs.completed, status.openDeadLetters], [600, 0]);
  });

  test('where the default isolation is serializable, a lost race is no outage', async (t) => {
    const warnings = hearWarnings(t);
    const options = '-c default_transaction_isolation=serializable';
    const { consumer, sql } = await open({ options });
    await sql(`create sequence @tries;
      create function @lose() returns trigger language plpgsql as
        'begin if nextval(''@tries'') < 3 then raise serialization_failure; end if; return new; end';
      create trigger lose before update on @jobs for each row execute function @lose()`);
    const outcome = consumer().process(digest());
    assertHas(await outcome, { status: 'completed' });
    assert.deepEqual(warnings(), []);
  });

  test('under serializable, no attempt is spent on a race with our own writes', async (t) => {
    hearWarnings(t);
    const options = '-c default_transaction_isolation=serializable';
    const { consumer, sql } = await open({ options });
    const retry = { maxAttempts: 1 };
    const settled = (worker, job) =>
      until(async () => {
        const outcome = await worker.process(digest(job));
        return outcome.status !== 'deferred' && outcome.status;
      });
    const booking = (pauseMs) => (job, ctx) =>
      ctx.transaction(async (tx) => {
        await tx.query('select');
        await sleep(pauseMs);
        return job.job_id;
      });
    const busy = consumer(booking(0), { retry });
    const jobs = Array.from({ length: 200 }, (_, n) => `j${n}`);
    assert.deepEqual(
      new Set(await Promise.all(jobs.map((job) => settled(busy, job)))),
      new Set(['completed']),
    );
    // Its lease is renewed while its snapshot is open, and would be in every attempt.
    assert.equal(
      await settled(consumer(booking(500), { retry, leaseMs: 600 }), 'long'),
      'completed',
    );
    assert.ok((await sql("select from @audit where reason = 'SERIALIZATION_FAILURE'")).length > 0);
  });

  test('a lease that ran out while the server was down is not taken over at once', async (t) => {
    hearWarnings(t);
    const setup = await open();
    const held = gate();
    const patient = { leaseMs: 600_000 };
    const first = setup.consumer(held.pass, patient).process(digest());
    await held.reached;
    await setup.server.restart();
    await setup.makeDue();
    assertHas(await setup.consumer(undefined, patient).process(digest()), {
      reason: 'IN_PROGRESS',
    });
    held.open('first');
    assert.deepEqual(await first, { status: 'completed', result: 'first' });
  });
});
