import { defineContract, weeklyDigest } from 'queue-contract';
import { createConsumer, TerminalError } from 'queue-contract/consumer';
import { memoryStore } from 'queue-contract/testing';
import { until } from '../support/until.mjs';

/**
 * Two services read a topic that holds two copies of one digest, from another producer. The mailer
 * has a key, fails, and is redriven to the topic. The archive has no key.
 * Returns the archive's outcomes, and the broker's messages that the mailer ran.
 */
export async function redrivenBesideAnother(transport, start) {
  const [store, natives, outcomes] = [memoryStore(), [], []];
  function handler(_, { delivery }) {
    if (natives.push(delivery.native) === 1) throw new TerminalError('NO_TEMPLATE');
  }
  const contract = defineContract({ name: 'anything', schema: {} });
  const archive = createConsumer({ name: 'archive', contract, store, handler() {} });
  async function process(...given) {
    const outcome = await archive.process(...given);
    outcomes.push(outcome.status);
    return outcome;
  }
  await start({ ...archive, process });
  // A copy that came after the redrive would run the job, in place of the redriven message.
  let copiesRefused = 0;
  const onAudit = ({ event }) => event === 'dead-lettered' && copiesRefused++;
  const mailer = { name: 'mailer', contract: weeklyDigest, store, handler, onAudit };
  await start(createConsumer({ ...mailer, leaseMs: 2_000 }));
  await until(() => outcomes.length === 2 && copiesRefused >= 2);
  await store.deadLetters.redrive({ consumer: 'mailer' }, { to: transport });
  await until(() => outcomes.length === 3 && natives.length === 2);
  return { outcomes, natives };
}
