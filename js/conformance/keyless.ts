import assert from 'node:assert/strict';
import { createRouter } from '../consumer/router.js';
import { TerminalError } from '../errors.js';
import { defineCatalog, weeklyDigest } from '../index.js';
import type { Outcome } from '../transport/delivery.js';
import type { OutgoingMessage } from '../transport/transport.js';
import { assertHas, assertSame } from './assertions.js';
import { digest, REVIEW, sendingBy, spy, throwing } from './handlers.js';
import type { DefineTest, DigestHandler } from './setup.js';

const contract = weeklyDigest.with({ idempotencyKey: undefined as never });

export function keyless(test: DefineTest): void {
  test('equal bodies are a job for each publish, and each stays one through a redrive', async ({
    consumer,
    store,
  }) => {
    const [send, fail] = [spy(), spy(throwing(new TerminalError('GONE')))];
    const thenCall =
      (last: () => unknown): DigestHandler =>
      async (_, ctx) => {
        await ctx.once('send', send, REVIEW);
        return last();
      };
    for (const publishId of ['a', 'b', 'a']) {
      await consumer(thenCall(fail), { contract }).process(digest(), { publishId });
    }
    assertSame([send.calls.length, fail.calls.length], [2, 2]);

    const fixed = consumer(thenCall(spy()), { contract });
    const outcomes: string[] = [];
    const to = sendingBy(async ({ body, jobKey, deduplicationId: messageId }) =>
      outcomes.push((await fixed.process(body, { jobKey, messageId })).status),
    );
    await store.deadLetters.redrive({ consumer: 'mailer' }, { to });
    outcomes.push((await fixed.process(digest(), { publishId: 'b' })).status);
    assertSame([outcomes, send.calls.length], [['completed', 'completed', 'duplicate'], 2]);
  });

  test("a router's name selects the letters of all its routes, and one redrive sends them", async ({
    store,
  }) => {
    const catalog = defineCatalog({ name: 'media', contracts: { resize: {}, scan: {}, tag: {} } });
    const routerOf = (name: string, handler: () => void) =>
      createRouter({
        ...{ name, store, catalog },
        handlers: { resize: handler, scan: handler, tag: { handler, name: `${name}-tagger` } },
      });
    for (const name of ['media', 'other']) {
      const router = routerOf(name, throwing(new TerminalError('DISK_FULL')));
      for (const [n, type] of ['resize', 'scan', 'tag', 'new', 'new'].entries()) {
        await router.process('{}', { type, messageId: `m${n}` });
      }
    }
    const letters = await store.deadLetters.list({ consumer: 'media' });
    assertSame(
      letters.map(({ consumer }) => consumer),
      ['media/resize', 'media/scan', 'media-tagger', 'media', 'media'],
    );
    for (const { filter, count } of await store.deadLetters.summary({ consumer: 'media' })) {
      assert.equal((await store.deadLetters.list(filter)).length, count);
    }
    assertHas((await store.deadLetters.list({ consumer: 'media/scan' }))[0], { router: 'media' });

    const fixed = routerOf('media', spy());
    const outcomes: Outcome['status'][] = [];
    const to = sendingBy(async ({ body, ...delivery }: OutgoingMessage) =>
      outcomes.push((await fixed.process(body, delivery)).status),
    );
    await assert.rejects(
      store.deadLetters.redrive({ reason: 'DISK_FULL' }, { to }),
      /: media, other\.$/,
    );
    await store.deadLetters.redrive({ consumer: 'media' }, { to });
    assertSame(outcomes, [...Array(3).fill('completed'), 'dead-lettered', 'dead-lettered']);
    const open = await store.deadLetters.list({ consumer: 'media' });
    assertSame(
      open.map(({ id }) => id),
      letters.slice(3).map(({ id }) => id),
    );
  });
}
