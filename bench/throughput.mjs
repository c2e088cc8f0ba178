// Messages a second, as a multiple of each peer's. An argument keeps the workloads that it names.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { drawChart } from './chart.mjs';
import { peersFor } from './peers.mjs';
import { race } from './race.mjs';
import { api } from './subject.mjs';
import { figure, printTable } from './table.mjs';
import { workloads } from './workloads.mjs';

const { values: flags, positionals } = parseArgs({
  options: { chart: { type: 'string' } },
  allowPositionals: true,
});
const wanted = ({ name }) => positionals.length === 0 || positionals.some((p) => name.includes(p));
const { decodeForConsume, encodeForPublish } = api;

const results = workloads.filter(wanted).map((workload) => {
  const { name, contract, values } = workload;
  const peers = peersFor(workload);
  const bodies = values.map((value) => encodeForPublish(value, contract));
  const decode = (body) => decodeForConsume(body, contract);
  const encode = (value) => encodeForPublish(value, contract);
  for (const peer of Object.values(peers.decode)) {
    assert.deepEqual(peer(bodies[0]), decode(bodies[0]));
    assert.throws(() => peer(Buffer.from('{"schema_version":1}')));
  }
  const bytes = bodies.reduce((sum, body) => sum + body.length, 0) / bodies.length;
  const size = bytes < 1000 ? `${Math.round(bytes)} B` : `${figure(Math.round(bytes / 1000))} KB`;
  return {
    message: `${name}, ${size}`,
    decode: race(bodies, decode, peers.decode),
    encode: race(values, encode, peers.encode),
  };
});

for (const side of ['decode', 'encode']) {
  const rows = results.map(({ message, [side]: { microseconds, multiples } }) => ({
    Message: message,
    'Our µs': microseconds,
    ...multiples,
  }));
  printTable(`Throughput of ${side}, as a multiple of the peer's`, rows);
}
if (flags.chart) writeFileSync(flags.chart, drawChart(results));
