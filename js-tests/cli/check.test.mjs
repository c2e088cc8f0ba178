import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text as readAll } from 'node:stream/consumers';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { PGlite } from '@electric-sql/pglite';
import { MAX_MESSAGE_BYTES, weeklyDigest } from 'queue-contract';
import { createConsumer, TerminalError } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { bin, project } from '../support/command-line.mjs';

const digest = { schema_version: 1, job_id: 'j1', customer_id: 'customer_0042', digest_ref: 'r' };
const good = JSON.stringify(digest);
const pretty = (value, indent = 2) => JSON.stringify(value, null, indent);
const verdicts = (result) =>
  result.json().map((row) => (row.type === 'failure' ? `${row.line} ${row.code}` : row.valid));

test('a valid file exits with 0', (t) => {
  const { status, stdout } = project(t, { 'a.json': digest }).run('check weeklyDigest a.json');
  assert.deepEqual([status, stdout], [0, 'weeklyDigest: 1 checked, 1 valid, 0 refused\n']);
});

test('a failure has its position, code, path and hint, and a summary follows', (t) => {
  const { run } = project(t, {
    'a.json': pretty({ ...digest, job_id: 7 }),
    'b.jsonl': `${good}\n{"é😀":NaN}\n`,
  });
  const { status, stdout } = run('check weeklyDigest a.json b.jsonl');
  assert.equal(status, 1);
  assert.match(stdout, /^a\.json:3:13: SCHEMA_VIOLATION at \/job_id: must be of type string$/m);
  assert.match(stdout, /^b\.jsonl:2:7: MALFORMED_JSON.*\n {2}hint: .*allow_nan/m);
  assert.match(stdout, /3 checked, 1 valid, 2 refused\n +SCHEMA_VIOLATION +1\n +MALFORMED_JSON +1/);
  assert.doesNotMatch(run('check weeklyDigest a.json --quiet').stdout, /job_id/);
});

test('--json prints one object for each failure, then the summary', (t) => {
  const input = `${good}\n${JSON.stringify({ ...digest, job_id: '' })}`;
  const [failure, summary] = project(t).run('check weeklyDigest --json', input).json();
  assert.deepEqual(failure, {
    type: 'failure',
    file: 'stdin',
    line: 2,
    code: 'SCHEMA_VIOLATION',
    message: 'weeklyDigest: /job_id must not be empty',
    issues: [
      { path: '/job_id', keyword: 'minLength', message: 'must not be empty', line: 2, column: 30 },
    ],
  });
  const counts = { checked: 2, valid: 1, refused: 1, codes: { SCHEMA_VIOLATION: 1 } };
  assert.deepEqual(summary, { type: 'summary', contract: 'weeklyDigest', ...counts });
});

test('files as people save them give the same verdicts', (t) => {
  const tricky = { ...digest, list: [{ text: '}]"\\' }, { text: '{[' }] };
  const values = [tricky, { ...digest, schema_version: 2 }, digest];
  const lines = values.map((value) => JSON.stringify(value));
  const layouts = [
    `${lines.join('\n')}\n`,
    `\ufeff${lines.join('\r\n')}`,
    lines.map((line) => `\ufeff${line}\n`).join(''),
    `\n \n${lines.join(' \t\n\r\n')}\n\n`,
    values.map((value) => pretty(value)).join('\n'),
    `\ufeff${values.map((value) => pretty(value, '\t')).join('\n\n')}`.replaceAll('\n', '\r\n'),
    values.map((value) => pretty(value).replace(/^ +/gm, '')).join('\n'),
    lines.map((line) => line.replace(',', ',\n ')).join('\n'),
  ];
  const { run } = project(t);
  for (const layout of layouts) {
    const { valid, codes } = run('check weeklyDigest --json', layout).json().at(-1);
    assert.deepEqual([valid, codes], [2, { UNSUPPORTED_VERSION: 1 }], layout);
  }
});

test('a BOM, a line end and pretty-printing do not count toward the limit', (t) => {
  const room = MAX_MESSAGE_BYTES - JSON.stringify({ ...digest, t: '' }).length;
  const { run } = project(t);
  for (const over of [0, 1]) {
    const value = { ...digest, t: 'x'.repeat(room + over) };
    for (const layout of [`\ufeff${JSON.stringify(value)}\r\n`, pretty(value)]) {
      const expected = over ? ['1 MESSAGE_TOO_LARGE', 0] : [1];
      assert.deepEqual(verdicts(run('check weeklyDigest --json', layout)), expected);
    }
  }
});

test('a message that was cut short does not take its neighbours along', (t) => {
  const { run } = project(t);
  for (const cut of ['{"a":', '{"a":[1,', '{"a":"x', '{', pretty(digest).slice(0, -2)]) {
    const result = run('check weeklyDigest --json', [good, cut, good, good].join('\n'));
    assert.deepEqual(verdicts(result), ['2 MALFORMED_JSON', 3], cut);
  }
  const strict = run('check weeklyDigest --json --lines', `[\n${good}\n`);
  assert.deepEqual(verdicts(strict), ['1 MALFORMED_JSON', 1]);
});

test('a line past 16 MiB is refused, and the next is checked', (t) => {
  const input = `{"t":"${'x'.repeat(20 << 20)}"}\n${good}\n`;
  const result = project(t).run('check weeklyDigest --json', input);
  assert.deepEqual(verdicts(result), ['1 MESSAGE_TOO_LARGE', 1]);
  assert.match(result.json()[0].message, /over 16 MiB/);
});

test('a fault far down a pretty-printed message has its line', (t) => {
  const input = pretty({ ...digest, list: Array(5000).fill(0), id: 2 ** 60 });
  assert.match(project(t).run('check weeklyDigest', input).stdout, /^stdin:5008:9: UNSAFE_NUMBER/);
});

test('input that holds no messages to check names the cause', (t) => {
  const { run } = project(t);
  const cases = [
    ['\n', 1, /EMPTY_MESSAGE.*The file is empty/s],
    [`// from staging\n${good}`, 1, /no comments/],
    [['```json', good, '```'].join('\n'), 1, /Markdown/],
    [pretty([digest, digest]), 1, /add --array/],
    [Buffer.from(`\ufeff${good}\n${good}`, 'utf16le'), 2, /stdin is UTF-16/],
    [gzipSync(good), 2, /gzip/],
    [`${good}\r${good}\r`, 1, /LF or CRLF/],
    [`${good},\n${good}`, 1, /no commas/],
    [`${good}${good}`, 1, /one message a line/],
  ];
  for (const [input, expectedStatus, cause] of cases) {
    const { status, stdout, stderr } = run('check weeklyDigest', input);
    assert.equal(status, expectedStatus);
    assert.match(stdout + stderr, cause);
  }
});

test("--publish applies the producer's rules too", (t) => {
  const { run } = project(t, {
    'c.json': weeklyDigest.with({ unknownFields: 'reject-on-publish' }),
  });
  const input = JSON.stringify({ ...digest, extra: 1 });
  assert.equal(run('check c.json', input).status, 0);
  assert.match(run('check c.json --publish', input).stdout, /SCHEMA_VIOLATION at \/extra/);
});

const moduleWith = (fields) => `
  import { defineContract } from 'queue-contract';
  import { z } from 'zod';
  export default defineContract({ name: 'c', schema: z.object({ ${fields} }) });`;

test('--publish finds a field that decode would strip', (t) => {
  const { run } = project(t, { 'c.mjs': moduleWith('id: z.string(), at: z.date()') });
  const message = { id: 'a', at: new Date(0) };
  assert.equal(run('check c.mjs --publish', JSON.stringify(message)).status, 0);
  const { stdout } = run('check c.mjs --publish', JSON.stringify({ ...message, token: 't' }));
  assert.match(stdout, /SCHEMA_VIOLATION at \/token/);
});

test("a module's refinements apply, and its transforms run once", (t) => {
  const cents = 'cents: z.string().transform(Number).refine((cents) => cents > 0)';
  const { run } = project(t, { 'c.mjs': moduleWith(cents) });
  const result = run('check c.mjs --publish --json', '{"cents":"5"}\n{"cents":"-5"}\n');
  assert.deepEqual([verdicts(result), result.stderr], [['2 SCHEMA_VIOLATION', 1], '']);
});

test('compat says where a library hides its code', (t) => {
  const fields = 'a: z.int().superRefine(() => {}), b: z.int().refine(Boolean)';
  const { status, stderr } = project(t, { 'c.mjs': moduleWith(fields) }).run('compat c.mjs c.mjs');
  assert.deepEqual(
    [status, stderr],
    [0, 'warning: c: its library hides code for /a, so a change there may not show\n'],
  );
});

test('no text of a payload or a contract can act on the terminal', (t) => {
  const key = '\x1b[2J\x9b31m\r\n\u202e\x7f';
  const { run } = project(t, {
    'c.json': {
      name: key,
      schema: { [key]: 1, properties: { a: {} }, additionalProperties: false },
    },
    'm.json': { [key]: 'secret' },
  });
  for (const line of ['check c.json m.json', 'size c.json m.json', 'export c.json']) {
    for (const { stdout, stderr } of [run(line), run(`${line} --json`)]) {
      assert.doesNotMatch((stdout + stderr).replaceAll('\n', ''), /[\p{Cc}\u202e]|secret/u);
      assert.match(stdout, /\\u001b\[2J\\u009b/);
    }
  }
  assert.equal(run('check c.json m.json --json').json()[0].issues[0].path, `/${key}`);
});

test('a failure is printed while the input is still open', async (t) => {
  const child = spawn(process.execPath, [bin, 'check', 'weeklyDigest']);
  t.after(() => child.stdin.end());
  child.stdin.write('{}\n');
  assert.match(String(await once(child.stdout, 'data')), /^stdin:1:1: SCHEMA_VIOLATION/);
});

test('a million lines pass through a heap that is smaller than they are', async () => {
  const child = spawn(process.execPath, [
    '--max-old-space-size=48',
    bin,
    'check',
    'weeklyDigest',
    '-q',
  ]);
  const thousand = `${`${good}\n`.repeat(999)}{}\n`;
  Readable.from(Array(1000).fill(thousand)).pipe(child.stdin);
  assert.match(await readAll(child.stdout), /1,000,000 checked, 999,000 valid, 1,000 refused/);
});

test('progress is shown on a terminal, and erased', (t) => {
  const { run, onTerminal } = project(t, { 'a.json': digest, 'b.jsonl': `${good}\n` });
  for (const [command, words] of [
    ['check', '1 checked, 0 refused'],
    ['size', '1 measured'],
  ]) {
    assert.equal(run(`${command} weeklyDigest b.jsonl`).stderr, '');
    assert.equal(onTerminal(`${command} weeklyDigest b.jsonl`).split('\r\x1b[K')[1], words);
    assert.ok(onTerminal(`${command} weeklyDigest a.json`).endsWith('\r\x1b[K'));
  }
});

test('it checks the bodies in a file that redrive --out wrote', async (t) => {
  const { cwd, run } = project(t, { 'c.json': weeklyDigest.with({ maxBytes: 100 }) });
  const server = await PGlite.create();
  t.after(() => server.close());
  const store = postgresStore(server);
  await store.migrate();
  const handler = () => Promise.reject(new TerminalError('GONE'));
  const consumer = createConsumer({ name: 'digests', contract: weeklyDigest, store, handler });
  const padded = pretty({ ...digest, job_id: 'j2' }, 8);
  for (const body of [good, '{"schema_version":1}', Buffer.from([0x22, 0xff, 0x22]), padded]) {
    await consumer.process(body);
  }
  const to = { jsonLines: join(cwd, 'out.jsonl') };
  await store.deadLetters.redrive({ consumer: 'digests' }, { to });

  const result = run('check c.json out.jsonl --json');
  const refused = ['2 SCHEMA_VIOLATION', '3 INVALID_UTF8', '4 MESSAGE_TOO_LARGE'];
  assert.deepEqual(verdicts(result), [...refused, 1]);
  assert.equal(result.json()[0].deadLetterId, '2');
  assert.match(run('check c.json out.jsonl').stdout, /^out\.jsonl:3:1: INVALID_UTF8.*letter 3\)$/m);
});

test('a message that only resembles such a line is checked as it is', (t) => {
  const message = JSON.stringify({ ...digest, id: '1', deduplicationId: 'd', body: '{' });
  assert.deepEqual(verdicts(project(t).run('check weeklyDigest --json', message)), [1]);
});
