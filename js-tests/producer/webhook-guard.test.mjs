import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  defineCatalog,
  defineContract,
  encodeToString,
  MAX_MESSAGE_BYTES,
  userReminder,
} from 'queue-contract';
import { guardWebhook } from 'queue-contract/producer';
import { z } from 'zod';
import { reminder } from './commands.mjs';

const good = JSON.stringify(reminder());

async function guard(body, { headers, ...options } = {}) {
  const audit = [];
  const request = new Request('http://127.0.0.1/', {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body,
    duplex: 'half',
  });
  const onAudit = (record) => audit.push(record);
  return {
    ...(await guardWebhook(request, {
      contract: userReminder,
      verify: false,
      onAudit,
      ...options,
    })),
    audit,
  };
}

test('maps the payload, and audits the request id with the audit fields', async () => {
  const { command, requestId, audit } = await guard('{"id":"event_9","email":"a@example.com"}', {
    headers: { 'x-request-id': 'request-1' },
    toCommand: async (event) => reminder({ event_id: event.id }),
  });
  assert.deepEqual([command, requestId], [reminder({ event_id: 'event_9' }), 'request-1']);
  assert.deepEqual(
    [audit.length, audit[0].event, audit[0].requestId],
    [1, 'accepted', 'request-1'],
  );
  assert.deepEqual(audit[0].identifiers, { event_id: 'event_9', reminder_id: 'reminder_1' });
});

test('a refusal is audited with its reason, and neither it nor the problem holds a value', async () => {
  const { status, body, requestId, audit } = await guard(
    JSON.stringify(reminder({ pdf: 'private' })),
  );
  const problem = JSON.parse(body);
  assert.deepEqual([status, problem.issues[0].path, problem.requestId], [422, '/pdf', requestId]);
  const [record] = audit;
  assert.deepEqual([record.reason, record.status, record.paths], ['SCHEMA_VIOLATION', 422, ['/*']]);
  assert.equal(record.identifiers.event_id, 'event_1');
  assert.doesNotMatch(body + JSON.stringify(audit), /private/);
});

test('a request id that is not plain is replaced', async () => {
  for (const id of ['a b', '<script>', 'x'.repeat(129)]) {
    const { requestId } = await guard(good, { headers: { 'x-request-id': id } });
    assert.match(requestId, /^[0-9a-f-]{36}$/);
  }
});

test('only `true` passes verify, and nothing is parsed or mapped before it', async () => {
  const toCommand = () => assert.fail('Not reached.');
  for (const verify of [
    () => false,
    () => {},
    () => 'true',
    async () => false,
    () => JSON.parse(''),
  ]) {
    const { status, audit } = await guard('{', { verify, toCommand });
    assert.deepEqual([status, audit[0].identifiers], [401, {}]);
  }
  assert.ok((await guard(good, { verify: async () => true })).ok);
});

test("a payload of another shape is the sender's fault, and a failed lookup is not", async () => {
  const { status, reason, cause, body } = await guard('{}', {
    toCommand: (event) => event.user.id,
  });
  assert.deepEqual([status, reason, cause.name], [422, 'UNEXPECTED_PAYLOAD', 'TypeError']);
  assert.ok(!body.includes(cause.message));
  const toCommand = () => Promise.reject(new Error('database down'));
  await assert.rejects(guard('{}', { toCommand }), /database down/);
});

test('the limit is inclusive, and maxBodyBytes lets a large body become a small command', async () => {
  assert.ok((await guard(good.padEnd(MAX_MESSAGE_BYTES))).ok);
  assert.equal((await guard(good.padEnd(MAX_MESSAGE_BYTES + 1))).status, 413);
  assert.ok((await guard(good.padEnd(1_000_000), { maxBodyBytes: 1_000_000 })).ok);
});

test('a body that fits is refused when its command would not', async () => {
  const toCommand = ({ id }) => reminder({ event_id: id, reminder_id: id });
  const { status, reason } = await guard(JSON.stringify({ id: 'x'.repeat(200_000) }), {
    toCommand,
  });
  assert.deepEqual([status, reason], [413, 'MESSAGE_TOO_LARGE']);
});

test('an endless body is read to the limit and no further', async () => {
  let pulled = 0;
  const pull = (controller) => {
    pulled += 1024;
    controller.enqueue(new Uint8Array(1024));
  };
  assert.equal((await guard(new ReadableStream({ pull }))).status, 413);
  assert.ok(pulled <= MAX_MESSAGE_BYTES + 2048);
});

test('JSON that parsers disagree on is refused', async () => {
  assert.equal((await guard('{"a":1,"a":2}')).reason, 'DUPLICATE_KEY');
  assert.equal((await guard('{"id":9007199254740993}')).reason, 'UNSAFE_NUMBER');
  assert.equal((await guard(Buffer.from([0x22, 0xff, 0x22]))).reason, 'INVALID_UTF8');
  assert.equal((await guard(null)).reason, 'EMPTY_MESSAGE');
});

for (const [headers, ok, mediaTypes] of [
  [{ 'content-type': 'Application/JSON ; charset="UTF-8"' }, true],
  [{ 'content-type': 'application/cloudevents+json' }, true],
  [{ 'content-type': 'text/plain; charset=UTF-8' }, true, ['text/plain']],
  [{ 'content-type': 'text/plain;charset=utf-8' }, true, ['Text/Plain; charset=UTF-8']],
  [{ 'content-type': 'text/plain' }, true, ['text/plain; charset=utf-8']],
  [{ 'content-type': 'text/html' }, false, ['text/plain; charset=utf-8']],
  [{ 'content-type': '' }, true, ['']],
  [{ 'content-type': '' }, false, ['plain']],
  [{ 'content-type': 'application/json; charset=utf-16' }, false],
  [{ 'content-type': 'application/jsonl' }, false],
  [{ 'content-type': '' }, false],
  [{ 'content-encoding': 'identity' }, true],
  [{ 'content-encoding': 'gzip' }, false],
]) {
  test(`${JSON.stringify(headers)} is ${ok ? 'taken' : 'a 415'}`, async () => {
    assert.equal((await guard(good, { headers, mediaTypes })).status, ok ? undefined : 415);
  });
}

test('a wrong call is named', async () => {
  await assert.rejects(guard(good, { verfy: () => false }), /no option 'verfy'/);
  await assert.rejects(guard(good, { verify: 'secret' }), /verify must be a function/);
  await assert.rejects(guard(good, { verify: undefined }), /or false if anyone may post/);
  await assert.rejects(guard(good, { toCommand: {} }), /toCommand must be a function/);
  await assert.rejects(guard(good, { mediaTypes: 'text/plain' }), /mediaTypes must be an array/);
  await assert.rejects(
    guardWebhook({ raw: {} }, { contract: userReminder, verify: false }),
    /request\.raw/,
  );
  await assert.rejects(guard(good, { contract: undefined }), /needs a contract/);
  const catalog = defineCatalog({ name: 'mail', contracts: { remind: userReminder } });
  await assert.rejects(
    guard(good, { contract: catalog }),
    /not a catalog: use catalog.contractFor/,
  );
  await assert.rejects(guard('{', { contract: userReminder.toJSON() }), /from defineContract/);
  await assert.rejects(guard(good, { maxBodyBytes: '1mb' }), /maxBodyBytes must be/);
});

test('without toCommand, a contract with bigIntegers gets them', async () => {
  const schema = { type: 'object', properties: { id: { type: 'integer' } } };
  const contract = defineContract({ name: 'change', schema, bigIntegers: true });
  const { command } = await guard('{"id":9007199254740993}', { contract });
  assert.deepEqual(command, { id: 9007199254740993n });
});

test("without toCommand, the command has the schema's input type, and is published as it came", async () => {
  const schema = z.object({
    at: z.array(z.date()),
    cents: z.bigint(),
    name: z.string().transform((name) => name.length),
    text: z.string(),
    tries: z.int().default(1),
  });
  const contract = defineContract({ name: 'paid', schema, unknownFields: 'schema' });
  const at = ['2030-01-31T12:00:00.000Z', '2030-01-31T13:00:00.123456+01:00'];
  const sent = { at, cents: '12', name: 'Ann', other: 1, text: at[0] };
  const { command } = await guard(JSON.stringify(sent), { contract });
  assert.deepEqual(command, { ...sent, at: at.map((text) => new Date(text)), cents: 12n });
  assert.equal(encodeToString(command, contract), JSON.stringify(sent));
  command.at[1].setTime(0);
  assert.equal(JSON.parse(encodeToString(command, contract)).at[1], '1970-01-01T00:00:00.000Z');
});

test('gives toCommand an integer that a number cannot hold as a bigint, and all else as it is', async () => {
  const body = String.raw`{"id":9007199254740993,"n":[-18446744073709551615,9007199254740991,0.12345678901234567],
    "9007199254740993":"é \\","text":"\"9007199254740993"}`;
  let payload;
  const { command } = await guard(`\uFEFF${body}`, {
    toCommand(event) {
      payload = event;
      return reminder({ event_id: String(event.id) });
    },
  });
  assert.equal(command.event_id, '9007199254740993');
  assert.deepEqual(payload, {
    id: 9007199254740993n,
    n: [-18446744073709551615n, 9007199254740991, Number('0.12345678901234567')],
    '9007199254740993': 'é \\',
    text: '"9007199254740993',
  });
});

for (const [body, reason, toCommand = () => reminder()] of [
  ['{"id":9007199254740993}', undefined],
  ['{"id":9007199254740993}', 'UNSUPPORTED_VALUE', ({ id }) => reminder({ template_version: id })],
  ['{"id":9007199254740993,"id":1}', 'DUPLICATE_KEY'],
  ['[9007199254740993,{9007199254740993:1}]', 'MALFORMED_JSON'],
  ['[9007199254740993,09007199254740993]', 'MALFORMED_JSON'],
  ['[9007199254740993,1e999]', 'UNSAFE_NUMBER'],
  [Buffer.from('[9007199254740993,"\xff"]', 'latin1'), 'INVALID_UTF8'],
]) {
  test(`with toCommand, ${body} is ${reason ?? 'accepted'}`, async () => {
    assert.equal((await guard(body, { toCommand })).reason, reason);
  });
}
