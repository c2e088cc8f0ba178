// Jobs a second, with a number of them in flight, for the benchmarks of stores.
import { randomUUID } from 'node:crypto';

const TURN_MS = 400;

/** Repeats `job`, `lanes` at a time, and returns how often. */
export async function inLanes(lanes, job, goesOn) {
  let started = 0;
  async function lane() {
    while (goesOn(started)) {
      started++;
      await job();
    }
  }
  await Promise.all(Array.from({ length: lanes }, lane));
  return started;
}

export async function jobsPerSecond(lanes, job) {
  const start = performance.now();
  const done = await inLanes(lanes, job, () => performance.now() - start < TURN_MS);
  return (done * 1000) / (performance.now() - start);
}

/** Each measure's figure in each round. Short turns in changing order share out the machine's noise. */
export async function alternate(measures, rounds) {
  const figures = measures.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < measures.length; turn++) {
      const i = (round + turn) % measures.length;
      figures[i].push(await measures[i]());
    }
  }
  return figures;
}

/** Each job's rate in each round. */
export function inTurns(lanes, jobs, rounds) {
  return alternate(
    jobs.map((job) => () => jobsPerSecond(lanes, job)),
    rounds,
  );
}

/** The median of the rounds' ratios, and in brackets the lowest and the highest. */
export function ratio(rates, peer) {
  const ratios = rates.map((rate, round) => rate / peer[round]);
  const figures = [median(ratios), Math.min(...ratios), Math.max(...ratios)];
  const [middle, lowest, highest] = figures.map((figure) => figure.toFixed(2));
  return `${middle} (${lowest}-${highest})`;
}

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

export function digestWith(id) {
  return JSON.stringify({ schema_version: 1, job_id: id, customer_id: id, digest_ref: id });
}

/** Delivers a new job each time. `contract` is the package's `weeklyDigest`. */
export function consumerJob(createConsumer, contract, store, handler) {
  const consumer = createConsumer({ name: 'bench', contract, store, handler });
  return async () => {
    const { status } = await consumer.process(digestWith(randomUUID()));
    if (status !== 'completed') throw new Error(`A job ended as ${status}.`);
  };
}
