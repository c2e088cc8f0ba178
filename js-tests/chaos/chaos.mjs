// One chaos run: a real broker, PostgreSQL, a mail server and three workers, all on loopback.
import { setTimeout as sleep } from 'node:timers/promises';
import { weeklyDigest } from 'queue-contract';
import { postgresStore } from 'queue-contract/postgres';
import { createProducer } from 'queue-contract/producer';
import { loadDriver } from '../brokers/drivers/index.mjs';
import { startMailServer } from '../support/mail-server.mjs';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { makePlan } from './plan.mjs';
import { countFailures } from './verdict.mjs';
import { createWorkers } from './workers.mjs';

/** Longer than a lease, so that every lease runs out in it. */
const OUTAGE_MS = 3000;
/** Each call to moto takes time in proportion to the length of its queue. */
const MAX_BACKLOG = 100;

/** False, or why this broker cannot be run here. */
export const skipChaos = async (name) => skipWithoutPostgres || (await loadDriver(name)).skip;

/** Resolves to two sets of counts: what `happened`, and `failures`, which must all be zero. */
export async function runChaos(brokerName, { limitMs, ...size }) {
  const plan = makePlan(size);
  const cleanups = [];
  try {
    const world = await startWorld(brokerName, plan, (cleanup) => cleanups.unshift(cleanup));
    const ending = new AbortController();
    const { signal } = ending;
    const timer = setTimeout(() => ending.abort(), limitMs);
    const tally = { restarts: 0, redriven: 0 };
    signal.addEventListener('abort', world.workers.destroy);
    let isLate;
    try {
      world.workers.start();
      await Promise.all([
        publish(world, plan.messages, signal),
        injectFaults(world, plan.faults, tally, signal),
      ]);
      await drain(world, plan, tally, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      isLate = signal.aborted;
      clearTimeout(timer);
      ending.abort();
    }
    return await report(world, plan, tally, isLate);
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}

async function startWorld(brokerName, { mailTroubles }, atEnd) {
  const driver = await loadDriver(brokerName);
  const { port, stop } = await driver.startServer();
  atEnd(stop);
  const broker = await driver.connect(port);
  atEnd(broker.close);
  const queue = await broker.createQueue();

  const postgres = await startPostgres();
  atEnd(postgres.stop);
  const store = postgresStore(postgres.pool());
  await store.migrate();

  const pending = new Map(mailTroubles);
  const troubles = [];
  const mail = await startMailServer({
    deduplicates: true,
    behave({ to }) {
      const trouble = pending.get(to);
      if (pending.delete(to)) troubles.push(trouble);
      return trouble;
    },
  });
  atEnd(mail.stop);

  const workers = createWorkers({
    brokerName,
    port,
    queue,
    databaseUrl: postgres.url,
    mailUrl: mail.url,
  });
  atEnd(workers.destroy);
  const transport = broker.transport(queue);
  return { broker, queue, transport, postgres, store, mail, troubles, workers };
}

/** Commands go through the producer. It would refuse the poison, which comes from a stranger. */
async function publish({ broker, queue, transport }, messages, signal) {
  const producer = createProducer({ contract: weeklyDigest, transport });
  for (let start = 0; start < messages.length; start += 20) {
    while ((await broker.backlog(queue)) > MAX_BACKLOG) await sleep(200, undefined, { signal });
    const some = messages.slice(start, start + 20);
    const results = await producer.publishAll(some.flatMap(({ command }) => command ?? []));
    for (const { ok, error } of results) if (!ok) throw error;
    await broker.sendRaw(
      queue,
      some.flatMap(({ text }) => text ?? []),
    );
  }
}

/** Faults follow the work's progress, not the clock, so that each meets jobs in flight. */
async function injectFaults({ mail, workers, postgres }, faults, tally, signal) {
  for (const { afterRequests, restartStore, kill } of faults) {
    while (mail.requests.length < afterRequests) await sleep(5, undefined, { signal });
    signal.throwIfAborted();
    if (restartStore) {
      await postgres.crash();
      await sleep(OUTAGE_MS);
      await postgres.resume();
      tally.restarts++;
    } else {
      await workers.kill(kill);
    }
  }
}

/** Runs until no job is unfinished and the broker has nothing left. */
async function drain(world, { commands }, tally, signal) {
  const { broker, queue, store, workers } = world;
  const isEmpty = async () => (await broker.backlog(queue)) === 0;
  const isFinished = async () => {
    const [{ jobs }] = await store.status();
    return jobs.completed >= commands.length && jobs.running + jobs.waiting === 0;
  };
  for (;;) {
    while (!((await isFinished()) && (await isEmpty()))) {
      const letters = await store.deadLetters.list({ limit: 10_000 });
      // A request whose sender has given up may still be on its way to the mail server.
      await sleep(500, undefined, { signal });
      tally.redriven += await review(world, letters);
    }
    // What a worker holds is not in every broker's count.
    await workers.stop();
    if (await isEmpty()) return;
    signal.throwIfAborted();
    workers.start();
    await sleep(2000, undefined, { signal });
  }
}

/**
 * Does an operator's work on the good jobs that were set aside: those whose mail is in doubt, and
 * those that died too often beside the job that kills its worker. It asks the provider's log.
 */
async function review({ store, mail, transport }, letters) {
  const ids = [];
  for (const { id, reason, identifiers, uncertainSteps } of letters) {
    if (!identifiers.job_id?.startsWith('job-')) continue;
    if (reason !== 'OUTCOME_UNKNOWN' && reason !== 'RETRIES_EXHAUSTED') continue;
    const as = mail.countFor(identifiers.customer_id) > 0 ? 'sent' : 'not-sent';
    if (uncertainSteps.length > 0) await store.deadLetters.resolve(id, { as });
    ids.push(id);
  }
  if (ids.length > 0) await store.deadLetters.redrive({ ids }, { to: transport });
  return ids.length;
}

async function report(world, plan, { restarts, redriven }, isLate) {
  const { broker, queue, store, mail, troubles, workers } = world;
  const { commands, poisons, messages } = plan;
  const completed = new Set();
  for (const { customer_id, job_id } of commands) {
    const job = await store.history({ consumer: 'chaos', key: [customer_id, job_id] });
    if (job?.state === 'completed') completed.add(job_id);
  }
  const letters = [];
  for (const { id, reason } of await store.deadLetters.list({ limit: 10_000 })) {
    const { body } = await store.deadLetters.show(id, { body: true });
    letters.push({ reason, text: String(body) });
  }
  return {
    happened: {
      jobs: commands.length,
      duplicates: messages.length - commands.length - poisons.length,
      poison: poisons.length,
      kills: workers.counts.killed,
      '429s': troubles.filter(({ status }) => status).length,
      timeouts: troubles.filter(({ hang }) => hang).length,
      'store restarts': restarts,
      redriven,
      mails: mail.mails.length,
      'dead letters': letters.length,
    },
    failures: {
      ...countFailures(plan, { mails: mail.mails, completed, letters }),
      'left in the queue': await broker.backlog(queue),
      'worker crashes': workers.counts.crashed,
      'out of time': Number(isLate),
    },
  };
}
