// Messages a second, as a multiple of each peer's. An argument keeps the workloads that it names.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { drawChart } from './chart.mjs';
import { AJV, peersFor, SORTING } from './peers.mjs';
import { race } from './race.mjs';
import { api } from './subject.mjs';
import { figure, printTable } from './table.mjs';
import { workloadsNamed } from './workloads.mjs';

const { values: flags, positionals } = parseArgs({
  options: { chart: { type: 'string' }, side: { type: 'string' }, quick: { type: 'boolean' } },
  allowPositionals: true,
});
const { checkValue, decodeForConsume, encodeForPublish, encodeToString, unwrapEnvelope } = api;

// The public schemas have keywords that check nothing, and the warnings would break up the tables.
process.removeAllListeners('warning');

/** The heat of each side that the kind has. */
function heatsFor(kind) {
  const { contract, values, asText, envelope, zod } = kind;
  const peers = peersFor(kind, flags.quick);
  const encodeAs = asText ? encodeToString : encodeForPublish;
  const encode = (value) => encodeAs(value, contract);
  const decode = envelope
    ? (body) => decodeForConsume(unwrapEnvelope(body, envelope).body, contract)
    : (body) => decodeForConsume(body, contract);
  const bodies = values.map(kind.write ?? encode);
  for (const peer of Object.values(peers.Decode)) {
    assert.deepEqual(bodies.map(peer), bodies.map(decode));
    assert.throws(() => peer(Buffer.from('{"schema_version":1}')));
  }
  const heats = { Decode: { inputs: bodies, ours: decode, peers: peers.Decode } };
  // Such a body is another producer's.
  if (kind.write) return heats;
  heats.Encode = { inputs: values, ours: encode, peers: peers.Encode };
  if (!zod || asText) return heats;
  const ours = (value) => checkValue(value, contract);
  const parse = { "zod's `parse`": (value) => zod.parse(value) };
  return {
    ...heats,
    Check: { inputs: bodies.map((body) => JSON.parse(body)), ours, peers: parse },
  };
}

function meanSize(bodies) {
  const bytes = bodies.reduce((sum, body) => sum + body.length, 0) / bodies.length;
  return bytes < 1000 ? `${Math.round(bytes)} B` : `${figure(Math.round(bytes / 1000))} KB`;
}

const SIDES = flags.side?.split(',') ?? ['Decode', 'Encode', 'Check'];
const results = workloadsNamed(positionals).map(({ name, load }) => {
  const heats = load().map(heatsFor);
  const size = meanSize(heats.flatMap(({ Decode }) => Decode.inputs));
  const sides = SIDES.filter((side) => heats[0][side]);
  const races = sides.map((side) => [side, race(heats.map((heat) => heat[side]))]);
  return { message: `${name}, ${size}`, ...Object.fromEntries(races) };
});

const geometricMean = (ratios) =>
  Math.exp(ratios.reduce((sum, it) => sum + Math.log(it), 0) / ratios.length);

/** Ajv, the stringifier that sorts keys as we do, and the fastest of all peers. */
function columnsOf(side, { 'Our µs': time, ...ratios }) {
  if (side === 'Check') return { 'Our µs': time, ...ratios };
  const others = { 'The fastest peer': Math.min(...Object.values(ratios)) };
  if (side === 'Encode') others[SORTING] = ratios[SORTING];
  return { 'Our µs': time, [AJV[side]]: ratios[AJV[side]], ...(!flags.quick && others) };
}

for (const side of SIDES) {
  const measured = results.filter((result) => result[side]);
  const rows = measured.map((result) => ({
    [side]: result.message,
    ...columnsOf(side, result[side]),
  }));
  const [, , ...peers] = Object.keys(rows[0] ?? {});
  const mean = peers.map((peer) => [peer, geometricMean(rows.map((row) => row[peer]))]);
  printTable(`${side}: our throughput as a multiple of the peer's`, [
    ...rows,
    { [side]: '**Geometric mean**', ...Object.fromEntries(mean) },
  ]);
}
if (flags.chart) writeFileSync(flags.chart, drawChart(results));
