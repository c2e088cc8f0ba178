// A dead letter that holds a pointer, and not its message.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { storeOffload } from 'queue-contract/store';
import { memoryStore } from 'queue-contract/testing';
import { billing, confirmed, consoleOf, editorText, invoice } from './setup.mjs';

const BAD = '{"customer":"cus_1","number":1,"cents":"5"}';

async function offloaded() {
  const store = memoryStore();
  const offload = storeOffload(store);
  const system = billing({ store, offload });
  const id = await system.receive(await system.consumer['~offloader'].put(Buffer.from(BAD), [], 0));
  return { ...system, id };
}

test('with its consumer, the console shows and edits the message itself', async () => {
  const { store, transport, consumer, id, drain, provider } = await offloaded();
  const { get } = consoleOf({ store, consumers: { billing: { transport, consumer } } });
  assert.match((await get(`?page=body&id=${id}`)).text, /"cents": "5".*must be of type integer/s);
  const editor = await get(`?page=edit&id=${id}`);
  await confirmed(editor.submit({ body: editorText(editor).replace('"5"', '5') }));
  await drain();
  assert.deepEqual(provider.charges, [{ customer: 'cus_1', number: 1, cents: 5 }]);
});

test("with only its contract, it cannot be corrected into another customer's job", async () => {
  const system = await offloaded();
  const editor = await consoleOf(system).get(`?page=edit&id=${system.id}`);
  assert.doesNotMatch(editor.text, /StoredMessage", ←/);
  const refused = await editor.submit({ body: '{"customer":"cus_2","number":1,"cents":5}' });
  assert.equal(refused.status, 422);
  assert.match(refused.text, /needs its consumer, envelope or offload/);
});

test('a message that never had a key can be given one by its contract alone', async () => {
  const contract = invoice.with({ auditFields: ['cents'] });
  const { store, receive, transport: to } = billing({ contract });
  const body = '{"customer":"cus_1","number":1,"cents":5}';
  const { notCompared } = await store.deadLetters.correct(await receive('{"cents":5}'), {
    body,
    contract,
    to,
  });
  assert.deepEqual(notCompared, ['customer', 'number']);
});
