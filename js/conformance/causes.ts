import assert from 'node:assert/strict';
import { TerminalError } from '../errors.js';
import { MAX_LABEL_LENGTH } from '../store/audit.js';
import type { DeadLetterFilter } from '../store/dead-letter-filter.js';
import { assertHas, assertSame } from './assertions.js';
import { digest, REVIEW, sendingBy, throwing } from './handlers.js';
import type { DefineTest, Setup } from './setup.js';

const ONE_ATTEMPT = { retry: { maxAttempts: 1 } };
const errorWith = (members: object) => Object.assign(new Error(), members);

/**
 * Makes dead letters whose causes differ in as little as one member. Only the first two are equal.
 */
async function withCauses({ consumer, store }: Setup) {
  const failures: [unknown, string?][] = [
    [new TypeError()],
    [new TypeError()],
    [new TypeError(), 'send'],
    [new TypeError(), 'void'],
    [errorWith({})],
    [errorWith({ status: 503 })],
    [errorWith({ status: 502 })],
    [errorWith({ status: 503, code: 'BUSY' })],
    [errorWith({ code: 'BUSY' })],
    [errorWith({ code: '503' })],
  ];
  for (const [i, [error, type]] of failures.entries()) {
    await consumer(throwing(error), ONE_ATTEMPT).process(digest(`j${i + 1}`), { type });
  }
  for (const body of [digest('j11', { digest_ref: 1 }), '[]', '{']) await consumer().process(body);
  const letters = store.deadLetters;
  const ids = async (filter: Parameters<typeof letters.list>[0]) =>
    (await letters.list(filter)).map(({ id }) => Number(id));
  return { letters, ids };
}

export function causes(test: DefineTest): void {
  test('each type and error is a group, whose filter selects it alone', async (setup) => {
    const { letters, ids } = await withCauses(setup);
    const groups = await letters.summary();
    assertHas(groups[0], { count: 2, lastId: '2', type: undefined, error: { name: 'TypeError' } });
    const selected = await Promise.all(groups.map(({ filter }) => ids(filter)));
    assertSame(
      selected.sort(([a], [b]) => a - b),
      [[1, 2], [3], [4], [5], [6], [7], [8], [9], [10], [11], [12], [13]],
    );
    const busy = groups.find(({ lastId }) => lastId === '8');
    assertSame(busy?.error, { name: 'Error', code: 'BUSY', httpStatus: 503 });

    const to = sendingBy(() => {});
    assertSame(await letters.redrive(groups[0].filter, { to }), {
      redriven: ['1', '2'],
      skipped: [],
    });
    assertSame(await letters.summary(), groups.slice(1));
  });

  test('a long type is cut between characters, and still selects its letter', async (setup) => {
    const kept = 'x'.repeat(MAX_LABEL_LENGTH - 1);
    const type = `${kept}\u{1f4e8}`;
    await setup.consumer(throwing(new Error()), ONE_ATTEMPT).process(digest(), { type });
    const groups = await setup.store.deadLetters.summary({ type });
    assertSame(
      groups.map((group) => group.type),
      [kept],
    );
  });

  test('filters by type, by error, and by what a letter lacks', async (setup) => {
    const { letters, ids } = await withCauses(setup);
    const expected: [DeadLetterFilter, number[]][] = [
      [{ type: 'send' }, [3]],
      [{ errorName: 'TypeError' }, [1, 2, 3, 4]],
      [{ errorName: 'TypeError', without: ['type'] }, [1, 2]],
      [{ errorName: 'Type' }, []],
      [{ errorCode: 'BUSY' }, [8, 9]],
      [{ errorCode: '' }, []],
      [{ httpStatus: 503 }, [6, 8]],
      [{ errorName: 'Error', without: ['errorCode', 'httpStatus'] }, [5]],
      [{ without: ['version'] }, [12, 13]],
      [{ throughId: '2' }, [1, 2]],
    ];
    for (const [filter, wanted] of expected) {
      assertSame([filter, await ids(filter)], [filter, wanted]);
      assert.equal(await letters.discard(filter, { dryRun: true }), wanted.length);
    }
    const [{ filter }] = await letters.summary({ ids: ['2'] });
    assertSame(await ids(filter), [2]);
  });

  test('a letter that fails again moves to the group of its new error', async (setup) => {
    const { consumer, store } = setup;
    const letters = store.deadLetters;
    await consumer(throwing(new TypeError()), ONE_ATTEMPT).process(digest());
    await letters.redrive({}, { to: sendingBy(() => {}) });
    await consumer(throwing(new RangeError()), ONE_ATTEMPT).process(digest());
    const groups = await letters.summary();
    assertSame(
      groups.map(({ count, error }) => [count, error]),
      [[1, { name: 'RangeError' }]],
    );
    assert.match((await letters.show('1', { body: true }))?.stack ?? '', /^RangeError/);
  });

  test('pages go newest first on request', async (setup) => {
    const { ids } = await withCauses(setup);
    assertSame(await ids({ order: 'newest', limit: 3 }), [13, 12, 11]);
    assertSame(await ids({ order: 'newest', limit: 3, after: '11' }), [10, 9, 8]);
    assertSame(await ids({ order: 'newest', after: '4', errorName: 'TypeError' }), [3, 2, 1]);
  });

  test("only a job's own letter is uncertain", async ({ consumer, store }) => {
    const worker = consumer((_, ctx) => ctx.once('send', throwing(new Error()), REVIEW));
    await worker.process(digest());
    assertHas(await worker.process(digest('j1', { digest_ref: 'r2' })), { reason: 'KEY_CONFLICT' });
    await worker.process(digest('j2'));
    const { redriven, skipped } = await store.deadLetters.redrive(
      { uncertain: false },
      { dryRun: true },
    );
    assertSame([redriven, skipped], [['2'], []]);
    const reasons = async (uncertain: boolean) =>
      (await store.deadLetters.summary({ uncertain })).map(({ reason }) => reason);
    assertSame(
      [await reasons(true), await reasons(false)],
      [['OUTCOME_UNKNOWN'], ['KEY_CONFLICT']],
    );
  });

  test('a job that fails again at the same place keeps its stack', async ({ consumer, store }) => {
    const stack = 'Error\n    at send';
    for (const message of ['request 1', 'request 2']) {
      await store.deadLetters.redrive({}, { to: sendingBy(() => {}) });
      await consumer(throwing(errorWith({ message, stack })), ONE_ATTEMPT).process(digest());
      assertHas(await store.deadLetters.show('1', { body: true }), {
        errorMessage: message,
        stack,
      });
    }
  });

  test('discarding or erasing a letter removes its stack', async (setup) => {
    const { consumer, store, recordsHolding } = setup;
    for (const job of ['j1', 'j2']) {
      const error = Object.assign(new TerminalError('GONE'), { stack: `frames of ${job}\0` });
      await consumer(throwing(error)).process(digest(job));
    }
    assert.ok(!JSON.stringify(await store.subjectHistory('c1')).includes('frames'));
    await store.deadLetters.discard({ ids: ['1'] });
    assertSame(await recordsHolding('frames of j1'), []);
    assert.equal((await recordsHolding('frames of j2')).length, 1);
    await store.erase('c1');
    assertSame(await recordsHolding('frames of'), []);
  });
}
