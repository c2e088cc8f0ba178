import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { request as forward } from 'node:http';
import { test } from 'node:test';
import { getRequestListener } from '@hono/node-server';
import express from 'express';
import Fastify from 'fastify';
import { Hono } from 'hono';
import { cloneRawRequest } from 'hono/request';
import { createConsole } from 'queue-contract/console';
import { projectWithTarball } from '../support/tarball.mjs';
import { ADA, billing, consoleOf, listen, visitor } from './setup.mjs';

const PATH = '/admin/queues';
const { Request: PlatformRequest, Response: PlatformResponse } = globalThis;

/** Each application has signed its user in, in its own way. */
const signIn = (request, _, next) => {
  request.user = 'grace';
  next();
};
const inExpress =
  (...parsers) =>
  (t, ops) =>
    listen(
      t,
      express()
        .use(signIn, ...parsers)
        .use('/admin', express.Router().use('/queues', ops.node)),
    );

const inFastify = (setUp) => async (t, ops) => {
  const app = Fastify({ forceCloseConnections: true }).decorateRequest('user', '');
  setUp?.(app);
  app.addHook('preHandler', signIn).register(ops.fastify, { prefix: PATH });
  app.post('/echo', async ({ body }) => body);
  t.after(() => app.close());
  const origin = await app.listen({ port: 0, host: '127.0.0.1' });
  assert.equal((await app.inject().post('/echo').body({ a: 1 })).body, '{"a":1}');
  return origin;
};

const inHono = (setUp) => (t, ops) =>
  listen(t, (incoming, outgoing) => {
    const app = setUp(new Hono(), ops);
    const asPlatform = ({ url, method, headers, body }) =>
      app.fetch(new Request(url, { method, headers, body, duplex: 'half' }));
    return getRequestListener(asPlatform, { overrideGlobalObjects: false })(incoming, outgoing);
  });

const SERVERS = {
  Express: inExpress(),
  'Express, behind its JSON parser': inExpress(express.json()),
  'Express, behind its form parser': inExpress(express.urlencoded()),
  'Express, behind its extended form parser': inExpress(express.urlencoded({ extended: true })),
  'Express, behind a raw parser': inExpress(express.raw({ type: '*/*' })),
  'Express, behind a text parser': inExpress(express.text({ type: '*/*' })),
  Fastify: inFastify(),
  'Fastify, with a form parser': inFastify((app) =>
    app.addContentTypeParser(
      'application/x-www-form-urlencoded',
      { parseAs: 'string' },
      async () => ({}),
    ),
  ),
  'a Fetch server': inHono((app, ops) => app.all(`${PATH}/*`, (c) => ops.fetch(c.req.raw))),
  'a Fetch server that strips the path': inHono((app, ops) => app.mount(PATH, ops.fetch)),
  'a Fetch server that has read the form': inHono((app, ops) =>
    app.all(`${PATH}/*`, async (c) => {
      await c.req.text();
      return ops.fetch(c.req.method === 'POST' ? await cloneRawRequest(c.req) : c.req.raw);
    }),
  ),
};

async function correctsThrough(t, serve, addressOf, { origin, headers } = {}) {
  const system = billing();
  await system.run({ cents: '5' });
  const authorize = (request) => ({
    ...ADA,
    name: request instanceof Request ? 'grace' : request.user,
  });
  const ops = createConsole({
    store: system.store,
    consumers: system.consumers,
    authorize,
    origin,
  });
  const base = await addressOf(await serve(t, ops));
  const { get } = visitor(fetch, base, headers ?? { origin: new URL(base).origin });
  const body = '{"customer":"cus_1","number":1,"cents":5,"note":"é + & = %41 [a]"}';
  const checked = await (await get('?page=edit&id=1')).submit({ body });
  if (checked.status !== 200) return checked;
  const result = await (await checked.submit()).ended();
  assert.equal(result.url.pathname, new URL(base).pathname);
  assert.equal(String(system.transport.messages[0].body), body);
  assert.equal((await system.store.deadLetters.history('1')).at(-1).actor, 'grace');
  return result;
}

for (const [name, serve] of Object.entries(SERVERS)) {
  test(`under a path in ${name}`, async (t) => {
    for (const path of [PATH, `${PATH}/`]) {
      assert.equal((await correctsThrough(t, serve, (origin) => origin + path)).status, 200);
    }
    assert.ok(Request === PlatformRequest && Response === PlatformResponse);
  });
}

/** Serves `/outside` from `PATH`. Like nginx by default, it may put its target in `Host`. */
const behindProxy = (t, keepsHost) => async (target) => {
  const proxy = await listen(t, (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const host = keepsHost ? headers.host : new URL(target).host;
    const options = { method, headers: { ...headers, host } };
    incoming.pipe(
      forward(target + url.replace('/outside', PATH), options, (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  });
  return `${proxy}/outside`;
};

for (const name of ['Express', 'Fastify', 'a Fetch server']) {
  test(`in ${name}, behind a proxy that changes the path`, async (t) => {
    const through = (keepsHost, options) =>
      correctsThrough(t, SERVERS[name], behindProxy(t, keepsHost), options);
    assert.equal((await through(true)).status, 200);
    const overHttps = { origin: 'https://ops.test', 'sec-fetch-site': 'same-origin' };
    assert.equal((await through(false, { headers: overHttps })).status, 200);
    const origin = 'http://ops.test';
    assert.equal((await through(false, { origin, headers: { origin } })).status, 200);
  });
}

test('a form that a Fetch server has used up is named as that', async () => {
  const { ops } = consoleOf(billing());
  const afterReading = (request) => request.text().then(() => ops.fetch(request));
  const { text } = await visitor(afterReading, 'http://ops.test/').post('?page=discard', {});
  assert.match(text, /has read this form already/);
});

test('the packed package serves a page, by import and by require', (t) => {
  const { folder: cwd } = projectWithTarball();
  t.after(() => rmSync(cwd, { recursive: true }));
  for (const load of ['await import', 'require']) {
    const code = `(async () => {
      const { createConsole } = ${load}('queue-contract/console');
      const store = (${load}('queue-contract/testing')).memoryStore();
      const ops = createConsole({ store, authorize: () => ({ name: 'ada', read: true }) });
      console.log(await (await ops.fetch(new Request('http://ops.test/'))).text());
    })()`;
    const args = ['--no-experimental-require-module', '--eval', code];
    assert.match(execFileSync(process.execPath, args, { cwd, encoding: 'utf8' }), /<h1>Overview/);
  }
});
