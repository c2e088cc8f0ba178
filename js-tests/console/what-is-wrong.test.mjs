import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RateLimitedError, TerminalError } from 'queue-contract/consumer';
import { onEachStore } from './each-store.mjs';
import { billing, link, notices } from './setup.mjs';

const HOUR_MS = 3_600_000;
const TIME = '\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d UTC';

onEachStore((open) => {
  test('a mail server that refuses everything shows with its error, and the paused worker', async () => {
    const refusal = Object.assign(new Error('451 ada@example.com'), {
      code: 'EMESSAGE',
      responseCode: 451,
    });
    const { get, consumer, runMany } = await open({
      retry: {},
      breaker: undefined,
      handler: () => Promise.reject(refusal),
    });
    while (consumer.isReady) await runMany(1);
    await consumer['~beat'](1);
    for (const page of [await get('?'), await get('?consumer=billing')]) {
      const [words] = notices(page);
      assert.match(words, new RegExp(`^billing: Failing since ${TIME}`));
      assert.match(words, /failed with Error EMESSAGE-451\. Paused by the breaker: 1 of 1 worker/);
      assert.doesNotMatch(page.text, /healthy|too few workers|ada@example/);
    }
  });

  test('a consumer that is rate-limited for two hours says so', async () => {
    const handler = () => Promise.reject(new RateLimitedError({ retryAfter: 7200 }));
    const { get, consumer, run } = await open({ retry: {}, handler });
    await run();
    await consumer['~beat'](1);
    const page = await get('?');
    assert.match(notices(page)[0], /Rate-limited since.*Waiting out a rate limit: 1 of 1/);
    assert.doesNotMatch(page.text, /healthy/);
  });

  test('jobs that wait for a worker which is gone say so', async () => {
    const { get, consumer, run, inThePast } = await open({ retry: {} });
    await inThePast(HOUR_MS, () => run({ fails: 'bug' }).then(() => consumer['~beat'](1)));
    const page = await get('?');
    assert.match(notices(page)[0], /No worker is running\. The last was seen at .*60 min ago/);
    assert.doesNotMatch(page.text, /too few workers/);
  });

  test('the count of waiting jobs leads to those jobs, by error', async () => {
    const { get, runMany } = await open({ retry: {} });
    await runMany(3, { fails: 'bug' });
    await runMany(12, { fails: 'outage' });
    const page = await get(link(await get('?'), '15'));
    assert.deepEqual(page.all(/<h2>(.*?)<\/h2>/g), ['Error HTTP 503 12 jobs', 'TypeError 3 jobs']);
    assert.equal(page.all(/href="(\?page=job&)/g).length, 15);
  });

  test("the overview and a consumer's page agree on one old overdue job", async () => {
    const { get, store, run, inThePast } = await open({ retry: {} });
    await inThePast(3 * HOUR_MS, () => run({ fails: 'bug' }));
    await billing({ store, name: 'busy' }).runMany(50);
    for (const address of ['?', '?consumer=billing']) {
      assert.match((await get(address)).text, /Overdue jobs1.*overdue jobs|overdue jobs.*jobs1/s);
    }
  });

  test('the causes are shown for every span, with a link to all and their exact times', async () => {
    const handler = ({ number }) => Promise.reject(new TerminalError(`CAUSE_${number}`));
    const { get, runMany, inThePast } = await open({ handler });
    await inThePast(48 * HOUR_MS, () => runMany(13));
    for (const within of ['1h', '24h', '7d']) {
      const page = await get(`?within=${within}`);
      assert.match(page.text, new RegExp(`Largest causes.*CAUSE_.*${TIME}`, 's'));
      assert.match((await get(link(page, 'All 13 causes'))).text, /13 causes/);
    }
  });

  test("a cause's latest time moves when a redriven letter fails again", async () => {
    const { get, store, transport, run, drain, inThePast } = await open();
    await inThePast(48 * HOUR_MS, () => run({ fails: 'bug' }));
    await store.deadLetters.redrive({ consumer: 'billing' }, { to: transport });
    await drain();
    assert.match((await get('?')).text, /TypeError.*2 d ago.*just now/s);
  });
});
