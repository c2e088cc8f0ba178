import { weeklyDigest } from 'queue-contract';
import { createProducer } from 'queue-contract/producer';
import { until } from '../support/until.mjs';
import { digest } from './setup.mjs';

/** An outbox before a broker that keeps what it is sent, once `broker.check` has let it pass. */
export function withOutbox(t, { store }, limits = { maxDelayMs: Infinity }) {
  const sent = [];
  const errors = [];
  const broker = {
    check() {},
    limits: () => limits,
    async send(message) {
      await broker.check(message);
      sent.push(message);
    },
  };
  const outbox = store.outbox({ name: 'digests', transport: broker });
  const producer = createProducer({ contract: weeklyDigest, transport: outbox, type: 'digest' });
  return {
    broker,
    sent,
    errors,
    ids: () => sent.map(({ body }) => JSON.parse(body).job_id),
    publish: (id, options, fields) => producer.publish(JSON.parse(digest(id, fields)), options),
    drained: () => until(async () => !(await store.status())[0]?.outbox),
    async relay(options) {
      const onError = (error) => errors.push(error.code);
      const relay = await outbox.relay({ pollMs: 10, onError, ...options });
      t.after(relay.stop);
      return relay;
    },
  };
}
