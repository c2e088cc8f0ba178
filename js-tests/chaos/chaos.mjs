// One chaos run: each scene in turn under a share of the traffic, and then a count of what came of it.
import { loadDriver } from '../brokers/drivers/index.mjs';
import { Operator } from './operator.mjs';
import { makePlan } from './plan.mjs';
import { jobThatKillsItsWorker, SCENES } from './scenes.mjs';
import { BROKER_CONNECTIONS, WORKERS } from './settings.mjs';
import { loadStore } from './stores/index.mjs';
import { countFailures, memoryTrend } from './verdict.mjs';
import { Stall, startWorld } from './world.mjs';

/** The fewest that give each scene enough traffic. */
export const FEWEST_JOBS = 200;
const JOBS_IN_A_ROUND = 5_000;
/** Each call to moto takes time in proportion to the length of its queue. */
const MAX_BACKLOG = 60;

/** False, or why this broker and this store cannot be run here. */
export const skipChaos = async (broker, store = 'postgres') =>
  (await loadStore(store)).skip || (await loadDriver(broker)).skip;

/**
 * Resolves to what `happened`, what was `measured`, and `failures`, which must be empty. `onScene` is
 * told the share of the scenes that are over.
 */
export async function runChaos(brokerName, { store = 'postgres', seed, jobs, onScene }) {
  if (jobs < FEWEST_JOBS) throw new Error(`A chaos run needs at least ${FEWEST_JOBS} jobs.`);
  const cleanups = [];
  try {
    const plan = makePlan({ seed, jobs });
    const world = await startWorld(brokerName, store, plan, (cleanup) => cleanups.unshift(cleanup));
    const run = new Run(world, Math.ceil(jobs / JOBS_IN_A_ROUND));
    return await run.toTheEnd(onScene);
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}

class Run {
  #world;
  #scenes;
  #operator;
  #mayNeedReview;
  #samples = [];

  constructor(world, rounds) {
    this.#world = { ...world, erased: new Map(), failures: { 'taken from a live worker': 0 } };
    this.#scenes = [jobThatKillsItsWorker, ...Array(rounds).fill(SCENES).flat()];
    this.#operator = new Operator(world);
    this.#mayNeedReview = world.plan.commands.filter(
      ({ is_unanswered, provider }) => is_unanswered && provider === 'plain',
    ).length;
  }

  async toTheEnd(onScene) {
    const { workers, ending, failures, happened, plan } = this.#world;
    workers.start();
    const reviewing = this.#operator.work();
    try {
      await Promise.race([reviewing, this.#play(onScene).then(() => this.#drain())]);
      Object.assign(failures, countFailures(plan, await this.#findings()));
    } catch (error) {
      if (!(error instanceof Stall)) throw error;
      failures[error.message] = 1;
    } finally {
      ending.abort();
      await workers.destroy();
      await reviewing;
    }
    const measured = this.#measure();
    failures['uncaught errors'] = workers.counts.crashed;
    return {
      happened: { jobs: plan.commands.length, kills: workers.counts.killed, ...happened },
      measured,
      failures: Object.fromEntries(Object.entries(failures).filter(([, count]) => count > 0)),
    };
  }

  async #play(onScene) {
    const { plan, workers, mail, waitFor, count } = this.#world;
    const { messages, commands, poisons } = plan;
    count('poison', poisons.length);
    count('without a key', commands.filter(({ is_keyless }) => is_keyless).length);
    count('duplicates', messages.length - commands.length - poisons.length);
    const share = Math.ceil(messages.length / this.#scenes.length);
    for (const [index, scene] of this.#scenes.entries()) {
      await waitFor('workers never started', () => workers.areUp);
      let publishing;
      const startTraffic = () => {
        const before = mail.requests.length;
        publishing = this.#publish(messages.slice(index * share, (index + 1) * share));
        // It is awaited once the scene is over.
        publishing.catch(() => {});
        return waitFor('never ended', () => mail.requests.length >= before + 4, 5);
      };
      const struck = await scene(this.#world, startTraffic);
      this.#mayNeedReview += struck;
      await publishing;
      await this.#sample();
      onScene?.((index + 1) / this.#scenes.length);
    }
  }

  async #publish(messages) {
    const { publish, backlog, waitFor } = this.#world;
    for (let start = 0; start < messages.length; start += 40) {
      await waitFor('never ended', async () => (await backlog()) <= MAX_BACKLOG);
      await publish(messages.slice(start, start + 40));
    }
  }

  /** A connection that has just been replaced may still be counted, so the limits are waited for. */
  async #sample() {
    const { brokerName, workers, proxies, database, waitFor } = this.#world;
    await waitFor('workers never started', () => workers.areUp);
    const connections = await waitFor('too many connections', async () => {
      const store = await database.connections(proxies.store);
      const broker = proxies.broker.clients;
      const isWithinLimits =
        store <= WORKERS * database.connectionsPerWorker &&
        broker <= WORKERS * BROKER_CONNECTIONS[brokerName];
      return isWithinLimits && { store, broker };
    });
    this.#samples.push({ ...connections, memory: await workers.ask(workers.veteran, 'memory') });
  }

  /** Runs until no job is unfinished, and neither the broker nor the operator has anything left. */
  async #drain() {
    const { workers, backlog, store, waitFor } = this.#world;
    const unfinished = async () =>
      (await store.status()).reduce((sum, { jobs }) => sum + jobs.running + jobs.waiting, 0);
    const isQuiet = async () =>
      (await this.#operator.inbox()).length + (await unfinished()) + (await backlog()) === 0;
    for (;;) {
      await waitFor('never ended', async () => workers.areUp && (await isQuiet()), 500);
      // What a worker holds is not in every broker's count.
      workers.dismiss();
      await waitFor('workers never stopped', () => workers.alive.length === 0);
      if (await isQuiet()) return;
      workers.start();
    }
  }

  async #findings() {
    const { store, mail, database, erased } = this.#world;
    const letters = [];
    for (const { id, reason } of await store.deadLetters.list({ limit: 10_000 })) {
      const { body } = await store.deadLetters.show(id, { body: true });
      letters.push({ reason, text: String(body) });
    }
    return { ...(await database.findings()), mails: mail.mails, letters, erased };
  }

  #measure() {
    const { failures } = this.#world;
    const { size } = this.#operator.reviewed;
    failures['too many reviews'] = size - this.#mayNeedReview;
    const measured = { reviews: `${size} of at most ${this.#mayNeedReview}` };
    // In one round, a worker is still warming up.
    if (this.#samples.length <= 1 + SCENES.length) return measured;
    const column = (name) => this.#samples.map((sample) => sample[name]);
    const { early, late, isFlat } = memoryTrend(column('memory'));
    failures['memory grew'] = Number(!isFlat);
    measured['worker memory'] = `${(early / 1e6).toFixed(1)} then ${(late / 1e6).toFixed(1)} MB`;
    for (const server of ['store', 'broker']) {
      const first = column(server);
      const second = first.splice(first.length / 2);
      measured[`most ${server} connections`] = `${Math.max(...first)} then ${Math.max(...second)}`;
    }
    return measured;
  }
}
