// What the console says has become of a job.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProducer } from 'queue-contract/producer';
import { virtualClock } from '../../pkg/esm/internals.js';
import { gate, onServer } from '../store/setup.mjs';
import { until } from '../support/until.mjs';
import { onEachStore } from './each-store.mjs';
import { ADA, billing, consoleOf, invoice, link, notices } from './setup.mjs';

const HOUR_MS = 3_600_000;
const numbers = (page) => page.all(/>number<\/span> <code>(\d+)/g);
const verdictOn = async ({ get }, number) => notices(await get(`?page=jobs&q=cus_1+${number}`))[0];

/** Its clock stands still, so it never renews its lease: a worker that has died. */
async function claimAndDie(store, options) {
  const { pass, reached } = gate();
  const dying = billing({ store, clock: virtualClock(), handler: pass, ...options });
  void dying.run({ number: 1, fails: 'outage' });
  await reached;
}

onEachStore((open) => {
  test("a subject's stuck job comes first, and all of its 31 can be reached", async () => {
    const { get, run, runMany, inThePast } = await open({ retry: {} });
    await inThePast(HOUR_MS, () => run({ fails: 'bug' }));
    await runMany(30);
    const first = await get('?page=jobs&q=cus_1');
    assert.equal(numbers(first)[0], '1');
    const all = [...numbers(first), ...numbers(await get(link(first, 'Next')))];
    assert.equal(new Set(all).size, 31);
  });

  test("the error that ended a job is named, and not a later copy's", async () => {
    const system = await open();
    await system.run({ number: 1, fails: 'outage' });
    await system.run({ number: 1, cents: 'five' });
    const said = await verdictOn(system, 1);
    assert.match(said, /^Dead-lettered as RETRIES_EXHAUSTED\..*It ended with Error HTTP 503\./);
    assert.match(said, /with this job's key is an open dead letter, as SCHEMA_VIOLATION/);
  });

  test('a job whose worker has died is not blamed on an earlier error', async () => {
    const retry = { maxAttempts: 2, baseMs: 1, maxMs: 1 };
    const system = await open({ retry, leaseMs: 1_000 });
    await system.inThePast(HOUR_MS, async () => {
      await system.inThePast(1_000, () => system.run({ number: 1, fails: 'outage' }));
      await claimAndDie(system.store, { retry });
    });
    assert.match(await verdictOn(system, 1), /^Overdue\. The lease of attempt 2 ended at/);
    // A server that has just started gives the lease more time.
    await until(() => system.run({ number: 1, fails: 'outage' }));
    const said = await verdictOn(system, 1);
    assert.match(said, /Its last attempt ended without a word from its worker/);
    assert.doesNotMatch(said, /503/);
  });

  test('a redriven letter that is refused again at once is not called untouched', async () => {
    const system = await open();
    const ids = [await system.run({ cents: '5' })];
    await system.store.deadLetters.redrive({ ids }, { to: system.transport });
    assert.match(await verdictOn(system, 1), /^Redriven\./);
    await system.drain();
    assert.match(await verdictOn(system, 1), /^Dead-lettered as SCHEMA_VIOLATION\./);
  });

  test('a step that has been resolved is no longer unknown', async () => {
    const system = await open();
    const id = await system.run({ fails: 'timeout' });
    assert.match(await verdictOn(system, 1), /Nobody knows whether .* charge/);
    await system.store.deadLetters.resolve(id, { as: 'not-sent' });
    for (const said of [
      await verdictOn(system, 1),
      (await system.get(`?page=dead-letter&id=${id}`)).text,
    ]) {
      assert.match(said, /has been resolved, so redrive it/);
      assert.doesNotMatch(said, /nobody knows/i);
    }
  });

  test("this week's job, refused for having last week's key, is not shown as completed", async () => {
    const { get, run } = await open();
    await run({ number: 1 });
    const id = await run({ number: 1, cents: 200 });
    const page = await get('?page=jobs&q=cus_1');
    assert.match(
      page.html,
      /notice warn[^>]*><b>Completed, but another message with its key has not run/,
    );
    assert.match((await get(link(page, `Open dead letter ${id}`))).text, /KEY_CONFLICT/);
  });

  test('a search says which case it is, with a link', async () => {
    const { get, store, consumer, receive, run } = await open();
    const id = await receive('{"customer":"keyless","cents":1}');
    await run({ customer: 'erased' });
    await store.erase('erased');
    await consumer.process('{"customer":"c","number":77,"cents":1}', { messageId: 'm-1' });
    const find = (q) => get(`?page=jobs&q=${q}`);
    const keyless = await find('keyless');
    assert.match(notices(keyless)[0], /^Refused before it became a job/);
    assert.ok(link(keyless, `#${id}`));
    assert.match(notices(await find('erased'))[0], /^This subject was erased at/);
    for (const q of ['77', 'm-1']) assert.deepEqual(numbers(await find(q)), ['77']);
    assert.match(notices(await find('nobody'))[0], /^The store has no record of this/);
  });

  test("a completed job's result is shown to those who may read bodies", async () => {
    const system = await open({ handler: () => ({ skipped: 'INACTIVE' }) });
    await system.run();
    assert.match(await verdictOn(system, 1), /It returned \{ skipped: 'INACTIVE' \}/);
    const { get } = consoleOf(system, { ...ADA, readBodies: false });
    const found = await get('?page=jobs&q=cus_1');
    const [own] = found.all(/href="(\?page=job&.*?)"/g);
    for (const { html } of [found, await get(own)]) assert.doesNotMatch(html, /INACTIVE/);
  });
});

onServer((open) => {
  test('a subject whose message waits in the outbox is told so', async () => {
    const system = billing({ store: (await open()).store });
    const transport = system.store.outbox({ name: 'invoices', transport: system.transport });
    await createProducer({ contract: invoice, transport }).publish({
      customer: 'cus_1',
      number: 1,
      cents: 1,
    });
    const page = await consoleOf(system).get('?page=jobs&q=cus_1');
    assert.match(notices(page)[0], /^In an outbox: 1 message of this subject.*See the outboxes/);
  });
});
