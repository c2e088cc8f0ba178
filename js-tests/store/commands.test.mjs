import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { PGlite } from '@electric-sql/pglite';
import { defineCatalog, defineContract, weeklyDigest } from 'queue-contract';
import { createRouter, TerminalError } from 'queue-contract/consumer';
import { MIGRATIONS, userName } from '../../pkg/esm/internals.js';
import { bin, project } from '../support/command-line.mjs';
import { assertHas, DAY_MS, digest, onServer, REVIEW, throwing } from './setup.mjs';

const APPLIED = MIGRATIONS.map((_, i) => `Applied migration ${i + 1}.\n`).join('');

/** A project folder, and a way to run the command in it with no DATABASE_URL but the one given. */
function terminal(t, { server, schema } = {}, files = {}) {
  const { cwd } = project(t, files);
  const env = { ...process.env, DATABASE_URL: server?.url ?? '' };
  const run = (line) =>
    new Promise((resolve) => {
      const args = [bin, ...line.split(' '), ...(schema ? ['--schema', schema] : [])];
      execFile(process.execPath, args, { cwd, env }, (error, stdout, stderr) => {
        const json = () => stdout.trimEnd().split('\n').map(JSON.parse);
        resolve({ status: error?.code ?? 0, stdout, stderr, json });
      });
    });
  return { cwd, run };
}

const gone = throwing(new TerminalError('GONE', { message: 'secret cause' }));

onServer((open) => {
  test('migrate, and what is said before it', async (t) => {
    const { run } = terminal(t, { server: (await open()).server });
    const early = await run('status');
    assert.deepEqual([early.status, /queue-contract migrate/.test(early.stderr)], [2, true]);
    assertHas(await run('migrate'), { status: 0, stdout: APPLIED });
    assert.deepEqual((await run('migrate --json')).json(), [{ applied: [] }]);
    assertHas(await run('status'), { status: 0, stdout: 'There are no records.\n' });
  });

  test('status exits with 1 when something needs an operator', async (t) => {
    const setup = await open();
    const { run } = terminal(t, setup);
    await setup.consumer(throwing(new Error())).process(digest());
    await setup.age(DAY_MS);
    const { status, stdout } = await run('status');
    assert.equal(status, 1);
    assert.match(
      stdout,
      /1 waiting.*overdue +1\n +customer_id=c1 job_id=j1 .*version 1 +last seen/s,
    );
    const patient = await run('status --overdue-after 2d --json');
    assert.deepEqual([patient.status, patient.json()[0].overdue], [0, 0]);

    await setup.consumer().process('{');
    await setup.age(DAY_MS);
    const flags = [
      '',
      '--max-dead-letters 1',
      '--dead-letters-since 1h',
      '--dead-letters-since 2d',
    ];
    const statuses = [];
    for (const flag of flags)
      statuses.push((await run(`status --max-overdue 1 ${flag}`.trim())).status);
    assert.deepEqual(statuses, [1, 0, 0, 1]);
  });

  test("a router's name selects its routes, and an unknown name does not pass", async (t) => {
    const setup = await open();
    const { run } = terminal(t, setup);
    const contracts = { digest: weeklyDigest, daily: weeklyDigest };
    const catalog = defineCatalog({ name: 'media', contracts });
    const handlers = { digest: gone, daily: { name: 'daily-mailer', handler() {} } };
    const router = createRouter({ name: 'media', catalog, handlers, store: setup.store });
    for (const type of catalog.types) await router.process(digest(), { type });
    await router['~beat'](1);
    await router['~beat'](-1);
    await setup.consumer().process(digest('other'));
    const status = await run('status --consumer media --json');
    assert.deepEqual(
      [status.status, status.json().map(({ consumer }) => consumer)],
      [1, ['daily-mailer', 'media', 'media/digest']],
    );
    for (const selector of ['--subject c1', 'c1 j1']) {
      const jobs = (await run(`history --consumer media ${selector} --json`)).json();
      assert.deepEqual(jobs.map((job) => job.consumer).sort(), ['daily-mailer', 'media/digest']);
    }
    assertHas(await run('status --consumer mailr'), { status: 1 });
    assertHas(await run('dead-letters resolve 1 1 sent --step snd'), { status: 1 });
  });

  test("a router that no worker of ours drives, as under BullMQ, has its routes' status", async () => {
    const { store, consumer } = await open();
    const selected = async (name) =>
      (await store.status({ consumer: name })).map((it) => it.consumer);
    const route = consumer();
    const router = createRouter({ name: 'mail', routes: { digest: route }, store });
    await router.process(digest(), { type: 'digest' });
    await route['~beat'](0);
    assert.deepEqual(await selected('mail'), ['mailer']);

    const catalog = defineCatalog({ name: 'media', contracts: { digest: weeklyDigest } });
    const silent = createRouter({ name: 'media', catalog, handlers: { digest() {} }, store });
    await silent.process(digest(), { type: 'digest' });
    assert.deepEqual(await selected('media'), ['media/digest']);
    assert.deepEqual(await selected('med'), []);
    await silent.process('{}', { type: 'unknown' });
    assert.deepEqual(await selected('media'), ['media', 'media/digest']);
  });

  test('history finds a job by key, hashed key or subject', async (t) => {
    const setup = await open();
    const { run } = terminal(t, setup);
    await setup.consumer(gone).process(digest('42'), { messageId: 'm1' });
    const { stdout } = await run('history --consumer mailer c1 42');
    assert.match(stdout, /state +dead-lettered \(GONE\).*claimed +attempt 1, version 1, bytes 71/s);
    assertHas(await run(`history --job-key ${setup.audit[0].jobKey}`), { stdout });
    assertHas(await run('history --subject c1'), { stdout });
    assertHas(await run('history --consumer mailer c1 43'), { status: 1, stdout: '' });

    const schema = { type: 'object', required: ['id'] };
    const contract = defineContract({ name: 'tick', schema, idempotencyKey: ['id'] });
    await setup.consumer(undefined, { contract }).process('{"id":42}');
    assertHas((await run('history --consumer mailer 42 --json')).json()[0], { state: 'completed' });
  });

  test('summary, list and show print no body unless asked, and no control code ever', async (t) => {
    const setup = await open();
    const { run, cwd } = terminal(t, setup);
    const binary = Buffer.from([0xff, 0x1b]);
    await setup.consumer(gone).process(digest('j\x1b[2J', { digest_ref: 'secret\u202e' }));
    await setup.consumer().process(binary);
    const lines = ['summary', 'list', 'show 1', 'list --json', 'show 1 --json', 'show 1 --body'];
    const printed = [];
    for (const line of lines) printed.push((await run(`dead-letters ${line}`)).stdout);
    assert.match(printed[0], /^COUNT.*\n1 +mailer +GONE +- +1 /);
    assert.match(printed[1], /^ID.*\n1 .*job_id=j\\u001b\[2J\n2 .*INVALID_UTF8/);
    assert.match(printed[5], /error message +secret cause.*"digest_ref":"secret\\u202e"/s);
    assert.ok(
      printed.slice(0, 5).every((text) => text.includes('GONE') && !text.includes('secret')),
    );
    assert.ok(!['\x1b', '\u202e'].some((code) => printed.join().includes(code)));

    const shown = await run('dead-letters show 2 --body --json --out body.bin');
    assertHas(shown.json()[0], { bodyBase64: binary.toString('base64') });
    assert.deepEqual(readFileSync(join(cwd, 'body.bin')), binary);
    const page = await run('dead-letters list --since 1h --limit 1 --json');
    assert.deepEqual([page.json().length, /--after 1/.test(page.stderr)], [1, true]);
    assertHas(await run('dead-letters show 9'), { status: 2 });
  });

  test("an uncertain step is resolved, and redriven to a module's transport", async (t) => {
    const setup = await open();
    const { run, cwd } = terminal(t, setup, {
      'queue.mjs': `import { writeFile } from 'node:fs/promises';
        export const digests = { send: ({ body }) => writeFile('queued', body) };`,
    });
    const worker = setup.consumer((_, ctx) => ctx.once('send', assert.fail, REVIEW));
    await worker.process(digest());
    const redrive = 'dead-letters redrive --reason OUTCOME_UNKNOWN --to queue.mjs#digests';
    const stdout = 'Skipped 1: UNCERTAIN_STEP (send)\nRedrove 0 dead letters.\n';
    assertHas(await run(redrive), { status: 1, stdout });
    assertHas(await run('dead-letters resolve 1 sent --result "m1"'), { status: 0 });
    assertHas(await run(`${redrive} --dry-run`), { stdout: 'Would redrive 1 dead letter.\n' });
    assert.equal(existsSync(join(cwd, 'queued')), false);
    assertHas(await run(redrive), { status: 0, stdout: 'Redrove 1 dead letter.\n' });
    assertHas(await worker.process(readFileSync(join(cwd, 'queued'))), { result: 'm1' });
    assert.match((await run('dead-letters redrive 1 --to queue.mjs')).stderr, /no transport/);
  });

  test('redrive to a file, discard, erase and prune', async (t) => {
    const setup = await open();
    const { run, cwd } = terminal(t, setup);
    for (const job of ['j1', 'j2', 'j3']) await setup.consumer(gone).process(digest(job));
    await run('dead-letters redrive 1 --out again.jsonl');
    assertHas(JSON.parse(readFileSync(join(cwd, 'again.jsonl'))), { id: '1', body: digest() });
    for (const line of ['discard 2 9', 'redrive 2 9 --dry-run']) {
      const { status, stderr } = await run(`dead-letters ${line}`);
      assert.deepEqual([status, /no dead letter 9/.test(stderr)], [2, true]);
    }
    assert.match((await run('dead-letters discard --reason gone')).stderr, /No open dead letter/);
    const expected = [
      ['dead-letters discard --all --dry-run', 'Would discard 2 dead letters.'],
      ['dead-letters discard 2', 'Discarded 1 dead letter.'],
      ['dead-letters discard --all', 'Discarded 1 dead letter.'],
      ['erase c1', 'Erased 3 jobs, 3 dead letters and 0 payloads.'],
      ['prune', 'Removed 0 jobs, 0 dead letters and 0 payloads.'],
      ['prune --jobs 0d --dead-letters 0s', 'Removed 3 jobs, 3 dead letters and 0 payloads.'],
    ];
    for (const [line, text] of expected) assertHas(await run(line), { stdout: `${text}\n` });
  });

  test('each cause is a line of the summary, and flags select it alone', async (t) => {
    const setup = await open();
    const { run } = terminal(t, setup);
    const errors = [{ status: 503, code: 'BUSY' }, { status: 503 }];
    for (const [i, members] of errors.entries()) {
      const handler = throwing(Object.assign(new Error('secret'), members));
      await setup
        .consumer(handler, { retry: { maxAttempts: 1 } })
        .process(digest(`j${i}`), { type: 'send' });
    }
    assert.match(
      (await run('dead-letters summary')).stdout,
      /send +Error BUSY HTTP 503 .*send +Error HTTP 503 /s,
    );
    const flags = '--type send --error Error --http-status 503 --without error-code,path';
    assert.deepEqual(
      (await run(`dead-letters list ${flags} --json`)).json().map(({ id }) => id),
      ['2'],
    );
    assert.match((await run('dead-letters show 1 --body')).stdout, /\nError: secret\n +at /);
  });

  test('resolve takes a filter, and history names who did what', async (t) => {
    const setup = await open();
    const { run } = terminal(t, setup);
    const worker = setup.consumer((_, ctx) => ctx.once('send', assert.fail, REVIEW));
    for (const job of ['j1', 'j2', 'j3']) await worker.process(digest(job));
    await worker.process('["c1"');
    for (const [line, stdout] of [
      ['dead-letters resolve sent --all --dry-run', /^Would record step 'send' as sent for 3 /],
      ['dead-letters resolve 1 2 sent --actor ann', /^Recorded step 'send' as sent for 2 /],
      ['dead-letters discard 4', /^Discarded 1 /],
      ['erase c1 --dry-run', /^Would erase 3 jobs, 3 dead letters/],
      ['history --consumer mailer c1 j2', /resolved +by ann, step send sent/],
      ['history --dead-letter 4', new RegExp(`discarded +by ${userName()},`)],
    ]) {
      assert.match((await run(line)).stdout, stdout);
    }
    assert.equal((await setup.store.deadLetters.list({ uncertain: true })).length, 1);
  });

  test('correct takes the file as an editor saved it, and says why it refuses one', async (t) => {
    const setup = await open();
    const { run, cwd } = terminal(t, setup, {
      'good.json': `\ufeff${digest()}\r\n`,
      'wide.json': Buffer.from(`\ufeff${digest()}`, 'utf16le'),
      'invalid.json': digest('j1', { digest_ref: 2 }),
      'other.json': digest('j2'),
    });
    await setup.consumer().process(digest('j1', { digest_ref: 1 }));
    const correct = (file) =>
      run(`dead-letters correct 1 ${file} --contract weeklyDigest --out sent.jsonl`);
    for (const [file, status, message] of [
      ['wide.json', 2, /is UTF-16/],
      ['invalid.json', 1, /^SCHEMA_VIOLATION at \/digest_ref/],
      ['other.json', 1, /^KEY_CHANGED: job_id is part of/],
      ['good.json', 0, /^Redrove dead letter 1/],
    ]) {
      const result = await correct(file);
      assert.match(result.stdout + result.stderr, message);
      assert.equal(result.status, status);
    }
    assertHas(JSON.parse(readFileSync(join(cwd, 'sent.jsonl'))), { body: digest() });
    const [shown] = (await run('dead-letters show 1 --body --json')).json();
    assertHas(shown, { body: digest('j1', { digest_ref: 1 }), correctedBody: digest() });
    assert.doesNotMatch((await run('dead-letters show 1 --json --out a')).stdout, /correctedBody/);
  });

  test('a slow redrive shows its progress on a terminal, and an interrupt stops it', {
    skip: process.platform === 'win32',
  }, async (t) => {
    const setup = await open();
    const { run } = terminal(t, setup, {
      'queue.mjs': `process.stderr.isTTY = true;
        export default { send: async () => void process.kill(process.pid, 'SIGINT') };`,
    });
    for (const job of ['j1', 'j2']) await setup.consumer(gone).process(digest(job));
    const result = await run('dead-letters redrive --all --to queue.mjs --per-second 0.01 --json');
    assert.equal(result.status, 1);
    assertHas(result.json()[0], { redriven: ['1'], stopped: true });
    assert.match(result.stderr, /0 of 2/);
  });

  test('a server that is down is named as such, without its password', async (t) => {
    const { server } = await open();
    await server.crash();
    const url = server.url.replace('@', ':hunter2@');
    const { status, stderr } = await terminal(t).run(`status --database ${url}`);
    await server.resume();
    assert.deepEqual(
      [status, /ECONNREFUSED/.test(stderr), /hunter2/.test(stderr)],
      [2, true, false],
    );
  });
});

test('a PGlite folder is made by migrate alone, and never opened twice', async (t) => {
  const { run, cwd } = terminal(t);
  assert.match((await run('status -d jobs')).stderr, /holds no PGlite database/);
  assert.equal(existsSync(join(cwd, 'jobs')), false);
  assert.match((await run('migrate -d .')).stderr, /holds other files/);
  assertHas(await run('migrate -d var/jobs'), { stdout: APPLIED });
  const database = await PGlite.create(join(cwd, 'var/jobs'));
  assert.match((await run('status -d var/jobs')).stderr, /open in another process/);
  await database.close();
  assertHas(await run('status -d var/jobs'), { status: 0, stdout: 'There are no records.\n' });
});

test('a misplaced or mistyped URL is refused, and its password is not printed', async (t) => {
  const { run } = terminal(t);
  for (const line of [
    'migrate postgres://app:hunter2@localhost/db',
    '--database=redis://:hunter2@localhost status',
    'status postgres://localhost/db?password=hunter2',
    'migrate -d localhost:5432/db',
  ]) {
    const { status, stdout, stderr } = await run(`${line} --json`);
    assert.deepEqual([status, /hunter2/.test(stdout + stderr)], [2, false], line);
  }
  const twice = await run('dead-letters discard --subject a --subject b');
  assert.match(twice.stderr, /--subject is given twice/);
});

test('a wrong call is explained before any database is opened', async (t) => {
  const { run } = terminal(t);
  const mistakes = [
    ['status', /--database, or set DATABASE_URL/],
    ['migrate -d mysql://me:hunter2@db/jobs', /^error: The database must be a postgres:.*folder\n/],
    ['prune --jobs 30', /--jobs takes a duration/],
    ['dead-letters discard', /by id, by a filter .* or with --all/],
    ['dead-letters redrive --all', /one of --to and --out/],
    ['dead-letters list --since 2026-02-30', /--since takes a time/],
    ['dead-letters list --until 2026-03-01T09:30', /--until takes a time.* zone/],
    ['dead-letters resolve 1 maybe', /sent or not-sent/],
    ['dead-letters resolve 1 sent --result m1', /--result takes JSON/],
    ['dead-letters resolve sent', /by id, by a filter/],
    ['dead-letters list --without code', /--without takes path, /],
    ['dead-letters redrive --all --dry-run --per-second 0', /--per-second takes a number/],
    ['dead-letters correct 1 a.json --dry-run', /either --contract/],
    ['history c1 j1', /KEY needs --consumer/],
  ];
  for (const [line, message] of mistakes) {
    const { status, stderr } = await run(line);
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
});
