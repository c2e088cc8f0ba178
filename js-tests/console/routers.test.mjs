import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineCatalog } from 'queue-contract';
import { createRouter, TerminalError } from 'queue-contract/consumer';
import { memoryStore, memoryTransport } from 'queue-contract/testing';
import { consoleOf } from './setup.mjs';

const schema = { type: 'object', required: ['id'] };
const catalog = defineCatalog({
  name: 'media',
  contracts: { resize: schema, scan: schema, tag: schema },
});

async function outage() {
  const [store, transport] = [memoryStore(), memoryTransport()];
  const fail = () => Promise.reject(new TerminalError('DISK_FULL'));
  const router = createRouter({
    name: 'media',
    catalog,
    store,
    handlers: { resize: fail, scan: fail, tag: fail },
  });
  for (const type of catalog.types) await router.process('{"id":1}', { type, messageId: type });
  const ui = consoleOf({ store, consumers: { media: { transport, catalog } } });
  return { ui, sent: () => transport.messages.map(({ type, body }) => `${type} ${body}`) };
}

test("a router's transport redrives one of its routes, or all of them", async () => {
  const { ui, sent } = await outage();
  const redrive = async (filter) =>
    (await (await ui.get(`?page=redrive${filter}`)).submit({ perSecond: '' })).ended();
  assert.match((await redrive('&consumer=media/scan')).text, /Redrove 1 dead letter\./);
  assert.match((await redrive('&reason=DISK_FULL')).text, /Redrove 2 dead letters\./);
  assert.deepEqual(sent(), ['scan {"id":1}', 'resize {"id":1}', 'tag {"id":1}']);
});

test("a router's catalog checks a correction", async () => {
  const { ui, sent } = await outage();
  const editor = await ui.get('?page=edit&id=2');
  assert.match((await editor.submit({ body: '{}' })).text, /The contract refuses it/);
  await (await editor.submit({ body: '{"id":2}' })).submit();
  assert.deepEqual(sent(), ['scan {"id":2}']);
});
