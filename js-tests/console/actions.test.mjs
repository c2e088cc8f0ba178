import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../support/until.mjs';
import { ADA, billing, confirmed, consoleOf, editorText, invoice, visitor } from './setup.mjs';

for (const [action, fails, fields, report] of [
  ['redrive', 'outage', { perSecond: '' }, /Redrove 2 dead letters\./],
  ['discard', 'outage', {}, /Discarded 2 dead letters\./],
  ['resolve', 'timeout', { as: 'sent' }, /Resolved 2 dead letters\./],
]) {
  test(`${action} leaves a dead letter that came after its confirmation was shown`, async () => {
    const system = billing();
    await system.runMany(2, { fails });
    const page = await consoleOf(system).get(`?page=${action}`);
    assert.match(page.all(/<button.*?>(.*?)</g)[0], / 2 dead letters$/);
    const late = await system.run({ fails });
    assert.match((await confirmed(page, fields)).text, report);
    const actors = async (id) =>
      (await system.store.deadLetters.history(id)).map(({ actor }) => actor);
    assert.deepEqual(await actors('2'), [undefined, 'ada']);
    assert.deepEqual(await actors(late), [undefined]);
  });
}

test('a redrive leaves a letter that reopens while it runs', async () => {
  const system = billing();
  const { store, transport } = system;
  await system.runMany(152, { fails: 'outage' });
  await store.deadLetters.redrive({ ids: ['151'] }, { to: transport });
  let sent = 0;
  async function send(message) {
    if (sent++ === 0) await system.drain();
    return transport.send(message);
  }
  const { get } = consoleOf({ store, consumers: { billing: { transport: { send } } } });
  const { text } = await confirmed(await get('?page=redrive'), { perSecond: '' });
  assert.match(text, /Redrove 151 dead letters/);
  assert.deepEqual(await system.open(), ['151']);
});

test('an action reaches every batch, and only the letters of its filter', async () => {
  const system = billing();
  await system.run({ fails: 'bug' });
  await system.runMany(501, { fails: 'outage' });
  const page = await consoleOf(system).get('?page=discard&httpStatus=503');
  assert.match((await confirmed(page)).text, /Discarded 501 dead letters/);
  assert.deepEqual(await system.open(), ['1']);
});

test('a form that is sent twice acts once', async () => {
  const system = billing();
  await system.run({ fails: 'outage' });
  const page = await consoleOf(system).get('?page=redrive&id=1');
  await confirmed(page);
  await system.drain();
  await confirmed(page);
  assert.equal(system.transport.messages.length, 1);
});

test('a long redrive holds no page, is shown to others, and can be stopped', async () => {
  const system = billing();
  await system.runMany(5, { fails: 'outage' });
  const { get } = consoleOf(system);
  const { url } = await (await get('?page=redrive')).submit({ perSecond: '0.01' });
  await until(async () => (await get(url)).text.includes('1 of 5.'));
  assert.match((await get('?')).text, /Under way: Redrive 5 dead letters, by ada\. 1 done/);
  const { text } = await confirmed(await get(url));
  assert.match(text, /Redrove 1 dead letter\. It was stopped, with 4 to go/);
  assert.equal((await system.open()).length, 4);
  assert.match((await consoleOf(system).get(url)).text, /Another instance runs it/);
});

test('a short action gives its result behind a load balancer', async () => {
  const system = billing();
  await system.run({ fails: 'bug' });
  const instances = [consoleOf(system).ops, consoleOf(system).ops];
  const { get } = visitor((request) => instances.reverse()[0].fetch(request), 'http://ops.test/');
  assert.match((await (await get('?page=discard')).submit()).text, /Discarded 1 dead letter/);
});

test('closing the console ends a redrive', async () => {
  const system = billing();
  await system.runMany(3, { fails: 'outage' });
  const { ops, get } = consoleOf(system);
  const { url } = await (await get('?page=redrive')).submit({ perSecond: '0.01' });
  await ops.close();
  assert.match((await get(url)).text, /It was stopped/);
});

test('a redrive says what it leaves out, what it lacks, and whose queue it needs', async () => {
  const system = billing();
  await system.run({ fails: 'outage' });
  await system.run({ fails: 'timeout' });
  await billing({ store: system.store, name: 'ledger' }).run({ fails: 'bug' });
  const { get } = consoleOf(system);
  assert.match((await get('?page=redrive')).text, /which consumer.*billing2.*ledger1/s);
  assert.match(
    (await get('?page=redrive&consumer=billing')).text,
    /Redrive 1 dead letter\?.*resolved: 1 dead/s,
  );
  assert.match((await get('?page=redrive&id=2')).text, /Nothing to redrive.*resolved: 1 dead/s);
  assert.match((await get('?page=redrive&id=3')).text, /no transport for ledger.*--to ledger=/);
  assert.match(
    (await get('?page=edit&id=3')).text,
    /no transport for ledger.*no contract for ledger/s,
  );
});

test('a store that fails in the middle of a redrive is reported with what was done', async () => {
  const system = billing();
  await system.runMany(3, { fails: 'outage' });
  async function redrive(_, { onProgress }) {
    onProgress({ redriven: 2, skipped: 0 });
    throw new Error('The database has gone.');
  }
  const store = { ...system.store, deadLetters: { ...system.store.deadLetters, redrive } };
  const { text } = await confirmed(await consoleOf({ ...system, store }).get('?page=redrive'));
  assert.match(text, /The database has gone\. It had dealt with 2/);
});

test("a letter that the broker refuses is listed, with the broker's reason", async () => {
  const system = billing();
  await system.run({ fails: 'outage' });
  const transport = { send: assert.fail, limits: () => ({ maxBytes: 10 }) };
  const { get } = consoleOf({ ...system, consumers: { billing: { transport } } });
  assert.match(
    (await confirmed(await get('?page=redrive'))).text,
    /Skipped 1\..*#1REFUSED_BY_BROKER/s,
  );
});

test("resolve takes the provider's answer, and refuses one that is not JSON", async () => {
  const system = billing();
  await system.run({ fails: 'timeout' });
  const { get } = consoleOf(system);
  const page = await get('?page=resolve&id=1');
  const [{ steps }] = await system.store.subjectHistory('cus_1');
  assert.ok(page.text.includes(steps[0].key));
  for (const fields of [{}, { as: 'sent', result: 'ch_1' }, { as: 'not-sent', result: '1' }]) {
    assert.equal((await page.submit(fields)).status, 400);
  }
  await confirmed(page, { as: 'sent', step: 'charge', result: '{"id": "ch_1"}' });
  await confirmed(await get('?page=redrive&id=1'));
  await system.drain();
  assert.deepEqual(system.transport.messages[0].outcomes, [
    { status: 'completed', result: { id: 'ch_1' } },
  ]);
  assert.deepEqual(system.provider.charges, []);
});

test('erase counts first, and does nothing if the subject has gained records', async () => {
  const system = billing();
  await system.run({ customer: 42, fails: 'bug' });
  await system.run({ customer: 43 });
  const { get } = consoleOf(system);
  const stale = await get('?page=erase&subject=42');
  assert.match(stale.text, /Erase 2 records of 42\?/);
  await system.run({ customer: 42 });
  assert.match((await confirmed(stale)).text, /more records than you confirmed/);
  assert.equal((await system.store.subjectHistory(42)).length, 2);
  assert.match((await confirmed(await get('?page=erase&subject=42'))).text, /Erased 3 records/);
  assert.match((await get('?page=erase&subject=42')).text, /Nothing to erase/);
  assert.equal((await system.store.subjectHistory(43)).length, 1);
});

test('a correction is checked, confirmed, and sent without any other change', async () => {
  const system = billing();
  const rest = '"note":"a\u202e\\n\u2028 </textarea>é😀","price":1.10}';
  await system.receive(`{"customer":"cus_1", "number":1,\r\n"cents":"5",${rest}`);
  const editor = await consoleOf(system).get('?page=edit&id=1');
  const text = editorText(editor).replaceAll('\n', '\r\n');

  const refused = await editor.submit({ body: text.replace('"5"', 'five') });
  assert.equal(refused.status, 422);
  assert.match(editorText(refused), /"cents": five/);
  const rekeyed = await editor.submit({ body: text.replace('"5"', '5').replace('cus_1', 'cus_2') });
  assert.match(rekeyed.text, /customer is part of the job's key/);

  const checked = await editor.submit({ body: text.replace('"5"', '5') });
  assert.equal(system.transport.messages.length, 0);
  assert.match((await confirmed(checked)).text, /Redrove 1 dead letter with its corrected body/);
  const escaped = rest.replace('\u202e', '\\u202e').replace('\u2028', '\\u2028');
  assert.equal(
    String(system.transport.messages[0].body),
    `{"customer":"cus_1","number":1,"cents":5,${escaped}`,
  );
});

test('a byte that is not UTF-8, or a raw tab, must be corrected by hand', async () => {
  for (const odd of ['\xe9', '\t']) {
    const system = billing();
    await system.receive(
      Buffer.from(`{"customer":"c","number":1,"cents":1,"a":"caf${odd}"}`, 'latin1'),
    );
    const editor = await consoleOf(system).get('?page=edit&id=1');
    assert.equal((await editor.submit({ body: editorText(editor) })).status, 422);
  }
});

test('a correction keeps its envelope, given by name or known to the consumer', async () => {
  const wrapped = (cents) =>
    JSON.stringify({
      Type: 'Notification',
      Message: JSON.stringify({ customer: 'c', number: 1, cents }),
    });
  for (const byName of [true, false]) {
    const { store, transport, consumer, ...system } = billing({ envelope: 'sns' });
    await system.receive(wrapped('5'));
    const reader = byName ? { contract: invoice, envelope: 'sns' } : { consumer };
    const { get } = consoleOf({ store, consumers: { billing: { transport, ...reader } } }, ADA);
    const editor = await get('?page=edit&id=1');
    assert.deepEqual(editor.all(/<mark>(.*?)<\/mark>/g), ['"5"']);
    await confirmed(await editor.submit({ body: wrapped(5) }));
    await system.drain();
    assert.equal(system.provider.charges[0].cents, 5);
  }
});

test('a form past its limit is refused', async () => {
  const system = billing();
  await system.run({ cents: '5' });
  const { status } = await consoleOf(system).post('?page=edit&id=1', { body: 'x'.repeat(8 << 20) });
  assert.equal(status, 413);
});
