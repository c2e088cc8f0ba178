import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { encodeForPublish, MAX_MESSAGE_BYTES, weeklyDigest } from 'queue-contract';
import { createProducer, httpTransport } from 'queue-contract/producer';
import { stall } from '../support/stall.mjs';
import { until } from '../support/until.mjs';
import { digest, digests } from './commands.mjs';
import { serve } from './local-server.mjs';

const apiKey = 'test-key-secret';
const infrai = { preset: 'infrai', queue: 'digests' };
const accept = (response) => response.end('{"message_id":"m1"}');
const refuse = (status, headers) => (response) =>
  response.writeHead(status, headers).end(`You sent ${response.req.headers.authorization}`);

/** A local endpoint that gives these replies in turn, and the last one from then on. */
async function setUp(t, replies, options) {
  const requests = [];
  const origin = await serve(t, async (request, response) => {
    requests.push({ headers: request.headers, body: await text(request), at: performance.now() });
    replies[Math.min(requests.length, replies.length) - 1](response);
  });
  const transport = httpTransport({ apiKey, ...options, url: `${origin}/path-secret` });
  const producer = createProducer({ contract: weeklyDigest, transport, retry: { baseMs: 1 } });
  return { transport, producer, requests };
}

const holdsNoSecret = (error) => !/secret/.test(inspect(error, { depth: null, showHidden: true }));

test('posts the bare command with a bearer key and a quoted idempotency key', async (t) => {
  const options = { apiKey: `${apiKey}\r\n`, headers: { 'X-Team': 'mail' } };
  const { producer, requests } = await setUp(t, [accept], options);
  assert.equal((await producer.publish(digest())).messageId, 'm1');
  const [{ headers, body }] = requests;
  assert.equal(body, encodeForPublish(digest()).toString());
  assert.equal(headers.authorization, `Bearer ${apiKey}`);
  assert.equal(headers['content-type'], 'application/json');
  assert.equal(headers['x-team'], 'mail');
  assert.match(headers['idempotency-key'], /^"[0-9a-f-]{47}"$/);
});

test('backs off on 429, then gets past a 503 and a cut connection under one key', async (t) => {
  const replies = [refuse(429, { 'retry-after': '1' }), refuse(503), (r) => r.destroy(), accept];
  const { producer, requests } = await setUp(t, replies);
  await producer.publish(digest());
  assert.equal(requests.length, 4);
  assert.equal(new Set(requests.map(({ headers }) => headers['idempotency-key'])).size, 1);
  assert.ok(requests[1].at - requests[0].at >= 990);
});

for (const [status, code, attempts] of [
  [302, 'BROKER_REJECTED', 1],
  [400, 'BROKER_REJECTED', 1],
  [401, 'BROKER_REJECTED', 1],
  [402, 'BROKER_REJECTED', 1],
  [408, 'BROKER_UNAVAILABLE', 4],
  [409, 'BROKER_UNAVAILABLE', 4],
  [425, 'BROKER_UNAVAILABLE', 4],
  [422, 'BROKER_REJECTED', 1],
  [413, 'TOO_LARGE_FOR_BROKER', 1],
  [429, 'BROKER_RATE_LIMITED', 4],
  [500, 'BROKER_UNAVAILABLE', 4],
]) {
  test(`${status} is ${code}, and the error holds no secret`, async (t) => {
    const { producer, requests } = await setUp(t, [refuse(status, { location: '/elsewhere' })]);
    const [{ error }] = await producer.publishAllSettled([digest()]);
    assert.deepEqual([error.status, error.code, requests.length], [status, code, attempts]);
    assert.ok(holdsNoSecret(error));
  });
}

for (const [name, reply, options, message] of [
  ['never answers', () => {}, { timeoutMs: 30 }, /did not answer within 30 ms/],
  ['echoes the key, not in HTTP', (r) => r.socket.end(`${apiKey}\r\n\r\n`), {}, /not be reached/],
]) {
  test(`a server that ${name} is unavailable`, async (t) => {
    const { producer } = await setUp(t, [reply], options);
    const [{ error }] = await producer.publishAllSettled([digest()]);
    assert.equal(error.code, 'BROKER_UNAVAILABLE');
    assert.match(error.message, message);
    assert.ok(holdsNoSecret(error));
  });
}

test('a request that gets no answer has its connection closed', async (t) => {
  let isClosed = false;
  const stayOpen = (response) => response.on('close', () => (isClosed = true));
  const { transport } = await setUp(t, [stayOpen], { timeoutMs: 1000 });
  await assert.rejects(transport.send({ body: Buffer.from('{}'), deduplicationId: 'a' }));
  await until(() => isClosed, 5000);
});

test('a stall of this process does not send a request twice', async (t) => {
  const answerAfterStall = (response) => {
    response.writeHead(204).end();
    stall(1200);
  };
  const { producer, requests } = await setUp(t, [answerAfterStall], { timeoutMs: 1000 });
  await producer.publish(digest());
  assert.equal(requests.length, 1);
});

test('any 2xx confirms, with no reply or one that never ends', async (t) => {
  const replies = [(r) => r.writeHead(204).end(), (r) => r.write(Buffer.alloc(100_000))];
  const { producer } = await setUp(t, replies);
  assert.equal((await producer.publish(digest())).messageId, undefined);
  assert.equal((await producer.publish(digest())).messageId, undefined);
});

for (const [name, finish] of [
  ['is cut off', (r) => r.write('{', () => r.socket.end())],
  ['stalls', (r) => r.write('{')],
  ['cannot be decompressed', (r) => r.setHeader('content-encoding', 'gzip').end('not gzip')],
]) {
  test(`the status decides if the reply's body ${name}`, async (t) => {
    const answer = (statusCode) => (response) => finish(Object.assign(response, { statusCode }));
    const { producer, requests } = await setUp(t, [answer(202), answer(422)], { timeoutMs: 500 });
    assert.equal((await producer.publish(digest())).messageId, undefined);
    await assert.rejects(producer.publish(digest()), { code: 'BROKER_REJECTED', status: 422 });
    assert.equal(requests.length, 2);
  });
}

test('a message id that is a number keeps every digit', async (t) => {
  const bodies = {
    '{"message_id":9007199254740993}': '9007199254740993',
    '\uFEFF{"message_id":null,"data":{"message_id":18446744073709551615}}': '18446744073709551615',
    '{"message_id":7}': '7',
    '{"message_id":{}}': undefined,
  };
  const replies = Object.keys(bodies).map((body) => (response) => response.end(body));
  const { producer } = await setUp(t, replies);
  for (const id of Object.values(bodies)) {
    assert.equal((await producer.publish(digest())).messageId, id);
  }
});

test('publishAll keeps to the concurrency', async (t) => {
  let open = 0;
  let most = 0;
  const slowly = async (response) => {
    most = Math.max(most, ++open);
    await sleep(20);
    open--;
    accept(response);
  };
  const { producer, requests } = await setUp(t, [slowly], { concurrency: 3 });
  await producer.publishAllSettled(digests(12));
  assert.equal(requests.length, 12);
  assert.ok(most <= 3);
});

test('a bare endpoint cannot delay', async (t) => {
  const { producer } = await setUp(t, [accept]);
  await assert.rejects(producer.publish(digest(), { delayMs: 1 }), { code: 'DELAY_TOO_LONG' });
});

test('wrong options are named, and not quoted', async (t) => {
  const url = await serve(t, () => assert.fail('Nothing is sent.'));
  for (const [options, message] of [
    [{ url: 'secret' }, /whole http/],
    [{ url: url.replace('//', '//user:secret@') }, /must not hold credentials/],
    [{ url, apiKey: 'secret\nsecret' }, /cannot hold/],
    [{ url, headers: { 'x-key': 'secret\0' } }, /cannot hold/],
    [{ url, apiKey: ' ' }, /apiKey is empty/],
    [{ url, apikey: 'secret' }, /no option 'apikey'/],
    [{ url, queue: 'digests' }, /only it takes a queue/],
    [{ url, ...infrai }, /needs a queue and an apiKey/],
  ]) {
    assert.throws(
      () => httpTransport(options),
      (error) => message.test(error.message) && holdsNoSecret(error),
    );
  }
});

test('infrai: wraps the command, and rounds a delay up to seconds', async (t) => {
  const wrapped = (response) => response.end('{"ok":true,"data":{"message_id":"m2"}}');
  const { producer, requests } = await setUp(t, [accept, wrapped], infrai);
  assert.equal((await producer.publish(digest())).messageId, 'm1');
  assert.equal((await producer.publish(digest(), { delayMs: 1001 })).messageId, 'm2');
  const [now, later] = requests.map(({ body }) => JSON.parse(body));
  const key = JSON.parse(requests[0].headers['idempotency-key']);
  assert.deepEqual(now, { queue: 'digests', idempotency_key: key, payload: digest() });
  assert.equal(later.delay_seconds, 2);
});

test('infrai: delays by seven days and no more', async (t) => {
  const { producer, requests } = await setUp(t, [accept], infrai);
  await producer.publish(digest(), { delayMs: 604_800_000 });
  await assert.rejects(producer.publish(digest(), { delayMs: 604_800_001 }), {
    code: 'DELAY_TOO_LONG',
  });
  assert.deepEqual(
    requests.map(({ body }) => JSON.parse(body).delay_seconds),
    [604_800],
  );
});

test('infrai: the wrapper counts toward 256 KiB, to the byte', async (t) => {
  const { producer, requests } = await setUp(t, [accept], { ...infrai, queue: 'résumés' });
  const padded = (length) => digest(1, { t: 'x'.repeat(length) });
  await producer.publish(padded(0));
  const room = MAX_MESSAGE_BYTES - Buffer.byteLength(requests[0].body);
  await producer.publish(padded(room));
  await assert.rejects(producer.publish(padded(room + 1)), { code: 'TOO_LARGE_FOR_BROKER' });
  assert.equal(Buffer.byteLength(requests.at(-1).body), MAX_MESSAGE_BYTES);
});

test('infrai: a 200 with no message id confirms nothing', async (t) => {
  const { producer } = await setUp(t, [(response) => response.end('{"ok":false}')], infrai);
  await assert.rejects(producer.publish(digest()), /with no message_id/);
});

test('infrai: redriven bytes stay inside the payload', async (t) => {
  const { transport, requests } = await setUp(t, [accept], infrai);
  const send = (body) => transport.send({ body: Buffer.from(body), deduplicationId: 'd1' });
  await assert.rejects(send('{},"queue":"other"'), { code: 'BROKER_REJECTED' });
  await send('\uFEFF{"a":1}');
  assert.deepEqual(
    requests.map(({ body }) => JSON.parse(body).payload),
    [{ a: 1 }],
  );
});

test("a redrive whose job's key is not in its body is refused, since the key would be lost", async () => {
  const transport = httpTransport({ url: 'http://127.0.0.1:9/jobs' });
  const message = { body: Buffer.from('{}'), deduplicationId: 'a', jobKey: 'f'.repeat(64) };
  await assert.rejects(transport.send(message), {
    code: 'BROKER_REJECTED',
    message: /cannot carry this job's key/,
  });
});
