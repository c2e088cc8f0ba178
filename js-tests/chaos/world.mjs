// A real broker, a store, a mail provider and worker processes, all on loopback. The workers reach
// both servers through proxies, which can go silent.
import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { weeklyDigest } from 'queue-contract';
import { createProducer } from 'queue-contract/producer';
import { loadDriver } from '../brokers/drivers/index.mjs';
import { startMailServer } from '../support/mail-server.mjs';
import { tcpProxy } from '../support/tcp-proxy.mjs';
import { keylessDigest } from './settings.mjs';
import { loadStore } from './stores/index.mjs';
import { Workers } from './workers.mjs';

/** Each wait is for a few seconds' work, so this is not reached by a machine that is only slow. */
const PATIENCE_MS = 180_000;

const sha256 = (text) => createHash('sha256').update(text).digest('hex');

/** What was waited for never came. The message is the failure's name. */
export class Stall extends Error {}

/** `atEnd` is given what stops each part. */
export async function startWorld(brokerName, storeName, plan, atEnd) {
  const driver = await loadDriver(brokerName);
  const { port, stop } = await driver.startServer();
  atEnd(stop);
  const broker = await driver.connect(port);
  atEnd(broker.close);
  const queue = await broker.createQueue(driver.forSeveralWorkers);

  const database = await (await loadStore(storeName)).start(atEnd);
  const { store, server } = database;
  await store.migrate();

  const happened = {};
  const count = (what, times = 1) => (happened[what] = (happened[what] ?? 0) + times);
  const outage = { refusalsLeft: 0 };
  const mail = await startProvider(plan, outage, count);
  atEnd(mail.stop);

  const proxies = { store: await tcpProxy(server.port), broker: await tcpProxy(port) };
  atEnd(proxies.store.close);
  atEnd(proxies.broker.close);
  const workers = new Workers({
    brokerName,
    brokerPort: proxies.broker.port,
    queue,
    storeName,
    storeAddress: { port: proxies.store.port, serverPort: server.port },
    mailUrl: mail.url,
  });
  atEnd(() => workers.destroy());

  const ending = new AbortController();
  const transport = broker.transport(queue);
  const producer = createProducer({ contract: weeklyDigest, transport });
  // A broker that dropped the copies would leave the store nothing to prove.
  const deduplicationId = () => randomUUID();
  const keyless = createProducer({
    contract: keylessDigest,
    type: 'keyless',
    transport,
    deduplicationId,
  });
  return {
    ...{ brokerName, plan, database, store, transport, mail, outage, proxies, workers },
    ...{ happened, count, ending },
    backlog: () => broker.backlog(queue),
    history: ({ job_id }) => store.history({ consumer: 'chaos', key: [job_id, job_id] }),

    /** Commands go through the producer. It would refuse the poison, which comes from a stranger. */
    async publish(messages) {
      const commands = messages.flatMap(({ command }) => command ?? []);
      await producer.publishAll(commands.filter(({ is_keyless }) => !is_keyless));
      for (const command of commands.filter(({ is_keyless }) => is_keyless)) {
        await keyless.publish(command, { id: sha256(command.job_id) });
      }
      const texts = messages.flatMap(({ text }) => text ?? []);
      if (texts.length > 0) await broker.sendRaw(queue, texts);
    },

    /** Resolves to the first truthy answer, or else throws a Stall that is named `failure`. */
    async waitFor(failure, condition, everyMs = 100) {
      for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
        const answer = await condition();
        if (answer) return answer;
        await sleep(everyMs, undefined, { signal: ending.signal });
      }
      throw new Stall(failure);
    },
  };
}

function startProvider({ mailTroubles }, outage, count) {
  const pending = new Map(mailTroubles);
  return startMailServer({
    deduplicates: true,
    behave({ to }) {
      if (outage.refusalsLeft > 0) {
        outage.refusalsLeft--;
        return { status: 503 };
      }
      const trouble = pending.get(to);
      if (pending.delete(to)) count(trouble.hang ? 'unanswered requests' : '429s');
      return trouble;
    },
  });
}
