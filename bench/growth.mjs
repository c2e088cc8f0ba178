// For each kind of message: what ten times the size costs, and how much of the heap its value takes.
import { KINDS } from './kinds.mjs';
import { median } from './race.mjs';
import { api } from './subject.mjs';
import { printTable } from './table.mjs';

const { decodeForConsume, defineContract, encodeForPublish } = api;
const BYTES_IN_A_SAMPLE = 2_000_000;

function sampleOf({ make }, scale, contract) {
  const bodies = [];
  let bytes = 0;
  while (bytes < BYTES_IN_A_SAMPLE / (scale === 1 ? 2 : 1) && bodies.length < 20_000) {
    bodies.push(encodeForPublish(make(scale), contract));
    bytes += bodies.at(-1).length;
  }
  return { bodies, bytes, values: bodies.map((body) => JSON.parse(body)) };
}

function msPerByte(inputs, bytes, call) {
  const start = performance.now();
  for (const input of inputs) call(input);
  return (performance.now() - start) / bytes;
}

/** Of the values alone, while all are kept. A long string may lie outside V8's heap. */
function heldPerByte({ bodies, bytes }, read) {
  const inUse = () => {
    globalThis.gc();
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  };
  const kept = bodies.map(read);
  const withValues = inUse();
  kept.fill(undefined);
  return (withValues - inUse()) / bytes;
}

const rows = KINDS.map((kind) => {
  const contract = defineContract({ name: 'own', schema: kind.zod, maxBytes: 16 << 20 });
  const decode = (body) => decodeForConsume(body, contract);
  const encode = (value) => encodeForPublish(value, contract);
  const [usual, large] = [1, 10].map((scale) => sampleOf(kind, scale, contract));
  const growth = (inputs, call) => {
    const round = () => [large, usual].map((it) => msPerByte(it[inputs], it.bytes, call));
    return median(Array.from({ length: 9 }, round).map(([larger, smaller]) => larger / smaller));
  };
  const row = {
    Kind: kind.name,
    'Decode time': growth('bodies', decode),
    'Encode time': growth('values', encode),
  };
  const held = heldPerByte(usual, decode);
  return {
    ...row,
    Heap: heldPerByte(large, decode) / held,
    'Heap, to `JSON.parse`': held / heldPerByte(usual, (body) => JSON.parse(body)),
  };
});
printTable('Cost per byte at ten times the size, to that at the usual size', rows);
