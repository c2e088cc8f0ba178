import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import type { JobContext } from '../consumer/context.js';
import { defineContract, userReminder, weeklyDigest } from '../index.js';
import { assertHas, assertSame } from './assertions.js';
import { digest, spy, unreachable } from './handlers.js';
import type { DefineTest, DigestHandler } from './setup.js';

const REFUSED: [reason: string, body: string | Buffer][] = [
  ['MALFORMED_JSON', '{"n":"x'],
  ['EMPTY_MESSAGE', ''],
  ['INVALID_UTF8', Buffer.from([0x22, 0xff, 0x00, 0x22])],
  ['DUPLICATE_KEY', '{"a":1,"a":2}'],
  ['UNSAFE_NUMBER', digest().replace('}', ',"id":9007199254740993}')],
  ['TOO_DEEP', '['.repeat(65) + ']'.repeat(65)],
  ['UNSUPPORTED_VERSION', digest('j1', { schema_version: 2 })],
  ['SCHEMA_VIOLATION', digest('j1', { digest_ref: 7 })],
  ['SCHEMA_VIOLATION', digest('j1', { 'a\0b': 1, job_id: { nested: '\0' } })],
  ['SCHEMA_VIOLATION', JSON.stringify(digest())],
  ['SCHEMA_VIOLATION', 'null'],
  ['INVALID_UTF8', digest('\ud83d')],
  ['MESSAGE_TOO_LARGE', digest('j1', { t: '界'.repeat(90_000) })],
];

export function outcomes(test: DefineTest): void {
  test('a job runs once, and a duplicate gets its result', async ({ consumer }) => {
    const handler = spy((job: { job_id: string }, { attempt, version }: JobContext) => ({
      to: job.job_id,
      attempt,
      version,
    }));
    const result = { to: 'j1', attempt: 1, version: 1 };
    assertSame(await consumer(handler).process(digest()), { status: 'completed', result });
    assertSame(await consumer(handler).process(digest()), { status: 'duplicate', result });
    assert.equal(handler.calls.length, 1);
  });

  test('key order, white space, escapes and a BOM do not change a job', async ({ consumer }) => {
    const worker = consumer();
    await worker.process(digest());
    const respelled =
      '\ufeff{ "digest_ref": "r1", "customer_id": "\\u00631",\r\n"job_id": "j1", "schema_version": 1 }';
    const bytes = new TextEncoder().encode(respelled);
    for (const body of [respelled, bytes, bytes.buffer]) {
      assertSame(await worker.process(body), { status: 'duplicate', result: 'done' });
    }
  });

  test("a job's key is the SHA-256 of the canonical name and key values", async ({
    consumer,
    audit,
  }) => {
    await consumer().process(digest());
    const expected = createHash('sha256').update('["mailer","c1","j1"]').digest('hex');
    assert.equal(audit[0].jobKey, expected);
  });

  test('any valid key fits, and keys that only look alike stay apart', async ({
    consumer,
    history,
  }) => {
    const keys = [
      ['a\0b', 'c1'],
      ['x'.repeat(200_000), 'c1'],
      [`${'x'.repeat(255)}😀`, 'c1'],
      ["'); drop table jobs; -- $key", 'c1'],
      ['a:b', 'c'],
      ['a', 'b:c'],
    ];
    for (const [job, customer_id] of keys) {
      const body = digest(job, { customer_id });
      const outcome = await consumer(() => 'a\0b').process(body, { messageId: job });
      assertSame(outcome, { status: 'completed', result: 'a\0b' });
      assertHas(await consumer().process(body), { status: 'duplicate', result: 'a\0b' });
      assert.equal(
        (await history(job, customer_id)).identifiers.job_id,
        [...job].slice(0, 256).join(''),
      );
    }
  });

  test('a known key under another type is a conflict, and no type matches any', async ({
    consumer,
  }) => {
    const deliver = (job: string, type?: string) => consumer().process(digest(job), { type });
    for (const type of ['charge', 'a\0b\ud800']) {
      assertHas(await deliver(JSON.stringify(type), type), { status: 'completed' });
      assertHas(await deliver(JSON.stringify(type), 'refund'), { reason: 'KEY_CONFLICT' });
      assertHas(await deliver(JSON.stringify(type), type), { status: 'duplicate' });
      assertHas(await deliver(JSON.stringify(type)), { status: 'duplicate' });
    }
    await deliver('untyped');
    assertHas(await deliver('untyped', 'refund'), { status: 'duplicate' });
  });

  test("a consumer's name scopes its records", async ({ consumer }) => {
    await consumer().process(digest());
    assertHas(await consumer(() => 1, { name: 'other' }).process(digest()), { result: 1 });
  });

  test('a refused message is one dead letter with its bytes, and the next job runs', async ({
    consumer,
    store,
  }) => {
    const handler = spy();
    const worker = consumer(handler);
    for (const [reason, body] of REFUSED) {
      const outcome = await worker.process(body);
      assertHas(outcome, { status: 'dead-lettered', reason });
      assertSame(await worker.process(body), outcome);
      const letter = await store.deadLetters.show(outcome.deadLetterId, { body: true });
      assertHas(letter, { reason, deliveries: 2, body: Buffer.from(body) });
    }
    assert.equal((await store.deadLetters.list()).length, REFUSED.length);
    assert.equal(handler.calls.length, 0);
    assertHas(await worker.process(digest()), { status: 'completed' });
  });

  test('a tombstone, and a string with half an emoji, are refused rather than repaired', async ({
    consumer,
  }) => {
    const worker = consumer();
    assertHas(await worker.process(null), { reason: 'EMPTY_MESSAGE' });
    assertHas(await worker.process(undefined), { reason: 'EMPTY_MESSAGE' });
    const cut = digest('界j1').replace('j1', 'ok😀'.slice(0, 3));
    assertHas(await worker.process(cut), { reason: 'INVALID_UTF8' });
  });

  test('of a huge body, 16 MiB and the true size are kept', async ({ consumer, store }) => {
    const huge = Buffer.alloc(16 * 2 ** 20 + 5, 'x');
    const { deadLetterId: id } = await consumer().process(huge);
    const letter = await store.deadLetters.show(id, { body: true });
    assertSame([letter?.bytes, letter?.body?.length], [huge.length, 16 * 2 ** 20]);
    assertSame(await store.deadLetters.redrive({ ids: [id] }, { dryRun: true }), {
      redriven: [],
      skipped: [{ id, reason: 'BODY_TRUNCATED' }],
    });
  });

  test('a caller may reuse its buffer while the message is processed', async ({
    consumer,
    store,
  }) => {
    const buffer = Buffer.from('{oops');
    const pending = consumer().process(buffer);
    buffer.fill(0);
    const letter = await store.deadLetters.show((await pending).deadLetterId, { body: true });
    assert.equal(letter?.body?.toString(), '{oops');
  });

  test('other content under a known key is a conflict, and leaves the record alone', async ({
    consumer,
    history,
    gate,
  }) => {
    const other = digest('j1', { digest_ref: 'r2' });
    const held = gate();
    const first = consumer(held.pass).process(digest());
    await held.reached;
    const conflict = await consumer().process(other);
    assertHas(conflict, { status: 'dead-lettered', reason: 'KEY_CONFLICT' });
    held.open('first');
    assertHas(await first, { status: 'completed' });
    assertSame(await consumer().process(other), conflict);
    assertHas(await history(), { state: 'completed', attempts: 1 });
    const lenient = consumer(undefined, { onConflict: 'duplicate' });
    assertSame(await lenient.process(other), { status: 'duplicate', result: 'first' });
  });

  test('the same key in another version is the same job', async ({ consumer }) => {
    const contract = weeklyDigest.with({
      versions: { 2: { type: 'object', required: ['customer_id', 'job_id'] } },
    });
    const worker = consumer(undefined, { contract });
    await worker.process(digest());
    const again = digest('j1', { schema_version: 2, locale: 'de' });
    assertHas(await worker.process(again), { status: 'duplicate' });
  });

  test('a contract may have no versions, no subject, and a numeric key', async ({ consumer }) => {
    const schema = { type: 'object', required: ['id'] };
    const contract = defineContract({ name: 'tick', schema, idempotencyKey: ['id'] });
    const worker = consumer((_, ctx) => typeof ctx.version, { contract });
    assertHas(await worker.process('{"id":1}'), { status: 'completed', result: 'undefined' });
    assertHas(await worker.process('{"id":1.0}'), { status: 'duplicate' });
    assertHas(await worker.process('{"id":"1"}'), { status: 'completed' });
    assertHas(await worker.process('{"id":1,"x":1}'), { reason: 'KEY_CONFLICT' });
  });

  test('a reminder is known by its event', async ({ consumer, audit }) => {
    const worker = consumer(undefined, { contract: userReminder });
    const reminder = { reminder_id: 'r', user_id: 'u', template_id: 't', event_id: 'e' };
    await worker.process(JSON.stringify(reminder));
    assertHas(await worker.process(JSON.stringify(reminder)), { status: 'duplicate' });
    assertHas(audit[0], { version: 1, identifiers: { event_id: 'e', reminder_id: 'r' } });
  });

  test('null, false and undefined are results like any other', async ({ consumer }) => {
    for (const result of [null, false, 0, '', undefined]) {
      const worker = consumer(() => result);
      await worker.process(digest(`job ${result}`));
      const again = await worker.process(digest(`job ${result}`));
      assertSame(again, { status: 'duplicate', result });
    }
  });

  test('a result that cannot be stored never reruns the work', async ({
    consumer,
    history,
    hearWarnings,
  }) => {
    const warnings = hearWarnings();
    for (const [i, result] of [
      () => {},
      { toJSON: assert.fail },
      'x'.repeat(17 * 2 ** 20),
    ].entries()) {
      const worker = consumer(() => result);
      assert.equal((await worker.process(digest(`j${i}`))).result, result);
      assertHas(await worker.process(digest(`j${i}`)), { status: 'duplicate', result: undefined });
      assertHas(await history(`j${i}`), { state: 'completed', reason: 'RESULT_NOT_STORED' });
    }
    assert.equal(warnings[0].code, 'RESULT_NOT_STORED');
  });

  test('a parsed object as the body is the fault of the caller, and loses no message', async ({
    consumer,
    store,
    hearWarnings,
  }) => {
    const warnings = hearWarnings();
    const outcome = await consumer().process(JSON.parse(digest()));
    assertHas(outcome, { status: 'deferred', reason: 'WRONG_CALL' });
    assert.match(warnings[0].text, /bytes or a string.*processValue/);
    assertSame(await store.deadLetters.list(), []);
  });

  test('a result that JSON cannot hold comes back equal', async ({ consumer }) => {
    const results = [
      { id: 'm1', at: new Date(1_700_000_000_123), rows: [['Date', 7n], undefined] },
      new Map([[new Date(0), new Set([Buffer.from('é'), new Uint8Array([1])])]]),
      { $: 'Date', value: [{ $: 1 }], at: new Date(0) },
      [Number.NaN, Number.NEGATIVE_INFINITY, 2 ** 60, 1.5],
      JSON.parse('{"__proto__":1}', (key, value) => (key ? new Date(value) : value)),
    ];
    for (const [i, result] of results.entries()) {
      const worker = consumer(() => result);
      await worker.process(digest(`j${i}`));
      assertSame(await worker.process(digest(`j${i}`)), { status: 'duplicate', result });
    }
  });

  test("under one name, another contract's job with the same key is never a duplicate", async ({
    consumer,
    store,
    makeDue,
  }) => {
    const named = (name: string, version = 1) =>
      defineContract({
        name,
        versions: { [version]: { type: 'object', required: ['job_id'] } },
        idempotencyKey: ['job_id'],
      });
    await consumer(undefined, { contract: named('send') }).process(digest());
    const copies = [
      [{ contract: named('void') }, digest()],
      [{ contract: named('void', 2) }, digest('j1', { schema_version: 2 })],
      [{ contract: named('void'), onConflict: 'duplicate' }, digest('j1', { more: 1 })],
    ] as const;
    for (const [options, body] of copies) {
      const { reason, deadLetterId } = await consumer(unreachable, options).process(body);
      assert.equal(reason, 'KEY_CONFLICT');
      assert.match(
        (await store.deadLetters.show(deadLetterId))?.hint ?? '',
        /contract 'send' has this key/,
      );
    }
    // A contract that is renamed in a deploy still finishes its jobs.
    await consumer(unreachable, { contract: named('send') }).process(digest('j2'));
    await makeDue();
    const renamed = consumer(undefined, { contract: named('mail') });
    assertHas(await renamed.process(digest('j2')), { status: 'completed' });
    const halfDone: DigestHandler = (_, ctx) =>
      ctx.once('call', () => 1, { ifUncertain: 'review' }).then(unreachable);
    await consumer(halfDone, { contract: named('send') }).process(digest('j3'));
    await makeDue();
    assertHas(await renamed.process(digest('j3')), { reason: 'KEY_CONFLICT' });
  });

  test('copies with and without the default version, or another trace id, are one job', async ({
    consumer,
  }) => {
    const contract = defineContract({
      name: 'order',
      versions: {
        1: {
          type: 'object',
          required: ['order'],
          properties: { order: { type: 'object', required: ['id'] } },
        },
      },
      defaultVersion: 1,
      idempotencyKey: ['/order/id'],
      conflictIgnores: ['/meta/trace'],
    });
    const worker = consumer(undefined, { contract });
    const deliver = async (id: number, fields: object) => {
      const { status, reason } = await worker.processValue({ order: { id }, meta: {}, ...fields });
      return reason ?? status;
    };
    const spellings = [
      {},
      { schema_version: 1 },
      { meta: { trace: 'a' } },
      { schema_version: 1, meta: { trace: 'b' } },
    ];
    for (const [id, first] of spellings.entries()) {
      assert.equal(await deliver(id, first), 'completed');
      for (const copy of spellings) assert.equal(await deliver(id, copy), 'duplicate');
      assert.equal(await deliver(id, { meta: { other: 1 } }), 'KEY_CONFLICT');
    }
  });
}
