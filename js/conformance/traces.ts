// Records about one customer, for the tests of erasure and pruning to remove.
import assert from 'node:assert/strict';
import { TerminalError } from '../errors.js';
import { DAY_MS, digest, REVIEW, throwing } from './handlers.js';
import type { DigestHandler, Setup } from './setup.js';

/** Leaves the customer's id in every place where the store keeps anything of theirs. */
export async function leaveTraces({ consumer, store }: Setup, who: string) {
  const body = (job: string, fields?: object) =>
    digest(job, { customer_id: who, digest_ref: who, ...fields });
  const deliver = (handler: DigestHandler | undefined, bytes: string, messageId = `m-${who}`) =>
    consumer(handler).process(bytes, {
      messageId,
      redriveOptions: { aws_sqs: { groupId: who } },
    });
  const bodies = [
    body('sent'),
    body('failed'),
    body('uncertain'),
    body('sent', { conflicting: true }),
    body('invalid', { digest_ref: 7 }),
    body('unsafe').replace('}', ',"n":9007199254740993}'),
    body('too large', { padding: 'x'.repeat(300_000) }),
  ];
  await store.payloads.put({ key: who, subject: who, data: `data of ${who}`, ttlMs: DAY_MS });
  const sending: DigestHandler = async (_, ctx) =>
    `result of ${await ctx.once(`sms ${who}`, () => who, REVIEW)}`;
  await deliver(sending, bodies[0], `delivery of ${who}`);
  await deliver(throwing(new TerminalError('GONE', { message: `error of ${who}` })), bodies[1]);
  const unsure: DigestHandler = (_, ctx) =>
    ctx.once(`mail ${who}`, throwing(new Error(who)), REVIEW);
  const { deadLetterId } = await deliver(unsure, bodies[2]);
  await store.deadLetters.resolve(deadLetterId, { as: 'sent', result: who });
  const redeliver = (handler?: DigestHandler) =>
    Promise.all(bodies.map((bytes) => deliver(handler, bytes)));
  await redeliver();
  return redeliver;
}

/** Checks that `dump()` shows every kind of record. Otherwise an incomplete erasure could pass. */
export async function assertTraces({ recordsHolding }: Setup, who: string) {
  const traces = {
    "a job's result": `result of ${who}`,
    "a step's name": `sms ${who}`,
    "a dead letter's error": `error of ${who}`,
    "an audit record's message id": `delivery of ${who}`,
    'a payload': `data of ${who}`,
  };
  for (const [what, text] of Object.entries(traces)) {
    assert.ok((await recordsHolding(text)).length > 0, `dump() lacks ${what}: ${text}`);
  }
}
