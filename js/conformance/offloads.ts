import assert from 'node:assert/strict';
import { TerminalError } from '../errors.js';
import { weeklyDigest } from '../index.js';
import { subjectHash } from '../store/keys.js';
import { offloaderOf } from '../store/offloads.js';
import { storeOffload } from '../store/store-offload.js';
import { assertHas } from './assertions.js';
import { DAY_MS, digest, sendingBy, throwing } from './handlers.js';
import type { DefineTest, DigestHandler, Setup } from './setup.js';

const SECRET = 'a long text 界';

async function offloaded({ store, consumer }: Setup, delayMs = 0) {
  const offload = storeOffload(store);
  const body = Buffer.from(digest('j1', { note: SECRET }));
  const pointer = await offloaderOf(offload)?.put(body, ['C1', 'c1'].map(subjectHash), delayMs);
  const deliver = (handler?: DigestHandler) =>
    consumer(handler, { offload, contract: weeklyDigest }).process(pointer);
  return { pointer, deliver };
}

export function offloads(test: DefineTest): void {
  test('a message comes back whole, and each delivery keeps it for as long as its job', async (setup) => {
    const { deliver } = await offloaded(setup);
    await setup.age(20 * DAY_MS);
    assertHas(await deliver((job) => Object(job).note), { status: 'completed', result: SECRET });
    await setup.age(20 * DAY_MS);
    assertHas(await setup.store.prune(), { payloads: 0 });
    assertHas(await deliver(), { status: 'duplicate' });
    await setup.age(31 * DAY_MS);
    assertHas(await setup.store.prune(), { payloads: 1 });
    assertHas(await deliver(), { status: 'dead-lettered', reason: 'OFFLOAD_MISSING' });
  });

  test('a delayed message is kept from when it is due', async (setup) => {
    const { deliver } = await offloaded(setup, 40 * DAY_MS);
    await setup.age(60 * DAY_MS);
    await setup.store.prune();
    assertHas(await deliver(), { status: 'completed' });
  });

  test('a dead letter keeps its message, also once it is redriven and pruned', async (setup) => {
    const { store, age } = setup;
    const { pointer, deliver } = await offloaded(setup);
    await deliver(throwing(new TerminalError('GONE')));
    await age(100 * DAY_MS);
    await store.prune();
    await age(100 * DAY_MS);
    const sent: Buffer[] = [];
    const to = sendingBy(({ body }) => sent.push(body));
    await store.deadLetters.redrive({ consumer: 'mailer' }, { to });
    assert.deepEqual(sent, [pointer]);
    assertHas(await store.prune(), { deadLetters: 1, payloads: 0 });
    await age(DAY_MS);
    await store.prune();
    assertHas(await deliver(), { status: 'completed' });
  });

  test("a correction reads the message by its consumer's offload", async (setup) => {
    const { store } = setup;
    const { deliver } = await offloaded(setup);
    const { deadLetterId } = await deliver(throwing(new TerminalError('GONE')));
    const offload = storeOffload(store, { thresholdBytes: 0 });
    const consumer = setup.consumer(({ digest_ref }) => digest_ref, { offload });
    const sent: Buffer[] = [];
    await store.deadLetters.correct(deadLetterId, {
      body: digest('j1', { digest_ref: 'fixed' }),
      consumer: consumer as never,
      to: sendingBy(({ body }) => sent.push(body)),
    });
    assert.equal(sent[0].includes('fixed'), false);
    assertHas(await consumer.process(sent[0]), { result: 'fixed' });
  });

  test("erasure removes its subject's messages, and nobody else's", async (setup) => {
    const { store, recordsHolding } = setup;
    const { deliver } = await offloaded(setup);
    assertHas(await store.erase('c2'), { payloads: 0 });
    assertHas(await store.erase('c1', { dryRun: true }), { payloads: 1 });
    assert.notDeepEqual(await recordsHolding(SECRET), []);
    assertHas(await store.erase('c1'), { payloads: 1 });
    assert.deepEqual(await recordsHolding(SECRET), []);
    assertHas(await store.erase('C1'), { payloads: 0 });
    assertHas(await deliver(), { reason: 'OFFLOAD_MISSING' });
    assertHas(await store.deadLetters.summary(), { length: 0 });
  });

  test("erasure removes a letter that only points to its subject's message", async (setup) => {
    const { pointer } = await offloaded(setup);
    assertHas(await setup.consumer().process(pointer), { status: 'dead-lettered' });
    assertHas(await setup.store.erase('c2'), { deadLetters: 0 });
    assertHas(await setup.store.erase('c1'), { deadLetters: 1, payloads: 1 });
  });

  test('erasure finds a message by either form of its subject', async (setup) => {
    await offloaded(setup);
    assertHas(await setup.store.erase('C1'), { payloads: 1 });
    assert.deepEqual(await setup.recordsHolding(SECRET), []);
  });
}
