// What is recorded of the values that libraries return, which are seldom plain data.
import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { test } from 'node:test';
import { testContext } from 'queue-contract/testing';
import { toStored } from '../../pkg/esm/internals.js';

const recorded = (value) => testContext().once('step', () => value, { ifUncertain: 'review' });

const request = Object.assign(new EventEmitter(), { agent: { sockets: ["another's request"] } });
const sent = { method: 'post', headers: { Authorization: 'Bearer secret' } };
const reply = { status: 200, headers: {}, data: { id: 'm1', config: 1 } };

for (const [client, value] of Object.entries({
  axios: { ...reply, config: { ...sent, transformRequest: [() => {}] }, request },
  gaxios: { ...reply, config: { ...sent, validateStatus() {} } },
  superagent: { toJSON: () => ({ ...reply, req: sent }) },
  request: { toJSON: () => ({ ...reply, request: sent }) },
})) {
  test(`a reply of ${client} is recorded without its connection and its credentials`, async () => {
    assert.deepEqual(await recorded(value), reply);
  });
}

test('data that only looks like a request is recorded whole', async () => {
  const row = { at: new Date(0), status: 1, config: { method: 'POST', url: '/hook', headers: {} } };
  assert.deepEqual(await recorded(row), row);
  assert.deepEqual(await recorded({ toJSON: () => row }), row);
});

test('what a toJSON returns goes through its own toJSON, which may hide a field', async () => {
  const user = { name: 'ann', password: 'secret', toJSON: () => ({ name: 'ann' }) };
  const endless = () => ({ toJSON: () => endless() });
  const result = { author: { toJSON: () => user }, user, endless: endless() };
  assert.deepEqual(await recorded(result), { author: { name: 'ann' }, user: { name: 'ann' } });
});

test('a toJSON may return its own object, or a copy that has it too', async () => {
  function toJSON() {
    const { password, ...rest } = this;
    return password ? rest : this;
  }
  const result = [
    { id: 1, password: 'secret', toJSON },
    { id: 2, toJSON },
  ];
  assert.deepEqual(await recorded(result), [{ id: 1 }, { id: 2 }]);
});

test('a reply that is a stream keeps its own fields, in a list too', async () => {
  const stream = Object.assign(new EventEmitter(), { statusCode: 201, socket: request });
  for (const { statusCode, socket } of [await recorded(stream), ...(await recorded([stream]))]) {
    assert.deepEqual([statusCode, socket], [201, undefined]);
  }
});

test('bytes and typed arrays keep their types, and only their own part of a buffer', async () => {
  const result = {
    embedding: new Float32Array([1, 0.1, -0, Number.NaN]).subarray(1),
    ids: new BigInt64Array([-(2n ** 62n)]),
    pixels: new Uint8ClampedArray([255]),
    file: new Uint8Array([1, 2, 3]).buffer,
  };
  assert.deepEqual(await recorded(result), result);
});

test('an error is recorded without its texts and objects, which may hold credentials', async () => {
  const reason = Object.assign(new TypeError('No.'), {
    code: 'BAD',
    status: 402,
    input: 'secret',
    options: { password: 'a' },
  });
  const timeout = new DOMException('Late.', 'TimeoutError');
  assert.deepEqual(await recorded([timeout]), [{ name: 'TimeoutError' }]);
  assert.deepEqual(await recorded(await Promise.allSettled([Promise.reject(reason)])), [
    { status: 'rejected', reason: { name: 'TypeError', code: 'BAD', status: 402 } },
  ]);
});

test('an object with a tag of its own is recorded as its fields, if it has any', async () => {
  class Money {
    cents = 5;
    get [Symbol.toStringTag]() {
      return 'Money';
    }
  }
  const later = Object.assign(Promise.resolve(), { token: 'secret' });
  const result = { price: new Money(), pattern: /a/, later, boxed: Object('ab') };
  assert.deepEqual(await recorded(result), { price: { cents: 5 } });
});

function orderOf(count, fields) {
  const order = { id: 'o1', lines: [] };
  for (let id = 0; id < count; id++) order.lines.push({ id, order, ...fields });
  return order;
}

for (const [count, text] of [
  [100, 'a'],
  [100, 'a'.repeat(2000)],
  [20_000, 'a'],
]) {
  test(`each of ${count} lines of ${text.length} letters is recorded, with its order`, async () => {
    const order = orderOf(count, { notes: [text] });
    const summary = (lines) => lines.map(({ id, notes, order }) => [id, notes, order.id]);
    assert.deepEqual(summary(await recorded([...order.lines])), summary(order.lines));
  });
}

test('a list of entities keeps its members, whatever else the result lists', async () => {
  const { lines } = orderOf(500);
  const { page } = await recorded({ first: lines[0], open: lines.slice(9), page: { lines } });
  assert.deepEqual(
    page.lines.map(({ id }) => id),
    lines.map(({ id }) => id),
  );
});

for (const [how, entity, fieldsOf] of [
  ['in a member', (props) => ({ props }), ({ props }) => props],
  ['behind toJSON', (fields) => ({ toJSON: () => fields }), (fields) => fields],
]) {
  test(`entities that keep their fields ${how} are recorded with them`, async () => {
    const lines = [];
    const order = entity({ id: 'o1', lines });
    for (let id = 0; id < 500; id++) lines.push(entity({ id, order }));
    const fields = (await recorded([...lines])).map(fieldsOf);
    assert.deepEqual(
      fields.map(({ id, order }) => [id, fieldsOf(order).id]),
      lines.map((_, id) => [id, 'o1']),
    );
  });
}

test('users in teams keep their own data and their teams, and cost other data nothing', async () => {
  const teams = Array.from({ length: 100 }, (_, id) => ({ id, users: [] }));
  const users = Array.from({ length: 1000 }, (_, id) => {
    const own = [id % 100, (id * 7 + 1) % 97, (id * 13 + 5) % 89].map((at) => teams[at]);
    return { id, address: { geo: { lat: id } }, teams: own };
  });
  for (const user of users) for (const team of user.teams) team.users.push(user);
  const receipt = { a: { b: { c: { d: { e: { f: { g: 1 } } } } } } };
  const result = await recorded({ users, receipt });
  const summary = ({ address, teams }) => [address, teams.map(({ id }) => id)];
  assert.deepEqual(result.users.map(summary), users.map(summary));
  assert.deepEqual(result.receipt, receipt);
});

test('each cell of a grid is recorded, though too many paths lead to it', async () => {
  const cells = Array.from({ length: 400 }, (_, id) => ({ id }));
  for (const cell of cells) {
    const { id } = cell;
    const right = id % 20 < 19 ? cells[id + 1] : null;
    Object.assign(cell, { right, down: cells[id + 20] ?? null, start: cells[0] });
  }
  const ids = JSON.stringify(await recorded(cells[0])).match(/"id":\d+/g);
  assert.equal(new Set(ids).size, 400);
});

test('each getter and each toJSON is called once', async () => {
  let calls = 0;
  const order = orderOf(500);
  order.toJSON = () => ({ call: ++calls, lines: [...order.lines] });
  const rows = await recorded(order.lines.map(({ id }) => ({ id, order })));
  assert.deepEqual([rows.length, calls], [500, 1]);
});

for (const count of [7, 200]) {
  test(`a user among ${count} users and teams that all refer to each other is recorded`, async () => {
    const [users, teams] = [[], []];
    for (let id = 0; id < count; id++) {
      users.push({ id, teams });
      teams.push({ id, users: [...users], all: users });
    }
    for (const user of users) user.teams = [...teams];
    const user = await recorded(users[0]);
    assert.deepEqual([user.id, user.teams[0].id], [0, 0]);
  });
}

test('an object that is reached twice is recorded twice, even if it refers back', async () => {
  const order = { at: new Date(0), lines: [] };
  order.first = { sku: 'a', order };
  order.lines.push(order.first);
  const line = { sku: 'a' };
  assert.deepEqual(await recorded(order), { at: new Date(0), lines: [line], first: line });
});

const nested = (depth, wrap) =>
  depth === 0 ? new Date(Number.NaN) : wrap(nested(depth - 1, wrap));

for (const [what, member] of Object.entries({
  'a getter that throws': Object.defineProperty({}, 'x', { enumerable: true, get: assert.fail }),
  'a toJSON that throws': { toJSON: assert.fail },
  'half a character in a key': { '\ud83d': 1 },
  'deep arrays': nested(70, (inner) => [inner]),
  'deep maps': nested(30, (inner) => new Map([[1, inner]])),
  'deep objects with a dollar': nested(30, ($) => ({ $ })),
})) {
  test(`a member with ${what} does not cost the others`, async () => {
    assert.equal((await recorded({ id: 'ch_1', member })).id, 'ch_1');
  });
}

test('an object that is too deep in one place is whole in another', async () => {
  const shared = { a: { b: { c: { at: new Date(0) } } } };
  let deep = shared;
  for (let depth = 0; depth < 57; depth++) deep = [deep];
  for (const value of [
    { deep, shared },
    { shared, deep },
  ])
    assert.deepEqual((await recorded(value)).shared, shared);
});

test('getters that make new objects without end do not hang the job', async () => {
  const byGetters = () => ({
    get left() {
      return byGetters();
    },
    get right() {
      return byGetters();
    },
  });
  const byToJson = () => ({ toJSON: () => [byToJson(), byToJson()] });
  for (const member of [byGetters(), byToJson()])
    assert.equal((await recorded({ member, id: 'ch_1' })).id, 'ch_1');
});

test('a result of more than a million objects is refused', () => {
  const many = Array.from({ length: 1_000_001 }, () => []);
  assert.throws(() => toStored([new Date(0), many]), /more than a million objects/);
});

test('a value that doubles at each level is refused, even if it is also too deep', () => {
  let value = new Date(0);
  for (let depth = 0; depth < 70; depth++) value = ['x'.repeat(1000), value, value];
  assert.throws(() => toStored(value), { code: 'MESSAGE_TOO_LARGE' });
});
