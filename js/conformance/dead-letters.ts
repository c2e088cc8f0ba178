import assert from 'node:assert/strict';
import { TerminalError } from '../errors.js';
import type { ListOptions } from '../store/dead-letters.js';
import { assertHas, assertSame, mistaken } from './assertions.js';
import { DAY_MS, digest, REVIEW, throwing } from './handlers.js';
import type { DefineTest, DigestHandler, Setup } from './setup.js';

/** Dead letters 1 to 5, of which the first is a day old. */
async function withLetters(setup: Setup) {
  const worker = setup.consumer(throwing(new TerminalError('GONE', { message: 'no template' })));
  await worker.process('{');
  await setup.age(DAY_MS);
  await worker.process(digest('j2', { digest_ref: 2 }));
  await worker.process(digest('j3', { digest_ref: 3, customer_id: 'c2' }));
  await worker.process(digest('j4', { schema_version: 2 }));
  await worker.process(digest('j5'), { messageId: 'm5' });
  const ids = async (options?: ListOptions) =>
    (await setup.store.deadLetters.list(options)).map(({ id }) => +id);
  return { ...setup, worker, ids, letters: setup.store.deadLetters };
}

export function deadLetters(test: DefineTest): void {
  test('the summary groups by reason, path and version, the largest first', async (setup) => {
    const { letters } = await withLetters(setup);
    const groups = await letters.summary();
    assertSame(
      groups.map(({ count, reason, path, version }) => [count, reason, path, version]),
      [
        [2, 'SCHEMA_VIOLATION', '/digest_ref', 1],
        [1, 'GONE', undefined, 1],
        [1, 'MALFORMED_JSON', '', undefined],
        [1, 'UNSUPPORTED_VERSION', '/schema_version', 2],
      ],
    );
    assert.ok(groups[2].newestAt < groups[0].oldestAt);
  });

  test('a job that was only ever refused is as old as its first letter', async (setup) => {
    for (const [job, digest_ref] of [
      ['j1', 1],
      ['j2', 1],
      ['j1', 2],
    ]) {
      await setup.consumer().process(digest(job, { digest_ref }));
      await setup.age(DAY_MS);
    }
    const jobs = await setup.store.subjectHistory('c1');
    assertSame(
      jobs.map(({ identifiers }) => identifiers.job_id),
      ['j1', 'j2'],
    );
  });

  test('every filter narrows the list, and pages follow on', async (setup) => {
    const { ids, now } = await withLetters(setup);
    const halfADayAgo = new Date((await now()) - DAY_MS / 2);
    const table: [ListOptions, number[]][] = [
      [{}, [1, 2, 3, 4, 5]],
      [{ ids: ['2', '5', '99'] }, [2, 5]],
      [{ ids: [] }, []],
      [{ consumer: 'other' }, []],
      [{ reason: 'SCHEMA_VIOLATION' }, [2, 3]],
      [{ reason: "' or true --" }, []],
      [{ path: '/digest_ref', subject: 'c1' }, [2]],
      [{ version: 2 }, [4]],
      [{ since: halfADayAgo }, [2, 3, 4, 5]],
      [{ until: halfADayAgo }, [1]],
      [{ limit: 2, after: '2' }, [3, 4]],
      [{ state: 'discarded' }, []],
    ];
    for (const [options, expected] of table) assertSame(await ids(options), expected);
  });

  test('a filter that would match more than was meant is refused', async (setup) => {
    const { letters, ids } = await withLetters(setup);
    const mistakes = [{}, { reason: undefined }, { reason: null }, { resaon: 'GONE' }, '5', ['5']];
    for (const filter of [...mistakes, { ids: '5' }, { ids: ['x'] }, { since: 'today' }]) {
      await assert.rejects(letters.discard(mistaken(filter)), (error: Error) => {
        return error.name === 'TypeError' && !/is not a function/.test(error.message);
      });
    }
    assert.equal((await ids()).length, 5);
  });

  test('the body, the error message and the stack are shown only on request', async (setup) => {
    const { letters } = await withLetters(setup);
    const letter = await letters.show('5');
    assertHas(letter, {
      consumer: 'mailer',
      state: 'open',
      identifiers: { customer_id: 'c1', job_id: 'j5' },
      messageId: 'm5',
      bytes: digest('j5').length,
      error: { name: 'TerminalError' },
    });
    const { stack = '', ...shown } = { ...(await letters.show('5', { body: true })) };
    assert.match(stack, /^TerminalError: no template\n +at /);
    assertSame(shown, {
      ...letter,
      body: Buffer.from(digest('j5')),
      errorMessage: 'no template',
    });
    assert.ok(letter && !('body' in letter || 'errorMessage' in letter || 'stack' in letter));
    assertHas((await letters.show('2'))?.issues[0], { path: '/digest_ref', keyword: 'type' });
    assert.equal(await letters.show('99'), undefined);
  });

  test('a discarded letter loses its body, and redelivery does not bring it back', async (setup) => {
    const { letters, worker, ids, history } = await withLetters(setup);
    assert.equal(await letters.discard({ ids: ['1', '5'] }), 2);
    assert.equal(await letters.discard({ ids: ['1', '5'] }), 0);
    assert.equal((await history('j5')).events.at(-1)?.event, 'discarded');
    for (const body of ['{', digest('j5')]) {
      const { deadLetterId } = await worker.process(body);
      const letter = await letters.show(deadLetterId, { body: true });
      assertHas(letter, { state: 'discarded', body: undefined, errorMessage: undefined });
    }
    assertSame(
      [await ids(), await ids({ state: 'any' })],
      [
        [2, 3, 4],
        [1, 2, 3, 4, 5],
      ],
    );
  });

  test('the same bytes at once are one letter for each consumer', async ({ consumer, store }) => {
    const names = Array.from({ length: 20 }, (_, i) => `consumer ${i % 2}`);
    await Promise.all(names.map((name) => consumer(undefined, { name }).process('{')));
    assertSame(
      (await store.deadLetters.list()).map(({ deliveries }) => deliveries),
      [10, 10],
    );
  });

  test('of several uncertain steps, each is resolved by name, and once', async ({
    consumer,
    store,
    history,
  }) => {
    const letters = store.deadLetters;
    const both: DigestHandler = (_, ctx) =>
      Promise.all(['mail', 'sms'].map((step) => ctx.once(step, throwing(new Error()), REVIEW)));
    const { deadLetterId: id } = await consumer(both).process(digest());
    await assert.rejects(letters.resolve(id, { as: 'sent' }), /Name one of: mail, sms/);
    await assert.rejects(letters.resolve(id, { as: mistaken('maybe') }), /'sent' or 'not-sent'/);
    await assert.rejects(letters.resolve('99', { as: 'sent' }), /no dead letter 99/);
    assert.equal(await letters.resolve(id, { as: 'sent', step: 'sms' }), 'sms');
    await assert.rejects(letters.resolve(id, { as: 'not-sent', step: 'sms' }), /no uncertain step/);
    assert.equal(await letters.resolve(id, { as: 'not-sent' }), 'mail');
    const { steps, events } = await history();
    assertSame(
      steps.map(({ state }) => state),
      ['not-performed', 'done'],
    );
    assertHas(events.at(-1), { event: 'resolved', step: 'mail', resolvedAs: 'not-sent' });
  });
}
