// A deploy may make a contract refuse the message of a job that has already begun.
import assert from 'node:assert/strict';
import { TerminalError } from '../errors.js';
import { defineContract, weeklyDigest } from '../index.js';
import { assertHas, assertSame } from './assertions.js';
import { DAY_MS, digest, REVIEW, sendingBy, spy, throwing } from './handlers.js';
import type { DefineTest, DigestHandler, Setup } from './setup.js';

const FIXED = digest('j1', { digest_ref: 'fixed' });
const to = sendingBy(() => {});

function stricterContract() {
  const schema = weeklyDigest.versions[1];
  const properties = { ...schema.properties, digest_ref: { const: 'fixed' } };
  return weeklyDigest.with({ versions: { 1: { ...schema, properties } } });
}

/** Version 1 is retired, and version 2 has its key and subject in other fields. */
const onlyVersion2 = () =>
  defineContract({
    name: weeklyDigest.name,
    versions: { 2: { required: ['customer', 'job', 'to'] } },
    idempotencyKey: ['customer', 'job'],
    subject: 'to',
  });

const inVersion2 = (fields: object) =>
  JSON.stringify({ schema_version: 2, customer: 'c1', job: 'j1', to: 'c1', ...fields });

const correctToVersion2 = ({ store }: Setup, id: string, fields: object) =>
  store.deadLetters.correct(id, { body: inVersion2(fields), contract: onlyVersion2(), to });

/** Leaves a job waiting for its retry, after its step has been done. */
async function begun({ consumer }: Setup) {
  const charge = spy();
  const handler: DigestHandler = (_, ctx) => ctx.once('charge', charge, REVIEW);
  const failing = consumer(async (job, ctx) => {
    await handler(job, ctx);
    throw new Error('The receipt was not sent.');
  });
  assertHas(await failing.process(digest()), { status: 'retry' });
  return { charge, handler };
}

export function deploys(test: DefineTest): void {
  test('a job whose message is now refused can be corrected, and keeps its steps', async (setup) => {
    const { charge, handler } = await begun(setup);
    const contract = stricterContract();
    const worker = setup.consumer(handler, { contract });
    const { deadLetterId } = await worker.process(digest());
    assertHas(await setup.history(), { state: 'dead-lettered', deadLetterId });
    await setup.store.deadLetters.correct(deadLetterId, { body: FIXED, contract, to });
    assertHas(await worker.process(FIXED), { status: 'completed' });
    assert.equal(charge.calls.length, 1);
  });

  test('another refused message under its key leaves the job waiting', async (setup) => {
    await begun(setup);
    const worker = setup.consumer(undefined, { contract: stricterContract() });
    const outcome = await worker.process(digest('j1', { digest_ref: 'other' }));
    assertHas(outcome, { reason: 'SCHEMA_VIOLATION' });
    assertHas(await setup.history(), { state: 'waiting' });
  });

  test('a job is not closed under a letter that was discarded', async (setup) => {
    const strict = setup.consumer(undefined, { contract: stricterContract() });
    const { deadLetterId } = await strict.process(digest());
    await setup.store.deadLetters.discard({ ids: [deadLetterId] });
    await begun(setup);
    assertHas(await strict.process(digest()), { deadLetterId });
    assertHas(await setup.history(), { state: 'waiting' });
  });

  test('a letter that had no key gains that of the job which it ends', async (setup) => {
    const contract = stricterContract();
    const keyed = defineContract({
      name: 'other',
      schema: { required: ['id'] },
      idempotencyKey: ['id'],
    });
    const { deadLetterId } = await setup.consumer(undefined, { contract: keyed }).process(digest());
    const { handler } = await begun(setup);
    assertHas(await setup.consumer(handler, { contract }).process(digest()), { deadLetterId });
    await setup.store.deadLetters.redrive({ ids: [deadLetterId] }, { to });
    assertHas(await setup.consumer(handler).process(digest()), { status: 'completed' });
  });

  test('a refused message waits for the lease of its running job', async (setup) => {
    const dead = setup.gate();
    setup.consumer((_, ctx) => ctx.once('charge', dead.pass, REVIEW)).process(digest());
    await dead.reached;
    const worker = setup.consumer(undefined, { contract: stricterContract() });
    assertHas(await worker.process(digest()), { status: 'deferred', reason: 'IN_PROGRESS' });
    await setup.makeDue();
    const { deadLetterId } = await worker.process(digest());
    assertHas(await setup.history(), { state: 'dead-lettered', deadLetterId });
    const { skipped } = await setup.store.deadLetters.redrive({ ids: [deadLetterId] }, { to });
    assertHas(skipped[0], { reason: 'UNCERTAIN_STEP' });
  });

  test('an unfinished job is kept while a later letter without a key may be its own', async (setup) => {
    const { charge, handler } = await begun(setup);
    const { store, consumer, age } = setup;
    await consumer().process(digest('done'));
    const contract = defineContract({
      name: 'later',
      schema: { required: ['id'] },
      idempotencyKey: ['id'],
    });
    const unreadable = consumer(handler, { contract });
    const { deadLetterId } = await unreadable.process(digest());
    await age(100 * DAY_MS);
    assertHas(await store.prune(), { jobs: 1 });
    await store.deadLetters.redrive({ ids: [deadLetterId] }, { to });
    assertHas(await consumer(handler).process(digest()), { status: 'completed' });
    assert.equal(charge.calls.length, 1);
  });

  for (const [other, name, type] of [
    ['type', weeklyDigest.name, 'refund'],
    ['contract', 'other', 'charge'],
  ]) {
    test(`an equal body of another ${other} neither ends a waiting job nor corrects it`, async (setup) => {
      await setup.consumer(throwing(new Error('Busy.'))).process(digest(), { type: 'charge' });
      const contract = stricterContract().with({ name });
      const worker = setup.consumer(undefined, { contract });
      const { deadLetterId } = await worker.process(digest(), { type });
      assertHas(await setup.history(), { state: 'waiting' });
      const correction = setup.store.deadLetters.correct(deadLetterId, {
        body: FIXED,
        contract,
        to,
      });
      await assert.rejects(correction, { code: 'KEY_TAKEN' });
    });
  }

  test('an unfinished job is pruned once no such letter is open', async (setup) => {
    await begun(setup);
    await setup.age(100 * DAY_MS);
    assertHas(await setup.store.prune(), { jobs: 1 });
  });

  test('a job of a retired version is corrected by what the store knows of it', async (setup) => {
    const { deadLetterId } = await setup
      .consumer(throwing(new TerminalError('GONE')))
      .process(digest());
    const correct = (fields: object) => correctToVersion2(setup, deadLetterId, fields);
    await assert.rejects(correct({ job: 'j2' }), { code: 'KEY_CHANGED' });
    await assert.rejects(correct({ to: 'c2' }), { code: 'SUBJECT_CHANGED' });
    assertSame(await correct({}), { notCompared: [] });
  });

  test('so is one that was waiting, although its letter has no key', async (setup) => {
    const { charge, handler } = await begun(setup);
    const worker = setup.consumer(handler, { contract: onlyVersion2() as never });
    const { deadLetterId } = await worker.process(digest());
    await assert.rejects(correctToVersion2(setup, deadLetterId, { to: 'c2' }), {
      code: 'SUBJECT_CHANGED',
    });
    await correctToVersion2(setup, deadLetterId, {});
    await setup.age(DAY_MS / 2);
    assertHas(await worker.process(inVersion2({})), { status: 'completed' });
    assert.equal(charge.calls.length, 1);
  });
}
