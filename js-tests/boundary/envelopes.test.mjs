import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { InvalidMessageError, tryDecodeForConsume, unwrapEnvelope } from 'queue-contract';
import { readFixture } from '../support/fixtures.mjs';

for (const { name, envelope, body, expect } of readFixture('envelopes.json')) {
  test(`envelopes.json: ${name}`, () => {
    const open = () => unwrapEnvelope(body, envelope);
    if ('body' in expect) {
      const { type, id } = expect;
      return assert.deepEqual(open(), { body: Buffer.from(expect.body), type, id });
    }
    assert.throws(open, (error) => {
      assert.ok(error instanceof InvalidMessageError);
      assert.equal(error.code, expect.notJson ? 'MALFORMED_JSON' : 'INVALID_ENVELOPE');
      assert.match(error.message, /envelope: /);
      if (expect.faultAt) assert.equal(error.issues[0].path, expect.faultAt);
      return true;
    });
  });
}

const sns = (Message) => JSON.stringify({ Type: 'Notification', MessageId: 'm1', Message });

test('a list is opened from the outside, and the innermost type and id count', () => {
  const event = (fields) => sns(JSON.stringify({ 'detail-type': 'send', detail: {}, ...fields }));
  const open = (body) => unwrapEnvelope(Buffer.from(body), ['sns', 'eventbridge']);
  assert.deepEqual(open(event({ id: 'e1' })), { body: Buffer.from('{}'), type: 'send', id: 'e1' });
  assert.equal(open(event()).id, 'm1');
  assert.throws(() => open(sns('{}')), {
    message: 'eventbridge envelope: /detail-type is missing',
  });
});

test("the contract's limits are for the inner message", () => {
  const digest = {
    schema_version: 1,
    job_id: 'a',
    customer_id: 'b',
    digest_ref: '"'.repeat(100_000),
  };
  const body = sns(JSON.stringify(digest));
  assert.ok(body.length > 262_144);
  assert.deepEqual(tryDecodeForConsume(unwrapEnvelope(body, 'sns').body).value, digest);
  const deep = `{"pattern":"a","data":${'['.repeat(100_000)}${']'.repeat(100_000)}}`;
  assert.equal(tryDecodeForConsume(unwrapEnvelope(deep, 'nestjs').body).error.code, 'TOO_DEEP');
});

test('a broken or oversized envelope is an error that names the cause', () => {
  const broken = [
    [sns('x'.repeat(16 * 1024 * 1024)), 'MESSAGE_TOO_LARGE'],
    [null, 'EMPTY_MESSAGE'],
    [Buffer.from(sns('é'), 'latin1'), 'INVALID_UTF8'],
    [sns('\ud800'), 'INVALID_UTF8'],
    [sns('x').replace('"x"', '"\ud800"'), 'INVALID_UTF8'],
    ['[]', 'INVALID_ENVELOPE'],
    [sns(undefined), 'INVALID_ENVELOPE'],
  ];
  for (const [body, code] of broken) {
    assert.throws(() => unwrapEnvelope(body, 'sns'), { code, message: /envelope: / });
  }
});

test('a wrong call is a TypeError', () => {
  const wrong = [
    'sqs',
    undefined,
    null,
    {},
    { payload: 'data' },
    { payload: '/a', typ: '/b' },
    { payload: '/a', id: () => 1 },
    [['sns']],
  ];
  for (const envelope of wrong) assert.throws(() => unwrapEnvelope('{}', envelope), TypeError);
  assert.throws(() => unwrapEnvelope({}, 'sns'), TypeError);
});

test('a small gzip body that unpacks to 8 GB is refused at the limit', () => {
  const bomb = Buffer.concat(Array(800).fill(gzipSync(Buffer.alloc(10_000_000))));
  const before = process.memoryUsage().rss;
  assert.throws(() => unwrapEnvelope(bomb, 'gzip'), {
    code: 'MESSAGE_TOO_LARGE',
    message: 'envelope: the message is at least 16777217 bytes, over the limit of 16777216',
  });
  assert.ok(process.memoryUsage().rss - before < 200_000_000);
});
