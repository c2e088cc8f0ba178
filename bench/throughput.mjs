// Messages a second, as a multiple of each peer's. An argument keeps the workloads that it names.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { drawChart } from './chart.mjs';
import { peersFor } from './peers.mjs';
import { race } from './race.mjs';
import { api } from './subject.mjs';
import { figure, printTable } from './table.mjs';
import { workloadsNamed } from './workloads.mjs';

const { values: flags, positionals } = parseArgs({
  options: { chart: { type: 'string' } },
  allowPositionals: true,
});
const { decodeForConsume, encodeForPublish } = api;

// The public schemas have keywords that check nothing, and the warnings would break up the tables.
process.removeAllListeners('warning');

function heatsFor(kind) {
  const { contract, values } = kind;
  const peers = peersFor(kind);
  const decode = (body) => decodeForConsume(body, contract);
  const encode = (value) => encodeForPublish(value, contract);
  const bodies = values.map(encode);
  for (const peer of Object.values(peers.decode)) {
    assert.deepEqual(bodies.map(peer), bodies.map(decode));
    assert.throws(() => peer(Buffer.from('{"schema_version":1}')));
  }
  return {
    decode: { inputs: bodies, ours: decode, peers: peers.decode },
    encode: { inputs: values, ours: encode, peers: peers.encode },
  };
}

function meanSize(bodies) {
  const bytes = bodies.reduce((sum, body) => sum + body.length, 0) / bodies.length;
  return bytes < 1000 ? `${Math.round(bytes)} B` : `${figure(Math.round(bytes / 1000))} KB`;
}

const results = workloadsNamed(positionals).map(({ name, load }) => {
  const heats = load().map(heatsFor);
  const [decode, encode] = ['decode', 'encode'].map((side) => heats.map((heat) => heat[side]));
  const size = meanSize(decode.flatMap(({ inputs }) => inputs));
  return { message: `${name}, ${size}`, Decode: race(decode), Encode: race(encode) };
});

for (const side of ['Decode', 'Encode']) {
  const rows = results.map((result) => ({ [side]: result.message, ...result[side] }));
  printTable(`${side}: our throughput as a multiple of the peer's`, rows);
}
if (flags.chart) writeFileSync(flags.chart, drawChart(results));
