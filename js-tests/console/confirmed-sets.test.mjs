// An action touches what its confirmation has counted and shown, and nothing else.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../support/until.mjs';
import { onEachStore } from './each-store.mjs';
import { confirmed, consoleOf, editorText, ids, invoice, link, notices } from './setup.mjs';

const MINUTE_MS = 60_000;

onEachStore((open) => {
  test('"the last hour" does not move between its count and its confirmation', async (t) => {
    const system = await open();
    await system.inThePast(59 * MINUTE_MS, () => system.runMany(4, { fails: 'bug' }));
    await system.runMany(2, { fails: 'bug' });
    const page = await system.get('?page=discard&within=1h');
    t.mock.timers.enable({ apis: ['Date'], now: Date.now() + 2 * MINUTE_MS });
    assert.match((await confirmed(page)).text, /Discarded 6 dead letters/);
    assert.deepEqual(await system.open(), []);
  });

  test('a letter that reopens does not take the place of one that has left', async () => {
    const system = await open();
    const { deadLetters } = system.store;
    await system.runMany(3, { fails: 'outage' });
    const [first, second] = await system.open();
    await deadLetters.redrive({ ids: [first] }, { to: system.transport });
    const page = await system.get('?page=discard');
    await system.drain();
    await deadLetters.redrive({ ids: [second] }, { to: system.transport });
    const result = await confirmed(page);
    assert.match(result.text, /Discarded 1 dead letter\. Skipped 1\..*It was redriven/s);
    assert.deepEqual(ids(result), [second]);
    assert.deepEqual(await system.open(), [first]);
  });

  test('an answer about one call does not answer a later one', async () => {
    const system = await open();
    const { deadLetters } = system.store;
    await system.inThePast(MINUTE_MS, () => system.run({ fails: 'timeout' }));
    const [id] = await system.open();
    const stale = await system.get(`?page=resolve&id=${id}`);
    await deadLetters.resolve(id, { as: 'not-sent' });
    await deadLetters.redrive({ ids: [id] }, { to: system.transport });
    await system.drain();
    assert.match((await confirmed(stale, { as: 'not-sent' })).text, /FAILED_AGAIN/);
    assert.deepEqual((await deadLetters.show(id)).uncertainSteps, ['charge']);
    const fresh = system.get(`?page=resolve&id=${id}`);
    assert.match((await confirmed(fresh, { as: 'sent' })).text, /Resolved 1 dead letter/);
  });

  test('a letter that is discarded while it is being sent does not count as redriven', async () => {
    const system = await open();
    const { deadLetters } = system.store;
    const filter = { ids: [await system.run({ fails: 'bug' })] };
    const to = { send: () => deadLetters.discard(filter).then(() => ({})) };
    const { redriven, skipped } = await deadLetters.redrive(filter, { to });
    assert.deepEqual([redriven, skipped.map(({ reason }) => reason)], [[], ['NO_LONGER_OPEN']]);
  });

  test('a subject with a space at its end is searched and erased as typed', async () => {
    const { run, get } = await open();
    for (const customer of ['bob', 'bob ', 'ann']) await run({ customer });
    const erased = async (q) => {
      const page = await get(`?${new URLSearchParams({ page: 'jobs', q })}`);
      return new URLSearchParams(link(page, 'Erase this subject…')).get('subject');
    };
    assert.deepEqual([await erased('bob '), await erased(' ann ')], ['bob ', 'ann']);
    assert.equal((await get('?page=jobs&q=bob&offset=999999999999')).status, 400);
  });

  test('a past hour can be selected, and a filter that is not known is refused', async () => {
    const system = await open();
    await system.inThePast(90 * MINUTE_MS, () => system.runMany(2, { fails: 'bug' }));
    const recent = await system.run({ fails: 'bug' });
    const ago = (minutes) => new Date(Date.now() - minutes * MINUTE_MS).toISOString().slice(0, 16);
    const list = await system.get(`?page=dead-letters&since=${ago(120)}&until=${ago(60)}`);
    assert.match((await confirmed(system.get(link(list, 'Discard…')))).text, /Discarded 2 dead/);
    for (const filter of ['before=2030-01-01', 'until=yesterday', 'until=2030-02-30', 'Reason=X']) {
      assert.equal((await system.get(`?page=discard&${filter}`)).status, 400, filter);
    }
    assert.deepEqual(await system.open(), [recent]);
  });

  test("a cause's link and Continue keep the filter", async () => {
    const { get, run } = await open();
    const id = await run({ customer: 'cus_2', fails: 'outage' });
    await run({ customer: 'cus_2', fails: 'bug' });
    await run({ customer: 'cus_3', fails: 'outage' });
    const list = await get('?page=dead-letters&subject=cus_2&within=1h');
    const ofCause = await get(list.all(/href="([^"]*httpStatus=503[^"]*)"/g)[0]);
    assert.deepEqual(ids(ofCause), [id]);
    const next = await get(link(await confirmed(get(link(ofCause, 'Discard…'))), 'Continue'));
    const { subject, within, httpStatus } = Object.fromEntries(next.url.searchParams);
    assert.deepEqual([subject, within, httpStatus], ['cus_2', '1h', '503']);
  });

  test('a redrive shows the corrected body that it will send', async () => {
    const system = await open();
    const id = await system.run({ cents: '5' });
    const transport = { send: () => Promise.reject(new TypeError('The queue is gone.')) };
    const broken = consoleOf({
      ...system,
      consumers: { billing: { transport, contract: invoice } },
    });
    const body = '{"customer":"cus_1","number":1,"cents":555}';
    const failed = await confirmed((await broken.get(`?page=edit&id=${id}`)).submit({ body }));
    assert.doesNotMatch(failed.text, /Redrove/);
    const page = await system.get(`?page=redrive&id=${id}`);
    assert.match(page.text, /is sent with its corrected body.*"cents": 555/s);
    await confirmed(page);
    assert.equal(String(system.transport.messages[0].body), body);
  });

  test('an edit is kept as it was typed, through a refusal and back from its confirmation', async () => {
    const { get, run } = await open();
    const editor = await get(`?page=edit&id=${await run({ cents: '5' })}`);
    const typed = '{\n  "customer": "cus_1",\n  "number": 1,\n  "cents": 555,\n}';
    const refused = await editor.submit({ body: typed.replaceAll('\n', '\r\n') });
    assert.equal(editorText(refused), typed);
    assert.doesNotMatch(refused.text, /\\u000d/);
    const checked = await editor.submit({ body: typed.replace('555,', '555') });
    assert.match(editorText(await checked.submit({}, 'Edit again')), /"cents": 555/);
  });

  test('the correction of a cut-off message says that its key could not be checked', async () => {
    const { get, receive } = await open();
    const editor = await get(`?page=edit&id=${await receive('{"customer":"cus_1","numb')}`);
    const checked = await editor.submit({ body: '{"customer":"cus_9","number":1,"cents":5}' });
    assert.match(notices(checked)[0], /its key and subject could not be checked/);
  });

  test('a corrected job that fails is linked from the letter that was corrected', async () => {
    const system = await open();
    const id = await system.run({ cents: '5' });
    const body = '{"customer":"cus_1","number":1,"cents":5,"fails":"bug"}';
    await confirmed((await system.get(`?page=edit&id=${id}`)).submit({ body }));
    await system.drain();
    const [next] = await system.open();
    assert.notEqual(next, id);
    assert.match((await system.get(`?page=dead-letter&id=${id}`)).html, new RegExp(`id=${next}"`));
  });

  test('each step is resolved apart, and its letters are then ready for a redrive', async () => {
    const lost = () => Promise.reject(new Error('No answer'));
    const handler = ({ step }, ctx) => ctx.once(step, lost, { ifUncertain: 'review' });
    const { get, run, store } = await open({ handler });
    for (const step of ['mail', 'charge', 'mail']) await run({ step });
    const choice = await get('?page=resolve');
    assert.deepEqual(choice.all(/<tr>(.*?)<\/tr>/gs).slice(1), ['mail2', 'charge1']);
    const result = await confirmed(get(link(choice, 'mail')), { as: 'not-sent' });
    assert.match(result.text, /Resolved 2 dead letters/);
    const letters = await store.deadLetters.list();
    assert.deepEqual(
      letters.flatMap(({ uncertainSteps }) => uncertainSteps),
      ['charge'],
    );
    const states = (await get('?page=dead-letters')).all(/class="badge.*?>(.*?)<\/span>/g);
    assert.deepEqual(states, ['resolved', 'uncertain', 'resolved']);
    assert.match((await get(link(result, 'Redrive…'))).text, /Redrive 2 dead letters\?/);
  });

  test('a redrive can be stopped while the broker hangs', async () => {
    const system = await open();
    await system.runMany(3, { fails: 'outage' });
    const transport = { send: () => new Promise(() => {}) };
    const { get } = consoleOf({ ...system, consumers: { billing: { transport } } });
    const running = await (await get('?page=redrive')).submit();
    const { url } = await running.submit();
    // The send's own deadline is much longer.
    await until(async () => /It was stopped, with 3 to go/.test((await get(url)).text), 8_000);
    assert.equal((await system.open()).length, 3);
  });
});
