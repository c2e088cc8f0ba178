import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { encodeForPublish } from 'queue-contract';
import { assertHas, digest, onServer } from '../store/setup.mjs';
import { until } from '../support/until.mjs';
import { KILLED, openOffice } from './worker-processes.mjs';

const command = encodeForPublish(JSON.parse(digest())).toString();
const shortLease = { leaseMs: 300 };
const FOR_A_DAY = { retryWithinMs: 86_400_000 };

/** Where the worker dies, the mails that have left by then, and whether anyone can know that. */
const POINTS = [
  { dieAt: 'the claim', sent: 0, isKnown: true },
  { dieAt: 'the decision', sent: 0, isKnown: false },
  { dieAt: 'the mail call', sent: 1, isKnown: false },
  { dieAt: 'the result', sent: 1, isKnown: true },
  { dieAt: 'completion', sent: 1, isKnown: true },
];

/** The command is published twice. Returns what became of both once a second worker had them. */
async function crashAndRedeliver({ startWorker }, dieAt, ifUncertain) {
  const doomed = await startWorker({ dieAt, ifUncertain, options: shortLease });
  assert.deepEqual(await doomed.deliver(command), KILLED);
  const worker = await startWorker({ ifUncertain });
  return { worker, outcomes: await Promise.all([worker.settle(command), worker.settle(command)]) };
}

function assertOneMail({ mail }, outcomes) {
  assert.deepEqual(
    outcomes.map(({ result }) => result),
    outcomes.map(() => 'mail_1'),
  );
  assert.equal(mail.mails.length, 1);
}

onServer((open) => {
  for (const { dieAt, sent, isKnown } of POINTS) {
    test(`killed after ${dieAt}, under review: one mail, from a provider without keys`, async (t) => {
      const setup = await open();
      const office = await openOffice(t, setup);
      const { worker, outcomes } = await crashAndRedeliver(office, dieAt, 'review');
      if (isKnown) return assertOneMail(office, outcomes);

      assertHas(outcomes[0], { status: 'dead-lettered', reason: 'OUTCOME_UNKNOWN' });
      assert.deepEqual([outcomes[1], office.mail.mails.length], [outcomes[0], sent]);
      const resolution = sent ? { as: 'sent', result: 'mail_1' } : { as: 'not-sent' };
      await setup.store.deadLetters.resolve(outcomes[0].deadLetterId, resolution);
      const redriven = [];
      const send = async ({ body }) => redriven.push(await worker.settle(body.toString()));
      await setup.store.deadLetters.redrive({}, { to: { send } });
      assertOneMail(office, redriven);
      assertHas(await setup.history(), { state: 'completed' });
    });

    test(`killed after ${dieAt}, under retryWithinMs: one mail, and no review`, async (t) => {
      const office = await openOffice(t, await open(), { deduplicates: true });
      assertOneMail(office, (await crashAndRedeliver(office, dieAt, FOR_A_DAY)).outcomes);
      assert.equal(office.mail.requests.length, isKnown ? 1 : sent + 1);
    });
  }

  for (const dieAt of ['the SQL', 'the result']) {
    test(`killed after ${dieAt} of a transaction: one row`, async (t) => {
      const setup = await open();
      await setup.sql('create table @ledger (job text)');
      const { startWorker } = await openOffice(t, setup);
      const body = digest('j1', { effect: 'transaction' });
      const doomed = await startWorker({ dieAt, options: shortLease });
      assert.deepEqual(await doomed.deliver(body), KILLED);
      const { status } = await (await startWorker()).settle(body);
      assert.equal(status, dieAt === 'the SQL' ? 'completed' : 'duplicate');
      assert.deepEqual(await setup.sql('select job from @ledger'), [{ job: 'j1' }]);
    });
  }

  test("a dead worker's job is deferred, and taken over when its lease ends", async (t) => {
    const setup = await open();
    const { startWorker } = await openOffice(t, setup);
    const doomed = await startWorker({ dieAt: 'the claim', options: { leaseMs: 600_000 } });
    assert.deepEqual(await doomed.deliver(command), KILLED);
    const worker = setup.consumer((_, ctx) => ctx.attempt);
    assertHas(await worker.process(command), { status: 'deferred', reason: 'IN_PROGRESS' });
    await setup.makeDue();
    assert.deepEqual(await worker.process(command), { status: 'completed', result: 2 });
  });

  test('a job that kills every worker runs out of attempts', async (t) => {
    const setup = await open();
    const { startWorker } = await openOffice(t, setup);
    const settings = { dieAt: 'the claim', options: { ...shortLease, retry: { maxAttempts: 3 } } };
    const deliver = async () => (await startWorker(settings)).settle(command);
    for (let death = 0; death < 3; death++) assert.deepEqual(await deliver(), KILLED);
    assertHas(await deliver(), { status: 'dead-lettered', reason: 'RETRIES_EXHAUSTED' });
    assertHas(await setup.history(), { attempts: 3 });
  });

  test('at concurrency 8, a job that ends its process is the only dead letter', async (t) => {
    const setup = await open();
    const { startWorker } = await openOffice(t, setup);
    const options = { leaseMs: 600_000, retry: { maxAttempts: 4 } };
    const neighbours = Array.from({ length: 7 }, (_, i) => digest(`j${i}`, { effect: 'slow' }));
    let unsettled = [digest('killer', { effect: 'kill' }), ...neighbours];
    while (unsettled.length > 0) {
      const worker = await startWorker({ options });
      const outcomes = await Promise.all(unsettled.map(worker.deliver));
      unsettled = unsettled.filter((_, i) => outcomes[i].signal);
      await setup.makeDue();
    }
    const letters = await setup.store.deadLetters.list();
    assert.deepEqual(
      letters.map(({ identifiers, reason }) => [identifiers.job_id, reason]),
      [['killer', 'RETRIES_EXHAUSTED']],
    );
    assert.equal((await setup.store.status())[0].jobs.completed, 7);
  });

  test('a frozen worker that wakes after a takeover leaves the result alone', async (t) => {
    const setup = await open();
    const { mail, startWorker } = await openOffice(t, setup, {
      behave: () => ({ hang: 'before-sending' }),
    });
    const frozen = await startWorker({ options: shortLease });
    const body = digest('j1', { effect: 'plain' });
    const stale = frozen.deliver(body);
    await until(() => mail.requests.length === 1);
    frozen.signal('SIGSTOP');
    const successor = setup.consumer(() => 'B');
    await until(async () => (await successor.process(body)).status === 'completed');
    frozen.signal('SIGCONT');
    assertHas(await stale, { status: 'deferred', reason: 'LEASE_LOST' });
    assert.deepEqual(await frozen.deliver(body), { status: 'duplicate', result: 'B' });
  });

  test("a provider's 429 is waited out, and one mail leaves", async (t) => {
    const refusals = [{ status: 429, retryAfter: '1' }];
    const office = await openOffice(t, await open(), { behave: () => refusals.pop() });
    const worker = await office.startWorker({ options: { retry: { maxAttempts: 1 } } });
    assertHas(await worker.deliver(command), { reason: 'RATE_LIMITED', delayMs: 1000 });
    assertOneMail(office, [await worker.settle(command)]);
  });
});

test('on PGlite, killed after the mail call with the database inside: one mail', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'queue-contract-pglite-'));
  const office = await openOffice(t, { folder });
  const { worker, outcomes } = await crashAndRedeliver(office, 'the mail call', 'review');
  await worker.stop();
  rmSync(folder, { recursive: true });
  assert.deepEqual(
    outcomes.map(({ reason }) => reason),
    Array(2).fill('OUTCOME_UNKNOWN'),
  );
  assert.equal(office.mail.mails.length, 1);
});
