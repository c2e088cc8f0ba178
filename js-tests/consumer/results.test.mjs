// What is recorded of the values that libraries return, which are seldom plain data.
import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { test } from 'node:test';
import { testContext } from 'queue-contract/testing';

const recorded = (value) => testContext().once('step', () => value, { ifUncertain: 'review' });

const request = Object.assign(new EventEmitter(), { agent: { sockets: ["another's request"] } });
const sent = {
  method: 'post',
  url: '/mails',
  headers: { Authorization: 'Bearer secret' },
  adapter() {},
};
const reply = { status: 200, data: { id: 'm1', config: 1 } };

for (const [client, value] of Object.entries({
  axios: { ...reply, config: sent, request },
  "axios's error": { toJSON: () => ({ ...reply, config: sent }) },
  superagent: { toJSON: () => ({ ...reply, req: sent }) },
})) {
  test(`a reply of ${client} is recorded without its connection and its credentials`, async () => {
    assert.deepEqual(await recorded(value), reply);
  });
}

test('a reply that is a stream keeps its own fields, in a list too', async () => {
  const stream = Object.assign(new EventEmitter(), { statusCode: 201, socket: request });
  for (const { statusCode, socket } of [await recorded(stream), ...(await recorded([stream]))]) {
    assert.deepEqual([statusCode, socket], [201, undefined]);
  }
});

for (const count of [100, 1000]) {
  test(`each of ${count} lines that refer to their order is recorded`, async () => {
    const order = { lines: [] };
    for (let id = 0; id < count; id++) order.lines.push({ id, order, tags: ['a'] });
    const lines = await recorded([...order.lines]);
    assert.deepEqual(
      lines.map(({ id, tags }) => [id, tags]),
      order.lines.map(({ id }) => [id, ['a']]),
    );
  });
}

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
  const endless = () => ({
    get left() {
      return endless();
    },
    get right() {
      return endless();
    },
  });
  assert.equal((await recorded({ member: endless(), id: 'ch_1' })).id, 'ch_1');
});
