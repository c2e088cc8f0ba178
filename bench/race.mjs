import { Bench } from 'tinybench';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 25);
const ROUND_MS = 20;
/** Long enough for V8 to have optimised both JavaScript and WebAssembly. */
const WARMUP_MS = 500;

/** Of all threads, so it counts the garbage collector's work, and no time that other programs take. */
function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Holds each result, so that none can be optimised away. */
export let lastResult;

/**
 * Times every contender over the same inputs, in short alternating rounds, so that a noisy moment
 * hits them alike. A heat is `{ inputs, ours, peers }`, and one pass runs all heats in turn.
 * Returns our time for one input, and our median multiple of each peer.
 */
export function race(heats) {
  const peers = Object.keys(heats[0].peers);
  const rounds = Array.from({ length: ROUNDS }, (_, round) => {
    const warmup = { warmup: round === 0, warmupTime: WARMUP_MS, warmupIterations: 2 };
    const bench = new Bench({ time: ROUND_MS, iterations: 2, throws: true, now: cpuMs, ...warmup });
    for (const name of ['ours', ...peers]) {
      const calls = heats.map((heat) => [heat.peers[name] ?? heat.ours, heat.inputs]);
      bench.add(name, () => {
        for (const [call, inputs] of calls) for (const input of inputs) lastResult = call(input);
      });
    }
    bench.runSync();
    return (name) => bench.getTask(name).result.latency.mean;
  });
  const multiple = (peer) => median(rounds.map((time) => time(peer) / time('ours')));
  const count = heats.flatMap(({ inputs }) => inputs).length;
  return {
    'Our µs': (median(rounds.map((time) => time('ours'))) * 1000) / count,
    ...Object.fromEntries(peers.map((peer) => [peer, multiple(peer)])),
  };
}
