// A consumer whose jobs fail as they are told to, and the console over its store.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { defineContract } from 'queue-contract';
import { createConsole } from 'queue-contract/console';
import { memoryStore, memoryTransport } from 'queue-contract/testing';
import { createConsumerOn, systemClock } from '../../pkg/esm/internals.js';

export const invoice = defineContract({
  name: 'invoice',
  idempotencyKey: ['customer', 'number'],
  subject: 'customer',
  schema: {
    type: 'object',
    required: ['customer', 'number', 'cents'],
    properties: {
      customer: { type: ['string', 'integer'] },
      number: { type: 'integer' },
      cents: { type: 'integer' },
      address: { type: 'object', required: ['city'] },
      lines: { type: 'array', items: { type: 'integer' } },
    },
  },
});

export const ADA = { name: 'ada', read: true, readBodies: true, act: true };

const FAILURES = {
  bug: () => null.total,
  outage() {
    throw Object.assign(new Error('The provider is down for ada@example.com'), { status: 503 });
  },
  timeout: (ctx) =>
    ctx.once('charge', () => Promise.reject(new Error('No answer')), { ifUncertain: 'review' }),
};

export function billing({ store = memoryStore(), clock = systemClock, ...options } = {}) {
  const transport = memoryTransport();
  const provider = { isMended: false, charges: [] };
  const consumer = createConsumerOn(clock, {
    name: 'billing',
    contract: invoice,
    store,
    retry: { maxAttempts: 1 },
    breaker: false,
    async handler(job, ctx) {
      if (job.fails && !provider.isMended) return FAILURES[job.fails](ctx);
      if (job.cents === 0) return undefined;
      return ctx.once('charge', () => provider.charges.push(job), { ifUncertain: 'review' });
    },
    ...options,
  });
  let number = 0;
  const receive = async (body) => (await consumer.process(Buffer.from(body))).deadLetterId;
  /** Resolves to the id of the job's dead letter, if it gets one. */
  const run = (fields) =>
    receive(JSON.stringify({ customer: 'cus_1', number: ++number, cents: 100, ...fields }));
  return {
    store,
    transport,
    consumer,
    provider,
    receive,
    run,
    consumers: { billing: { transport, contract: invoice } },
    async runMany(count, fields) {
      for (let left = count; left > 0; left--) await run(fields);
    },
    async drain() {
      for (const { id, state } of transport.messages) {
        if (state === 'ready') await transport.deliver(id, consumer);
      }
    },
    open: async () => (await store.deadLetters.list({ limit: 10_000 })).map(({ id }) => id),
  };
}

/** Resolves to the origin of a server on loopback, which ends with the test. */
export async function listen(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const ENTITIES = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#39;': "'" };
const decoded = (html) => html.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity]);
export const textOf = (html) => decoded(html.replace(/<style>.*?<\/style>|<[^>]*>/gs, ''));

export const notices = (page) => page.all(/<div class="notice .*?>(.*?)<\/div>/gs);
/** Of the dead letters that a page's tables link to. */
export const ids = (page) => page.all(/page=dead-letter&amp;id=\d+">#(\d+)</g);
export const link = (page, label) =>
  new RegExp(`href="([^"]*)"[^>]*>${label}<`).exec(page.html)?.[1].replaceAll('&amp;', '&');
export const editorText = (page) => page.all(/<textarea.*?>\n(.*)<\/textarea>/gs)[0];
export const confirmed = async (page, fields) => (await (await page).submit(fields)).ended();

/** As much of a browser as most tests need: it opens a page, and sends that page's form. */
export function visitor(send, base, headers = { 'sec-fetch-site': 'same-origin' }) {
  async function request(address, init) {
    const url = new URL(address, base);
    const response = await send(new Request(url, { headers, redirect: 'manual', ...init }));
    if (response.status === 303) return request(new URL(response.headers.get('location'), url));
    const html = await response.text();
    const { status } = response;
    const all = (pattern) => [...html.matchAll(pattern)].map(([, found]) => textOf(found));
    /** With `label`, it presses that button, which has an address of its own. */
    function submit(more = {}, label = undefined) {
      const button = label ? new RegExp(`formaction="(.*?)">${label}<`) : /"post" action="(.*?)"/;
      const [, action] = button.exec(html) ?? assert.fail(textOf(html));
      const hidden = [...html.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)];
      const fields = Object.fromEntries(hidden.map(([, name, value]) => [name, decoded(value)]));
      return post(decoded(action), { ...fields, ...more });
    }
    /** An action's page, once it has ended. */
    async function ended() {
      if (!html.includes('http-equiv="refresh"')) return page;
      await new Promise((resolve) => setTimeout(resolve, 20));
      return (await request(url)).ended();
    }
    const page = { url, status, headers: response.headers, html, text: textOf(html) };
    return Object.assign(page, { all, submit, ended });
  }
  const post = (address, fields) =>
    request(address, { method: 'POST', body: new URLSearchParams(fields) });
  return { get: request, post };
}

export function consoleOf({ store, consumers }, operator = ADA, options = {}) {
  const ops = createConsole({ store, consumers, authorize: () => operator, ...options });
  return { ops, ...visitor(ops.fetch, 'http://ops.test/queues') };
}

/** Opens the address that the command printed. */
export async function enter(url) {
  const { headers } = await fetch(url, { redirect: 'manual' });
  const home = new URL(headers.get('location'), url);
  const [cookie] = headers.get('set-cookie').split(';');
  return { home, cookie, ...visitor(fetch, home, { cookie, origin: home.origin }) };
}
