import assert from 'node:assert/strict';
import { createHmac, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { request as post } from 'node:http';
import { connect, createServer as createHttp2Server } from 'node:http2';
import { Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import express from 'express';
import Fastify from 'fastify';
import { MAX_MESSAGE_BYTES, weeklyDigest } from 'queue-contract';
import { guardWebhook } from 'queue-contract/producer';
import { digest } from './commands.mjs';
import { serve } from './local-server.mjs';

const sign = (body) => createHmac('sha256', 'test-secret').update(body).digest('hex');
const jsonType = { 'content-type': 'application/json' };

/** Each mounts `handle`, which takes the raw request and returns the response to send. */
const servers = {
  'node:http': (t, handle, { parseFirst }) =>
    serve(t, async (request, response) => {
      if (parseFirst) await json(request);
      const { status, headers, body } = await handle(request);
      response.writeHead(status, headers).end(body);
    }),

  Express(t, handle, { parseFirst }) {
    const app = express();
    if (parseFirst) app.use(express.json());
    app.post('/', async (request, response) => {
      const { status, headers, body } = await handle(request);
      response.status(status).set(headers).send(body);
    });
    return serve(t, app);
  },

  Fastify(t, handle, { parseFirst }) {
    const app = Fastify({ forceCloseConnections: true });
    if (!parseFirst) {
      app.removeAllContentTypeParsers();
      app.addContentTypeParser('*', (_request, _stream, done) => done(null));
    }
    app.post('/', async (request, reply) => {
      const { status, headers, body } = await handle(request.raw);
      return reply.code(status).headers(headers).send(body);
    });
    t.after(() => app.close());
    return app.listen({ port: 0, host: '127.0.0.1' });
  },

  Fetch: (t, handle, { parseFirst }) =>
    serve(t, async (incoming, outgoing) => {
      const init = { method: 'POST', headers: incoming.headers, duplex: 'half' };
      const request = new Request('http://127.0.0.1/', { ...init, body: Readable.toWeb(incoming) });
      if (parseFirst) await request.json();
      const result = await handle(request);
      const response = new Response(result.body, result);
      outgoing.writeHead(response.status, [...response.headers].flat()).end(await response.text());
    }),
};

for (const [name, mount] of Object.entries(servers)) {
  async function setUp(t, { parseFirst, ...options } = {}) {
    const queued = [];
    const audit = new EventTarget();
    const handle = async (request) => {
      const result = await guardWebhook(request, {
        contract: weeklyDigest,
        verify: (body, headers) =>
          timingSafeEqual(Buffer.from(sign(body)), Buffer.from(headers.get('x-signature'))),
        onAudit: (record) => audit.dispatchEvent(new CustomEvent('record', { detail: record })),
        ...options,
      }).catch((error) => ({ status: 500, headers: {}, body: error.message }));
      if (!result.ok) return result;
      queued.push(result.command);
      return { status: 202, headers: {}, body: '' };
    };
    const url = await mount(t, handle, { parseFirst });
    const send = (body, headers) =>
      fetch(url, {
        method: 'POST',
        body,
        headers: { ...jsonType, 'x-signature': sign(body), ...headers },
      });
    const open = (headers) =>
      post(url, { method: 'POST', headers: { ...jsonType, ...headers } }).on('error', () => {});
    return { queued, audit, send, open };
  }

  describe(name, () => {
    test('verifies the bytes as they were sent, and returns the command', async (t) => {
      const { queued, send } = await setUp(t);
      const response = await send(`\uFEFF${JSON.stringify(digest(1, { t: 'é界' }), null, 3)}\r\n`);
      assert.equal(response.status, 202);
      assert.deepEqual(queued, [digest(1, { t: 'é界' })]);
    });

    const good = JSON.stringify(digest());
    // 1e15 is four bytes as sent, and sixteen in the command.
    const grows = `${good.slice(0, -1)},"n":[${Array(20_000).fill('1e15')}]}`;
    for (const [status, code, body, headers] of [
      [400, 'MALFORMED_JSON', '{"n":"x'],
      [400, 'EMPTY_MESSAGE', ''],
      [401, 'BAD_SIGNATURE', good, { 'x-signature': sign('other') }],
      [413, 'MESSAGE_TOO_LARGE', grows],
      [415, 'UNSUPPORTED_MEDIA_TYPE', good, { 'content-type': 'text/plain' }],
      [422, 'SCHEMA_VIOLATION', '{"schema_version":1}'],
    ]) {
      test(`${code} is a ${status} problem, and reaches no queue code`, async (t) => {
        const { queued, send } = await setUp(t);
        const response = await send(body, headers);
        assert.match(response.headers.get('content-type'), /^application\/problem\+json/);
        const problem = await response.json();
        assert.deepEqual([response.status, problem.status, problem.code], [status, status, code]);
        assert.deepEqual(queued, []);
      });
    }

    test('a body that does not end is answered at the limit', async (t) => {
      const { queued, open } = await setUp(t);
      const request = open();
      request.write(Buffer.alloc(MAX_MESSAGE_BYTES + 1, ' '));
      const [response] = await once(request, 'response');
      assert.deepEqual([response.statusCode, (await json(response)).code], [413, 'BODY_TOO_LARGE']);
      if (name !== 'Fetch') assert.equal(response.headers.connection, 'close');
      assert.deepEqual(queued, []);
    });

    test('a declared length over the limit is answered before any body', async (t) => {
      const request = (await setUp(t)).open({ 'content-length': MAX_MESSAGE_BYTES + 1 });
      request.flushHeaders();
      assert.equal((await once(request, 'response'))[0].statusCode, 413);
    });

    test('a sender that hangs up is audited, and its first bytes are not taken', async (t) => {
      const { queued, audit, open } = await setUp(t, { verify: false });
      const request = open({ 'content-length': good.length + 1, expect: '100-continue' });
      await once(request, 'continue');
      request.write(good, () => request.destroy());
      const [{ detail }] = await once(audit, 'record');
      assert.deepEqual([detail.reason, queued], ['BODY_INCOMPLETE', []]);
    });

    test('says so when a body parser came first', async (t) => {
      const response = await (await setUp(t, { parseFirst: true })).send(good);
      assert.equal(response.status, 500);
      assert.match(await response.text(), /already been read, usually by a body parser/);
    });
  });
}

test('node:http2', async (t) => {
  const server = createHttp2Server(async (request, response) => {
    const result = await guardWebhook(request, { contract: weeklyDigest, verify: false });
    response.end(result.command.job_id);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const session = connect(`http://127.0.0.1:${server.address().port}`);
  t.after(() => session.close(() => server.close()));
  const request = session.request({ ':method': 'POST', ...jsonType }).end(JSON.stringify(digest()));
  assert.equal(await text(request), digest().job_id);
});
