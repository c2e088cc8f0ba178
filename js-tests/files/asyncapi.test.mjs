import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder, objectWith, verdicts } from './folder.mjs';

const V2 = `
asyncapi: 2.6.0
servers: { production: { url: broker.example.com } }
channels:
  orders/{id}:
    subscribe:
      message:
        oneOf:
          - $ref: '#/components/messages/paid'
          - { messageId: Refunded, payload: { const: refunded } }
          - payload: { const: nameless }
  elsewhere: { publish: { message: { $ref: 'messages.yaml#/Shipped' } } }
  broken: { publish: { message: { $ref: 'gone.yaml' } } }
components:
  messages:
    paid:
      name: OrderPaid
      summary: Money came
      traits: [$ref: '#/components/messageTraits/billing']
      payload: { $ref: '#/components/schemas/Order' }
    avro:
      traits: [schemaFormat: 'application/vnd.apache.avro;version=1.9.0']
      payload: { $ref: 'https://example.com/paid.avsc' }
    openApi:
      schemaFormat: application/vnd.oai.openapi;version=3.0.0
      payload: { type: number, nullable: true, minimum: 1, exclusiveMinimum: true }
    signal: { summary: It has no payload }
  messageTraits:
    billing: { x-owner: billing }
  schemas:
    Order:
      $id: Order
      type: object
      properties:
        pair: { items: [$ref: '#/components/schemas/Id'] }
        parent: { $ref: '#/components/schemas/Order' }
    Id: { type: string }
    Unused: { type: number }
`;

const V3 = `
asyncapi: 3.0.0
channels:
  orders:
    messages:
      orderPaid: { $ref: '#/components/messages/Paid' }
      event: { payload: { const: order } }
  users:
    messages:
      event: { payload: { const: user } }
      proto: { payload: { schemaFormat: application/vnd.google.protobuf;version=3, schema: '' } }
      loop: { $ref: '#/channels/users/messages/loop' }
components:
  messages:
    Paid:
      description: Its own
      traits: [description: A trait's]
      payload:
        schemaFormat: application/schema+yaml;version=draft-07
        schema: { properties: { id: { $ref: '#/components/schemas/Id' } } }
  schemas:
    Id: { schemaFormat: application/schema+json;version=draft-07, schema: { type: string } }
`;

const files = {
  'v2.yaml': V2,
  'v3.yaml': V3,
  'messages.yaml': 'Shipped: { payload: { const: shipped } }',
};

test('a message is found by its key, its name or a pointer, with only the schemas that it uses', async (t) => {
  const { load } = folder(t, files);
  for (const fragment of ['paid', 'OrderPaid', '/components/messages/paid']) {
    const contract = await load(`v2.yaml#${fragment}`);
    const { name, description, owner } = contract.toJSON();
    assert.deepEqual([name, description, owner], ['paid', 'Money came', 'billing']);
    const values = ['a', 1].map((id) => ({ parent: { pair: [id, 2] } }));
    assert.deepEqual(verdicts(contract, ...values), [true, false]);
    assert.doesNotMatch(JSON.stringify(contract), /Unused|broker/);
    assert.deepEqual(contract.warnings, []);
  }
  for (const fragment of ['Paid', 'orderPaid']) {
    const contract = await load(`v3.yaml#${fragment}`);
    assert.equal(contract.toJSON().description, 'Its own');
    assert.deepEqual(verdicts(contract, { id: 'a' }, { id: 1 }), [true, false]);
  }
});

test('so is one in a channel, in another file, or without a name', async (t) => {
  const { load } = folder(t, files);
  for (const [location, value] of Object.entries({
    'v2.yaml#Refunded': 'refunded',
    'v2.yaml#Shipped': 'shipped',
    'v2.yaml#/channels/orders~1{id}/subscribe/message/oneOf/2': 'nameless',
    'v2.yaml#/components/schemas/Id': 'a',
    'v3.yaml#/channels/users/messages/event': 'user',
    'messages.yaml#/Shipped/payload': 'shipped',
  })) {
    assert.deepEqual(verdicts(await load(location), value, 0), [true, false], location);
  }
  assert.deepEqual(verdicts(await load('v2.yaml#openApi'), null, 2, 1), [true, true, false]);
  assert.deepEqual((await load('v2.yaml#signal')).schema, {});
});

test('the only message needs no name', async (t) => {
  const payload = objectWith({ id: { type: 'string' } });
  const channels = { a: { messages: { only: { payload } } } };
  const { load } = folder(t, { 'a.json': { asyncapi: '3.0.0', channels } });
  assert.equal((await load('a.json')).name, 'only');
});

test('what is no message in JSON Schema is refused by name', async (t) => {
  const { load } = folder(t, { ...files, 'v1.yaml': 'asyncapi: 1.2.0' });
  for (const [location, cause] of Object.entries({
    'v2.yaml': /choose a message with #paid or #avro/,
    'v2.yaml#Payed': /choose a message with #paid/,
    'v2.yaml#avro': /v2\.yaml:21: the payload is in Avro/,
    'v2.yaml#/channels/orders~1{id}/subscribe/message': /with #paid or #Refunded or #\/channels/,
    'v2.yaml#/channels/broken/publish/message': /v2\.yaml:13: \$ref "gone\.yaml" names no file/,
    'v2.yaml#/servers': /is not a schema/,
    'messages.yaml#/Shipped': /is not a schema/,
    'v3.yaml#event': /#\/channels\/orders\/messages\/event or #\/channels\/users/,
    'v3.yaml#proto': /the payload is in Protobuf/,
    'v3.yaml#loop': /leads in a circle/,
    'v1.yaml': /only AsyncAPI 2 and 3/,
  })) {
    await assert.rejects(load(location), cause, location);
  }
});
