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
  await start(createConsumer({ name: 'mailer', contract: weeklyDigest, store, handler }));
  const seen = async () => (await store.deadLetters.list())[0]?.deliveries;
  await until(async () => outcomes.length === 2 && (await seen()) > 0);
  await store.deadLetters.redrive({ consumer: 'mailer' }, { to: transport });
  await until(() => outcomes.length === 3 && natives.length === 2);
  return { outcomes, natives };
}
