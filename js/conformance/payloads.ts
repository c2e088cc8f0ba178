import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { assertHas, assertSame, mistaken } from './assertions.js';
import { DAY_MS, digest } from './handlers.js';
import type { DefineTest, DigestHandler, Setup } from './setup.js';

const week = { key: 'c1/week 10', subject: 'c1', data: { b: ['界\0'], a: 1 }, ttlMs: DAY_MS };

export function payloads(test: DefineTest): void {
  test('a payload comes back equal, under its content hash and expiry', async ({ store }) => {
    const { payloads } = store;
    const { ref, contentHash, expiresAt } = await payloads.put(week);
    assertSame(await payloads.get(ref, { subject: 'c1' }), week.data);
    const canonical = String.raw`{"a":1,"b":["界\u0000"]}`;
    assert.equal(contentHash, createHash('sha256').update(canonical).digest('hex'));
    assert.equal(Math.round((expiresAt.getTime() - Date.now()) / DAY_MS), 1);
  });

  test('the same key gives the same ref, and its first data stands until it expires', async ({
    store,
    age,
  }) => {
    const first = await store.payloads.put(week);
    assertSame(await store.payloads.put({ ...week, data: 2 }), first);
    await assert.rejects(store.payloads.put({ ...week, subject: 'c2' }), /another subject's/);
    await age(DAY_MS);
    assert.equal((await store.payloads.put({ ...week, data: 2 })).ref, first.ref);
    assert.equal(await store.payloads.get(first.ref, { subject: 'c1' }), 2);
  });

  test('one prune removes more expired payloads than fit in a batch', async ({ store, age }) => {
    for (const key of 'abcde') await store.payloads.put({ ...week, key });
    await age(DAY_MS);
    assertHas(await store.prune({ batchSize: 2 }), { payloads: 5 });
  });

  test('a repeated put does not bring an erased payload back', async ({ store }) => {
    await store.payloads.put(week);
    await store.erase('c1');
    const { ref, contentHash } = await store.payloads.put(week);
    assert.equal(contentHash, undefined);
    await assert.rejects(store.payloads.get(ref, { subject: 'c1' }), { reason: 'PAYLOAD_ERASED' });
  });

  test('an erased payload outlasts a prune, so that a put still cannot bring it back', async ({
    store,
  }) => {
    await store.payloads.put(week);
    await store.erase('c1');
    await store.prune();
    assertHas(await store.payloads.put(week), { contentHash: undefined });
  });

  test('erasure empties a payload that has expired, and leaves no hash of it', async (setup) => {
    const { store, age, recordsHolding } = setup;
    const { contentHash } = await store.payloads.put({ ...week, data: 'a secret' });
    await age(2 * DAY_MS);
    await store.erase('c1');
    assertSame(await recordsHolding('a secret'), []);
    assertSame(await recordsHolding(String(contentHash)), []);
  });

  test('a payload is kept for more milliseconds than 32 bits hold', async ({ store, age }) => {
    const { ref } = await store.payloads.put({ ...week, ttlMs: 100 * DAY_MS });
    await age(99 * DAY_MS);
    assertSame(await store.payloads.get(ref, { subject: 'c1' }), week.data);
  });

  const faults: Record<string, (setup: Setup) => Promise<unknown>> = {
    PAYLOAD_MISSING: ({ age, store }) => age(DAY_MS).then(() => store.prune()),
    PAYLOAD_EXPIRED: ({ age }) => age(DAY_MS),
    PAYLOAD_ERASED: ({ store }) => store.erase('c1'),
    PAYLOAD_WRONG_SUBJECT: ({ age, store }) =>
      age(DAY_MS).then(() => store.payloads.put({ ...week, subject: 'c2' })),
  };
  for (const [reason, causeFault] of Object.entries(faults)) {
    test(`${reason} is a dead letter at once`, async (setup) => {
      const { payloads } = setup.store;
      const { ref } = await payloads.put(week);
      await causeFault(setup);
      const handler: DigestHandler = (job) =>
        payloads.get(job.digest_ref, { subject: job.customer_id });
      const outcome = await setup.consumer(handler).process(digest('j1', { digest_ref: ref }));
      assertHas(outcome, { status: 'dead-lettered', reason });
    });
  }

  test('what is no ref is missing, and what is no payload is refused', async ({ store }) => {
    const { payloads } = store;
    await assert.rejects(payloads.get('s3://bucket/key', { subject: 'c1' }), {
      reason: 'PAYLOAD_MISSING',
    });
    const mistakes: [object, RegExp | object][] = [
      [{ key: '' }, /key must/],
      [{ subject: undefined }, /subject must/],
      [{ ttlMs: undefined }, /ttlMs must/],
      [{ data: { at: new Date() } }, { code: 'UNSUPPORTED_VALUE' }],
      [{ data: 'x'.repeat(16 * 2 ** 20) }, { code: 'MESSAGE_TOO_LARGE' }],
    ];
    for (const [mistake, error] of mistakes) {
      await assert.rejects(payloads.put({ ...week, ...mistake }), error);
    }
  });

  test('an owner that is passed wrongly is refused, and no data comes back', async ({ store }) => {
    const { payloads } = store;
    const { ref } = await payloads.put(week);
    for (const options of [
      undefined,
      {},
      { subject: undefined },
      'c2',
      42,
      { owner: 'c2' },
      ['c2'],
      () => 'c2',
      { subject: () => 'c2' },
    ]) {
      await assert.rejects(payloads.get(ref, mistaken(options)), TypeError);
    }
  });
}
