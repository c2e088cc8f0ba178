import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { get } from 'node:http';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { PGlite } from '@electric-sql/pglite';
import { serveConsole } from 'queue-contract/console';
import { postgresStore } from 'queue-contract/postgres';
import { startProgram } from '../examples/programs.mjs';
import { bin, project } from '../support/command-line.mjs';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { until } from '../support/until.mjs';
import { billing, confirmed, enter, ids, invoice } from './setup.mjs';

async function start(t, args) {
  const program = startProgram(t, args, {});
  const [url] = await until(() => {
    assert.doesNotMatch(program.stderr, /error/i);
    return /http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}/.exec(program.stdout);
  });
  return { program, ...(await enter(url)) };
}

test('the server wants its token, or its cookie at its path, under its own name', async (t) => {
  const { store } = billing();
  const [server, other] = [await serveConsole({ store }), await serveConsole({ store })];
  t.after(() => Promise.all([server.close(), other.close()]));
  const { home, cookie } = await enter(server.url);
  async function statusOf(address, headers) {
    const [response] = await once(get(new URL(address, home), { headers }), 'response');
    return response.resume().statusCode;
  }
  assert.equal(home.hostname, '127.0.0.1');
  for (const [address, headers, status] of [
    [home, { cookie }, 200],
    [home, { cookie, host: 'localhost:8000' }, 200],
    [home, { cookie, host: '[::1]:8000' }, 200],
    [home, {}, 401],
    [home, { cookie: (await enter(other.url)).cookie }, 401],
    ['/', { cookie }, 401],
    ['/?token=', {}, 401],
    [`/${new URL(other.url).search}`, {}, 401],
    [home, { cookie, host: `rebound.test:${home.port}` }, 403],
    [server.url, { host: 'localhost.rebound.test' }, 403],
    [`${home.origin}//localhost${home.pathname}`, { cookie, host: 'rebound.test' }, 403],
  ]) {
    assert.equal(await statusOf(address, headers), status, `${address} ${JSON.stringify(headers)}`);
  }
  await assert.rejects(serveConsole({ store, port: Number(home.port) }), { code: 'EADDRINUSE' });
});

const QUEUE = `import { appendFileSync } from 'node:fs';
  export const transport = { send: async ({ body }) => appendFileSync(new URL('sent', import.meta.url), body) ?? {} };`;

test('on a PGlite folder it corrects with the modules given, and closes the folder', async (t) => {
  const { cwd } = project(t, { 'queue.mjs': QUEUE, 'invoice.json': invoice.toJSON() });
  const folder = join(cwd, 'jobs');
  const db = await PGlite.create(folder);
  const store = postgresStore(db);
  await store.migrate();
  const body = '{"data":{"customer":"cus_1","number":1,"cents":5}}';
  await billing({ store, envelope: { payload: '/data' } }).receive(body.replace('5', '"5"'));
  await db.close();
  const flags = [
    `--to=billing=${cwd}/queue.mjs#transport`,
    `--contract=billing=${cwd}/invoice.json`,
    '--envelope=billing={"payload":"/data"}',
  ];
  const { program, get } = await start(t, [bin, 'console', '-d', folder, ...flags]);
  await (await (await (await get('?page=edit&id=1')).submit({ body })).submit()).ended();
  assert.equal(readFileSync(join(cwd, 'sent'), 'utf8'), body);
  assert.ok((await get('?page=dead-letter&id=1')).text.includes(`by ${userInfo().username}`));
  assert.equal(await program.stop('SIGINT'), 0);
  assert.equal(program.stderr, '');
  assert.ok(!existsSync(join(folder, 'postmaster.pid')));
});

test('it says when PostgreSQL is not migrated or down, and recovers', {
  skip: skipWithoutPostgres,
}, async (t) => {
  const postgres = await startPostgres();
  t.after(postgres.stop);
  const flags = ['--read-only', '--actor', 'grace', '--json'];
  const { program, get } = await start(t, [bin, 'console', '-d', postgres.url, ...flags]);
  assert.deepEqual(Object.keys(program.audit()[0]), ['url']);
  assert.match((await get('?')).text, /not available.*migrate/s);
  await postgresStore(postgres.pool()).migrate();
  assert.match((await get('?')).text, /grace · read-only.*No consumer/s);
  assert.equal((await get('?page=discard')).status, 403);
  await postgres.crash();
  for (const page of ['overview', 'dead-letters', 'dead-letter&id=1', 'jobs&q=a']) {
    const { status, text } = await get(`?page=${page}`);
    assert.equal(status, 503);
    assert.match(text, /The store is not available/);
  }
  await postgres.resume();
  assert.equal((await get('?')).status, 200);
  assert.equal(await program.stop('SIGTERM'), 0);
});

test('a wrong flag is named', (t) => {
  const { run } = project(t, { 'queue.mjs': QUEUE });
  for (const [flags, message] of [
    ['--to queue.mjs', /--to takes a consumer's name first: NAME=queue\.mjs/],
    ['--contract a=weeklyDigest --contract a=userReminder', /names a twice/],
    ['--for a=queue.mjs#transport', /has no consumer or router/],
    ['--port http', /--port takes a whole number/],
  ]) {
    const { status, stderr } = run(`console -d none ${flags}`);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

test("the demo's night can be looked into and put right", async (t) => {
  const { program, get } = await start(t, ['examples/weekly-digest/demo/run.mjs', '--console']);
  assert.match((await get('?page=jobs&q=customer_0043')).text, /Completed\..*retry.*TimeoutError/s);
  assert.match((await get('?page=jobs&q=customer_0190')).text, /no step.*skipped: 'INACTIVE'/s);
  const hasOpen = async (count) => (await get('?')).text.includes(`Open dead letters${count}O`);
  await until(() => hasOpen(40));
  const { text: overview } = await get('?');
  assert.match(overview, /RETRIES_EXHAUSTED.*EMESSAGE-451digest-mailer130.*5 h ago/s);
  assert.doesNotMatch(overview, /failing|no worker|attempts failed/i);
  const [newest] = ids(await get('?page=dead-letters'));
  const uncertain = await get('?page=resolve');
  assert.match((await confirmed(uncertain, { as: 'sent' })).text, /Resolved 3 dead letters/);
  await confirmed(get('?page=redrive&errorCode=EMESSAGE-451'), { perSecond: '' });
  await until(async () => (await get('?page=jobs&q=customer_0150')).text.includes('Completed.'));
  const editor = await get(`?page=edit&id=${newest}`);
  const [text] = editor.all(/<textarea.*?>(.*)<\/textarea>/gs);
  await (await editor.submit({ body: text.replace('"1"', '1') })).submit();
  const hasCompleted = /-again.*Completed\. These steps took effect: send.*corrected/s;
  await until(async () => hasCompleted.test((await get('?page=jobs&q=customer_0042')).text));
  assert.equal(await program.stop('SIGINT'), 0);
});
