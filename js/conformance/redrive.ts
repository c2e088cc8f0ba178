import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TerminalError } from '../errors.js';
import { weeklyDigest } from '../index.js';
import type { Store } from '../store/store.js';
import { type OutgoingMessage, TransportError } from '../transport/transport.js';
import { assertHas, assertSame, mistaken } from './assertions.js';
import { DAY_MS, digest, REVIEW, sendingBy, spy, throwing, unreachable } from './handlers.js';
import type { AnyOutcome, DefineTest, DigestHandler, TestConsumer } from './setup.js';

const gone = throwing(new TerminalError('GONE'));

/** A transport whose consumer is done with a message before its sender hears the confirmation. */
function straightTo(worker: TestConsumer) {
  const outcomes: AnyOutcome[] = [];
  return { outcomes, ...sendingBy(async ({ body }) => outcomes.push(await worker.process(body))) };
}

const busy = throwing(
  new TransportError('BROKER_RATE_LIMITED', 'come back tomorrow', { retryAfterMs: DAY_MS }),
);

const stateOf = async (store: Store, id = '1') => (await store.deadLetters.show(id))?.state;

export function redrive(test: DefineTest): void {
  test('a version that came before its consumer is redriven after the deploy', async ({
    consumer,
    store,
    history,
  }) => {
    await consumer().process(digest('j1', { schema_version: 2 }));
    await consumer().process('{');
    const versions = { 2: { type: 'object', required: ['customer_id', 'job_id'] } };
    const to = straightTo(
      consumer((_, c) => c.version, { contract: weeklyDigest.with({ versions }) }),
    );
    const report = await store.deadLetters.redrive({ reason: 'UNSUPPORTED_VERSION' }, { to });
    assertSame(report, { redriven: ['1'], skipped: [] });
    assertSame(to.outcomes, [{ status: 'completed', result: 2 }]);
    assertSame([await stateOf(store), await stateOf(store, '2')], ['redriven', 'open']);
    const events = (await history()).events.map(({ event }) => event);
    assertSame(events, ['dead-lettered', 'claimed', 'completed', 'redriven']);
  });

  test('a redriven job has fresh attempts and age, and keeps its finished steps', async ({
    consumer,
    store,
    age,
  }) => {
    const send = spy(() => 'm1');
    const handler: DigestHandler = async (_, ctx) => {
      await ctx.once('send', send, REVIEW);
      throw new Error();
    };
    await consumer(handler, { retry: { maxAttempts: 1 } }).process(digest());
    await age(2 * DAY_MS);
    const to = straightTo(consumer(handler, { retry: { maxAttempts: 2 } }));
    await store.deadLetters.redrive({}, { to });
    assertSame([to.outcomes[0].status, send.calls.length], ['retry', 1]);
  });

  test('each send has a fresh deduplication id, and the letter is marked only after it', async ({
    consumer,
    store,
  }) => {
    const ids = new Set();
    async function send({ deduplicationId }: OutgoingMessage) {
      ids.add(deduplicationId);
      assert.equal(await stateOf(store), 'open');
    }
    for (const body of ['{', '{']) {
      await consumer().process(body);
      await store.deadLetters.redrive({}, { to: sendingBy(send) });
      assert.equal(await stateOf(store), 'redriven');
    }
    assert.equal(ids.size, 2);
  });

  test('a message that fails again at once stays open, and does not feed the redrive', async ({
    consumer,
    store,
  }) => {
    for (const body of ['{', digest()]) await consumer(gone).process(body);
    const same = straightTo(consumer(gone));
    await store.deadLetters.redrive({}, { to: same });
    assertSame([await stateOf(store), await stateOf(store, '2')], ['open', 'open']);
    const other = straightTo(consumer(throwing(new TerminalError('OTHER'))));
    await store.deadLetters.redrive({}, { to: other });
    const reasons = (await store.deadLetters.list()).map(({ reason }) => reason);
    assertSame([reasons, other.outcomes.length], [['MALFORMED_JSON', 'OTHER'], 2]);
  });

  test('a dry run changes nothing, and an uncertain step is skipped either way', async ({
    consumer,
    store,
    history,
  }) => {
    await consumer(gone).process(digest());
    await consumer((_, ctx) => ctx.once('send', unreachable, REVIEW)).process(digest('j2'));
    const skipped = [{ id: '2', reason: 'UNCERTAIN_STEP', detail: 'send' }];
    const [to, before] = [straightTo(consumer()), await history()];
    const redrive = (dryRun: boolean) => store.deadLetters.redrive({}, { to, dryRun });
    assertSame(await redrive(true), { redriven: ['1'], skipped });
    assertSame([await history(), to.outcomes], [before, []]);
    assertSame(await redrive(false), { redriven: ['1'], skipped });
    assertHas(await history('j2'), { state: 'dead-lettered' });
  });

  test('a broker that fails or refuses leaves the letter open for another try', async ({
    consumer,
    store,
    history,
  }) => {
    await consumer(gone).process(digest());
    const through = (send: (message: OutgoingMessage) => unknown) =>
      store.deadLetters.redrive({}, { to: sendingBy(send) });
    await assert.rejects(through(busy), /1 could not be sent.*come back tomorrow/);
    const { skipped } = await through(throwing(new TransportError('BROKER_REJECTED', 'no route')));
    assertSame(skipped, [{ id: '1', reason: 'REFUSED_BY_BROKER', detail: 'no route' }]);
    assert.equal(await stateOf(store), 'open');
    await through(straightTo(consumer()).send);
    assertHas(await history(), { state: 'completed' });
  });

  test('a letter that is discarded after a failed redrive closes its job again', async ({
    consumer,
    store,
    history,
  }) => {
    await consumer(gone).process(digest());
    await assert.rejects(store.deadLetters.redrive({}, { to: sendingBy(busy) }));
    await store.deadLetters.discard({ ids: ['1'] });
    assertHas(await history(), { state: 'dead-lettered', reason: 'GONE' });
  });

  test("two consumers' letters are not sent to one queue", async ({ consumer, store }) => {
    for (const name of ['a', 'b']) await consumer(gone, { name }).process(digest());
    const to = sendingBy(unreachable);
    await assert.rejects(store.deadLetters.redrive({}, { to }), /name one consumer.*a, b/);
    for (const options of [undefined, { to: null }, { to: 'file.jsonl' }]) {
      await assert.rejects(
        store.deadLetters.redrive({}, mistaken(options)),
        /to must be a transport/,
      );
    }
  });

  test('JSON Lines hold every byte of more than a page of letters', async ({
    consumer,
    store,
    after,
  }) => {
    const folder = mkdtempSync(join(tmpdir(), 'queue-contract-redrive-'));
    after(() => rmSync(folder, { recursive: true }));
    const texts = ['', '\ufeff{\n\0', ...Array.from({ length: 120 }, (_, i) => `{${i}`)];
    const bodies = [[0xff, 0x0a], ...texts].map((body) => Buffer.from(body));
    for (const body of bodies) await consumer().process(body);
    const jsonLines = join(folder, 'letters.jsonl');
    await store.deadLetters.redrive({}, { to: { jsonLines } });
    const lines = readFileSync(jsonLines, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    const bytesOf = (line: { body?: string; bodyBase64: string }) =>
      Buffer.from(line.body ?? Buffer.from(line.bodyBase64, 'base64'));
    assertSame(lines.map(bytesOf), bodies);
    assertSame([statSync(jsonLines).mode & 0o777, await store.deadLetters.list()], [0o600, []]);
  });

  test("a redriven message has its type, its key and its broker's options", async ({
    consumer,
    store,
  }) => {
    const redriveOptions = { bullmq: { priority: 3 } };
    const ticks = ['tick 1', 'tick 2'].map((occurrence) => ({
      type: 'mail',
      occurrence,
      redriveOptions,
    }));
    for (const delivery of [...ticks, { type: 'sms', occurrence: 'tick 3' }]) {
      await consumer(gone).process(digest(), delivery);
    }
    const letters = await store.deadLetters.list();
    assertSame(
      letters.map(({ type }) => type),
      ['mail', 'mail', 'sms'],
    );
    const sent: OutgoingMessage[] = [];
    await store.deadLetters.redrive({}, { to: sendingBy((message) => sent.push(message)) });
    assertHas(sent[0], { type: 'mail', redriveOptions });
    for (const { body, type, jobKey } of sent) {
      assertHas(await consumer().process(body, { type, jobKey }), { status: 'completed' });
    }
    for (const { jobKey = '' } of letters)
      assertHas(await store.history({ jobKey }), { state: 'completed' });
    assertHas(await consumer().process(digest(), ticks[0]), { status: 'duplicate' });
    // Another consumer of the same queue has jobs of its own.
    const other = consumer(undefined, { name: 'other' });
    assertHas(await other.process(digest(), { jobKey: sent[0].jobKey }), { status: 'completed' });
  });
}
