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
  return { bodies, bytes };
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
  const parse = (body) => JSON.parse(body);
  // First, since values that are kept would share their keys with these.
  const held = heldPerByte(usual, decode);
  const heap = {
    Heap: heldPerByte(large, decode) / held,
    'Heap, to `JSON.parse`': held / heldPerByte(usual, parse),
  };
  function growth(read, call) {
    const samples = [large, usual].map(({ bodies, bytes }) => [bodies.map(read), bytes]);
    const round = () => samples.map(([inputs, bytes]) => msPerByte(inputs, bytes, call));
    return median(Array.from({ length: 9 }, round).map(([larger, smaller]) => larger / smaller));
  }
  const asItIs = (body) => body;
  return {
    Kind: kind.name,
    'Decode time': growth(asItIs, decode),
    'Encode time': growth(parse, encode),
    ...heap,
  };
});
printTable('Cost per byte at ten times the size, to that at the usual size', rows);
