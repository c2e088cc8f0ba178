import { EventEmitter, once } from 'node:events';

export const COMPLETED = { status: 'completed', result: { mail: 'private' } };
export const DEAD = { status: 'dead-lettered', reason: 'TEMPLATE_GONE', deadLetterId: '7' };
export const retry = (delayMs) => ({ status: 'retry', delayMs });
export const deferred = (delayMs) => ({ status: 'deferred', reason: 'STORE_UNAVAILABLE', delayMs });

/**
 * A consumer whose outcomes the test chooses, so that an adapter is seen on its own. `decide` gets
 * `{ text, delivery, at, count }`, where `count` is how often this text has now come.
 */
export function scriptedConsumer(decide = () => COMPLETED, overrides = {}) {
  const events = new EventEmitter();
  const counts = new Map();
  let running = 0;
  const consumer = {
    name: 'scripted',
    retry: { maxAttempts: 12, baseMs: 5_000, maxMs: 900_000, maxAgeMs: 86_400_000 },
    leaseMs: 30_000,
    timeoutMs: 600_000,
    isReady: true,
    async ready({ signal } = {}) {
      if (!consumer.isReady) await once(events, 'ready', { signal });
    },
    async process(body, delivery) {
      const text = String(body);
      counts.set(text, (counts.get(text) ?? 0) + 1);
      const call = { text, delivery, at: Date.now(), count: counts.get(text) };
      consumer.calls.push(call);
      consumer.mostAtOnce = Math.max(consumer.mostAtOnce, ++running);
      const outcome = await decide(call);
      running--;
      return outcome;
    },
    calls: [],
    mostAtOnce: 0,
    texts: () => consumer.calls.map(({ text }) => text),
    becomeReady() {
      consumer.isReady = true;
      events.emit('ready');
    },
    ...overrides,
  };
  return consumer;
}

/** A promise that the test opens when it likes. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
