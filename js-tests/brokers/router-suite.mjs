// Each broker with real producers, consumers and a store: routing, and a dead letter's way back.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { defineContract } from 'queue-contract';
import { createConsumer, createRouter, TerminalError } from 'queue-contract/consumer';
import { createProducer } from 'queue-contract/producer';
import { memoryStore } from 'queue-contract/testing';
import { until } from '../support/until.mjs';

export const invoice = defineContract({
  name: 'invoice',
  schema: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
  idempotencyKey: ['id'],
});

export function routerSuite(setup) {
  describe('with a router', { concurrency: true }, () => {
    it('gives equal bodies to the handlers of their types, an unknown one after a redrive', async (t) => {
      const { transport, start, assertSettled } = await setup(t);
      const store = memoryStore();
      const ran = [];
      const routerOf = (...types) => {
        const route = (name) =>
          createConsumer({ name, contract: invoice, store, handler: () => void ran.push(name) });
        const routes = Object.fromEntries(types.map((type) => [type, route(type)]));
        return createRouter({ name: 'billing', store, routes });
      };
      for (const type of ['send', 'void', 'refund']) {
        await createProducer({ contract: invoice, transport, type }).publish({ id: '1' });
      }
      const worker = await start(routerOf('send', 'void'));
      const [letter] = await until(async () => {
        const letters = await store.deadLetters.list();
        return letters.length > 0 && letters;
      });
      await worker.stop();
      assert.deepEqual([ran, letter.reason], [['send', 'void'], 'UNKNOWN_TYPE']);

      await start(routerOf('send', 'void', 'refund'));
      await store.deadLetters.redrive({ ids: [letter.id] }, { to: transport });
      await until(() => ran.length === 3);
      assert.equal(ran[2], 'refund');
      await assertSettled();
    });

    it("redrives a job as the same job, although its key was the first message's id", async (t) => {
      const { send, transport, start, assertSettled } = await setup(t);
      const store = memoryStore();
      const [steps, messageIds] = [[], []];
      await start(
        createConsumer({
          name: 'mailer',
          contract: invoice,
          store,
          key: (_, { messageId }) => [messageId],
          async handler(_, ctx) {
            await ctx.once('mail', () => steps.push('mail'), { ifUncertain: 'review' });
            if (messageIds.push(ctx.delivery.messageId) === 1) throw new TerminalError('GONE');
          },
        }),
      );
      await send('{"id":"1"}');
      await until(async () => (await store.deadLetters.list()).length > 0);
      await store.deadLetters.redrive({ consumer: 'mailer' }, { to: transport });
      await until(() => messageIds.length === 2);
      assert.notEqual(messageIds[0], messageIds[1]);
      assert.deepEqual(steps, ['mail']);
      await assertSettled();
    });
  });
}
