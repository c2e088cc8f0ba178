// What an operator's calls do on every store alike: pacing, naming errors, and refusing mistakes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RetryableError } from 'queue-contract/consumer';
import { assertHas, DAY_MS, digest, openMemory, REVIEW, throwing } from './setup.mjs';

const ONE_ATTEMPT = { retry: { maxAttempts: 1 }, breaker: false };
const errorWith = (members) => Object.assign(new Error('failed'), members);

async function withLetters(count, error = new Error()) {
  const setup = openMemory();
  const worker = setup.consumer(throwing(error), ONE_ATTEMPT);
  for (let i = 0; i < count; i++) await worker.process(digest(`j${i}`));
  const times = [];
  const to = { send: async () => void times.push(setup.clock.monotonic()) };
  return { ...setup, letters: setup.store.deadLetters, times, to };
}

test('200 TypeErrors and 100 503s are two groups, each of which is redriven alone', async () => {
  const { consumer, letters, to, times } = await withLetters(200, new TypeError());
  const worker = consumer(throwing(errorWith({ response: { status: 503 } })), ONE_ATTEMPT);
  for (let i = 0; i < 100; i++) await worker.process(digest(`k${i}`));
  const [bugs, outage, ...others] = await letters.summary();
  assertHas(bugs, { count: 200, error: { name: 'TypeError' } });
  assertHas(outage, { count: 100, error: { name: 'Error', httpStatus: 503 } });
  assert.deepEqual(others, []);
  await letters.redrive(outage.filter, { to });
  assert.deepEqual([times.length, await letters.summary()], [100, [bugs]]);
  assert.equal((await letters.redrive(bugs.filter, { to })).redriven.length, 200);
});

const circular = errorWith({});
circular.cause = circular;
const refused = errorWith({ code: 'ECONNREFUSED' });
const unreadable = Object.defineProperty(errorWith({ code: 'OWN' }), 'response', {
  get: assert.fail,
});

for (const [name, error, expected] of [
  ['a Response', new Response(null, { status: 503 }), { httpStatus: 503 }],
  ['a statusCode', errorWith({ statusCode: 404, status: 'failed' }), { httpStatus: 404 }],
  [
    "axios's",
    errorWith({ code: 'BAD', response: { status: 502 } }),
    { code: 'BAD', httpStatus: 502 },
  ],
  ["got's", errorWith({ response: { statusCode: 500 } }), { httpStatus: 500 }],
  ["the AWS SDK's", errorWith({ $metadata: { httpStatusCode: 429 } }), { httpStatus: 429 }],
  ["fetch's", new TypeError('fetch failed', { cause: refused }), { code: 'ECONNREFUSED' }],
  [
    'a wrapped one',
    new RetryableError({ cause: errorWith({ cause: { status: 504 } }) }),
    { httpStatus: 504 },
  ],
  ['its own before a cause', errorWith({ code: 'OWN', cause: refused }), { code: 'OWN' }],
  ["a process's exit", errorWith({ status: 137 }), {}],
  ['text that may be personal', errorWith({ status: 'for ann', cause: { code: 'for ann' } }), {}],
  ['its own cause', circular, {}],
  ['a getter that throws', unreadable, { code: 'OWN' }],
]) {
  test(`the code and HTTP status of an error: ${name}`, async () => {
    const { name: _, ...details } = (await (await withLetters(1, error)).letters.show('1')).error;
    assert.deepEqual(details, expected);
  });
}

test('a stack keeps its frames and its causes, however long the message is', async () => {
  const error = new Error('x'.repeat(1e6), { cause: new RangeError('inner') });
  const { letters, audit } = await withLetters(1, error);
  const { stack } = await letters.show('1', { body: true });
  assert.match(stack, /^Error: x+.*operator-calls.*\nCaused by: RangeError: inner\n +at /s);
  assert.ok(stack.length < 8000 && !JSON.stringify(audit).includes('inner'));
});

test('a redrive keeps to its rate, and makes up for no stall', async () => {
  const { letters, clock, times } = await withLetters(5);
  const send = async () => void (times.push(clock.monotonic()) === 2 && clock.jump(2000));
  await clock.run(letters.redrive({}, { to: { send }, perSecond: 4 }));
  assert.deepEqual(times, [0, 250, 2250, 2495, 2745]);
});

test('a rate above one for each tick of the timers is reached', async () => {
  const { letters, clock, times, to } = await withLetters(201);
  await clock.run(letters.redrive({}, { to, perSecond: 4000 }));
  assert.equal(times.at(-1), 50);
});

test('a redrive tells its progress, and a signal ends its wait', async () => {
  const { letters, clock, consumer, to, times } = await withLetters(1);
  await consumer((_, ctx) => ctx.once('send', assert.fail, REVIEW)).process(digest('unsure'));
  await consumer().process('{');
  const stopping = new AbortController();
  const told = [];
  const options = {
    to,
    perSecond: 0.001,
    signal: stopping.signal,
    onProgress: (p) => told.push(p),
  };
  const redriving = letters.redrive({}, options);
  await clock.advance(1000);
  stopping.abort();
  assertHas(await redriving, { redriven: ['1'], stopped: true });
  assert.deepEqual(told, [
    { total: 3, redriven: 0, skipped: 0 },
    { total: 3, redriven: 1, skipped: 0 },
    { total: 3, redriven: 1, skipped: 1 },
  ]);
  assertHas(await letters.redrive({}, options), { redriven: [], stopped: true });
  assert.deepEqual([times.length, (await letters.list()).length], [1, 2]);
});

test('outcomes are by default the last hour, by the minute', async () => {
  const { store, clock } = await withLetters(2);
  await clock.advance(10 * 60_000);
  const steps = await store.outcomes();
  assert.deepEqual([steps.length, steps[50].deadLettered, steps[50].at % 60_000], [61, 2, 0]);
});

test('a mistake in a call is named, and changes nothing', async () => {
  const { store, letters, to, dump } = await withLetters(1);
  const before = dump();
  const all = { ids: ['1'] };
  for (const [call, message] of [
    [() => letters.discard({ without: [] }), /needs a filter/],
    [() => letters.discard(all, { dryrun: true }), /no option 'dryrun'/],
    [() => letters.discard(all, { dryRun: 'yes' }), /dryRun must be/],
    [() => letters.discard({ without: ['subject'] }), /without must list/],
    [() => letters.discard({ without: ['type'], type: 'a' }), /cannot both/],
    [() => letters.discard({ httpStatus: '503' }), /whole number/],
    [() => letters.discard({ errorName: TypeError }), /must be a string/],
    [() => letters.resolveAll({}, { as: 'sent' }), /needs a filter/],
    [() => letters.resolveAll(all), /as must be/],
    [() => letters.resolve('1', { as: 'sent', dryRun: true }), /no option 'dryRun'/],
    [() => letters.redrive(all, { to, perSecond: 0 }), /above 0/],
    [() => letters.redrive(all, { to, signal: new AbortController() }), /AbortSignal/],
    [() => letters.redrive(all, { to, actor: 'a\nb' }), /actor must be/],
    [() => letters.list({ order: 'desc' }), /order must be/],
    [() => store.erase('c1', true), /must be an object/],
    [() => store.erase('c1', { dry: true }), /no option 'dry'/],
    [() => store.subjectHistory('c1', { limit: 0 }), /limit must be/],
    [() => store.health({ name: 'a' }), /health has no option/],
    [() => store.outcomes({ stepMs: 90_000 }), /whole number of minutes/],
    [() => store.outcomes({ since: new Date(Date.now() - 2 * DAY_MS), stepMs: 60_000 }), /1500/],
    [() => store.outcomes({ since: '1h' }), /valid Dates/],
  ]) {
    await assert.rejects(call, { name: 'TypeError', message });
  }
  assert.deepEqual(dump(), before);
});

test('a filter that changes records takes no explicit undefined', async () => {
  const { store, dump } = await withLetters(1);
  const [before, filter] = [dump(), { consumer: 'mailer', subject: undefined }];
  const { discard, redrive, resolveAll } = store.deadLetters;
  for (const call of [
    () => discard(filter),
    () => redrive(filter, { to: { send: assert.fail } }),
    () => resolveAll(filter, { as: 'sent' }),
  ]) {
    await assert.rejects(call, { name: 'TypeError', message: /has subject as undefined/ });
  }
  assert.deepEqual(dump(), before);
});
