import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { createConsole, serveConsole } from 'queue-contract/console';
import { ADA, billing, consoleOf, invoice, visitor } from './setup.mjs';

const SECRET = 'ada@example.com';
const ACTIONS = ['redrive', 'resolve', 'discard', 'erase', 'edit'];
const FORMS = [...ACTIONS, 'edit-again', 'correct', 'stop'];
const BODIES = ['body', 'download'];

async function failed() {
  const system = billing();
  await system.run({ fails: 'outage', mail: SECRET });
  const { jobKey } = await system.store.deadLetters.show('1');
  const about = { jobs: 'q=cus_1', job: `key=${jobKey}` };
  return { ...system, address: (page) => `?page=${page}&${about[page] ?? 'id=1&subject=cus_1'}` };
}

test('reading, reading bodies and acting are allowed apart', async () => {
  const system = await failed();
  const reads = ['overview', 'waiting', 'dead-letters', 'dead-letter', 'jobs', 'job'];
  const withoutEditing = (pages) => pages.filter((page) => !/^edit|^correct/.test(page));
  for (const [rights, pages, forms] of [
    [{ read: false, readBodies: true, act: true }, [], []],
    [{ read: 'yes' }, [], []],
    [{ read: true, readBodies: 1, act: 'false' }, reads, []],
    [{ read: true, readBodies: true }, [...reads, ...BODIES], []],
    [{ read: true, act: true }, [...reads, ...withoutEditing(ACTIONS)], withoutEditing(FORMS)],
    [ADA, [...reads, ...BODIES, ...ACTIONS], FORMS],
  ]) {
    const { get, post } = consoleOf(system, { name: 'bo', ...rights });
    for (const page of [...reads, ...BODIES, ...ACTIONS]) {
      const { status, html } = await get(system.address(page));
      const where = `${page} with ${JSON.stringify(rights)}`;
      assert.equal(status, pages.includes(page) ? 200 : 403, where);
      assert.equal(
        html.includes(SECRET),
        status === 200 && [...BODIES, 'edit'].includes(page),
        where,
      );
      if (rights.act !== true) assert.doesNotMatch(html, /page=(redrive|discard|erase)/, where);
    }
    for (const form of FORMS) {
      const { status } = await post(system.address(form), {});
      assert.equal(status === 403, !forms.includes(form), `${form} with ${JSON.stringify(rights)}`);
    }
  }
  assert.deepEqual(await system.open(), ['1']);
});

test('authorize may refuse, or send its own response', async () => {
  const system = await failed();
  for (const verdict of [null, false]) {
    const { status, text } = await consoleOf(system, Promise.resolve(verdict)).get('?');
    assert.equal(status, 403);
    assert.doesNotMatch(text, /billing|Dead letters/);
  }
  const challenge = new Response(null, { status: 401, headers: { 'www-authenticate': 'Basic' } });
  const { status, headers } = await consoleOf(system, challenge).get('?');
  assert.deepEqual([status, headers.get('www-authenticate')], [401, 'Basic']);
});

test('a mistake in authorize grants nothing, and is named in the log alone', async () => {
  const system = await failed();
  for (const [authorize, named] of [
    [() => true, /name must be/],
    [() => ({ read: true }), /name must be/],
    [() => ({ ...ADA, admin: true }), /no option 'admin'/],
    [() => Promise.reject(new Error('password=hunter2')), /hunter2/],
    [() => Promise.reject('a string'), /a string/],
  ]) {
    const warned = once(process, 'warning');
    const { status, text } = await consoleOf(system, undefined, { authorize }).get('?');
    assert.equal(status, 500);
    assert.doesNotMatch(text, named);
    const [warning] = await warned;
    assert.equal(warning.code, 'CONSOLE_FAILED');
    assert.match(warning.message, named);
  }
});

test('wrong options are named', async () => {
  const { store, transport, consumer } = billing();
  const authorize = () => ADA;
  const withBilling = (billing) => ({ store, authorize, consumers: { billing } });
  for (const [options, message] of [
    [undefined, /store must be/],
    [{ store }, /authorize is required/],
    [{ store, authorize, path: '/x' }, /no option 'path'/],
    [{ store, authorize, origin: 'ops.internal:80' }, /origin must be a URL/],
    [withBilling({ to: transport }), /consumers\['billing'\] has no option 'to'/],
    [withBilling({ transport: {} }), /must be a transport/],
    [withBilling({ contract: {} }), /defineContract/],
    [withBilling({ envelope: 'sqs' }), /envelope must be/],
    [withBilling({ consumer, contract: invoice }), /either a consumer/],
  ]) {
    assert.throws(() => createConsole(options), { name: 'TypeError', message });
  }
  await assert.rejects(serveConsole({ store, authorize }), /no option 'authorize'/);
  await assert.rejects(serveConsole({ store, port: '80' }), /port must be/);
});

for (const [from, headers, mayRead, mayAct, origin] of [
  ['its own page', { 'sec-fetch-site': 'same-origin' }, true, true],
  [
    'a link or form elsewhere',
    { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' },
    true,
    false,
  ],
  [
    'a script elsewhere',
    { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'empty' },
    false,
    false,
  ],
  [
    'a frame on another port',
    { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'iframe' },
    false,
    false,
  ],
  ['its own page, over HTTP', { origin: 'http://ops.test' }, true, true],
  ['its own page, behind TLS', { origin: 'https://ops.test' }, true, true],
  ['another port, over HTTP', { origin: 'http://ops.test:81' }, false, false],
  ['a sandbox, over HTTP', { origin: 'null' }, false, false],
  [
    'a site that names itself',
    { origin: 'http://b.test', 'x-forwarded-host': 'b.test' },
    false,
    false,
  ],
  ['nowhere', {}, true, false],
  ['the origin that was given', { origin: 'http://b.test' }, true, true, 'http://b.test/queues'],
  ['another than that', { origin: 'http://ops.test' }, false, false, 'http://b.test'],
]) {
  test(`a request from ${from}`, async () => {
    const system = await failed();
    const { ops, get } = consoleOf(system, ADA, { origin });
    const confirmation = await get('?page=discard');
    const fields = [...confirmation.html.matchAll(/name="(\w+)" value="(.*?)"/g)];
    const other = visitor(ops.fetch, 'http://ops.test/queues', headers);
    assert.equal((await other.get('?')).status, mayRead ? 200 : 403);
    await other.post(
      '?page=discard',
      fields.map(([, ...field]) => field),
    );
    await ops.close();
    assert.deepEqual(await system.open(), mayAct ? [] : ['1']);
  });
}

test('every answer forbids scripts, frames and caching', async () => {
  const system = await failed();
  const addresses = ['overview', 'download', 'nowhere', '__proto__', 'a/../body'].map(
    system.address,
  );
  for (const operator of [ADA, null]) {
    for (const address of addresses) {
      const { headers } = await consoleOf(system, operator).get(address);
      const policy = headers.get('content-security-policy');
      assert.match(policy, /^default-src 'none';.*form-action 'self';.*frame-ancestors 'none'$/);
      assert.doesNotMatch(policy, /unsafe|script-src/);
      assert.equal(headers.get('cache-control'), 'no-store');
      assert.equal(headers.get('x-content-type-options'), 'nosniff');
    }
  }
});
