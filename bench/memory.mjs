// Memory in use over long runs. Each run has a process of its own, as memory is seldom given back.
import { execFileSync } from 'node:child_process';
import { setImmediate as idle } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { below, digest, hex, records } from './messages.mjs';
import { api } from './subject.mjs';
import { printTable } from './table.mjs';

const { decodeForConsume, defineContract, tryDecodeForConsume, tryEncodeForPublish } = api;

async function settled() {
  globalThis.gc();
  await idle();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 1e6;
}

async function inFifths(total, step) {
  const marks = [];
  for (let done = 1; done <= total; done++) {
    step(done);
    if (done % (total / 5) === 0) marks.push(await settled());
  }
  return marks.at(-1) - marks[0];
}

function mixedMessage(number) {
  // A key lasts long enough for its shape to be learned, and then never comes again.
  const key = number % 2 ? `k${number >> 7}` : `once${number}`;
  const value = { ...digest(), [key]: { [key]: 'é' } };
  if (number % 7 === 0) value.job_id = below(9);
  const json = JSON.stringify(value);
  if (number % 3 === 0) tryEncodeForPublish(value);
  else tryDecodeForConsume(number % 11 === 0 ? json.slice(0, below(json.length)) : json);
}

function droppedContract(number) {
  const schema = { properties: { [`f${number}`]: { type: 'string', pattern: `^${number}` } } };
  decodeForConsume('{}', defineContract({ name: `c${number}`, schema }));
}

async function keptIds() {
  const contract = defineContract({ name: 'any', schema: true });
  const filler = JSON.stringify(records(240_000));
  const keep = () => decodeForConsume(`{"id":"${hex(36)}","rest":${filler}}`, contract).id;
  for (let count = 0; count < 50; count++) keep();
  const before = await settled();
  const ids = Array.from({ length: 1000 }, keep);
  return (((await settled()) - before) * 1e6) / ids.length;
}

async function largeMessages(bytes) {
  const contract = defineContract({ name: 'any', schema: true, maxBytes: 16 << 20 });
  decodeForConsume('0', contract);
  const body = Buffer.from(`[${Array(bytes / 2).fill(0)}]`);
  const before = await settled();
  tryEncodeForPublish(decodeForConsume(body, contract), contract);
  const added = (await settled()) - before;
  return (added * 1e6) / bytes;
}

const RUNS = {
  'MB gained from the first to the fifth million of good and bad messages, always with new keys':
    () => inFifths(5_000_000, mixedMessage),
  'MB gained from 2,000 to 10,000 contracts that are defined and dropped': () =>
    inFifths(10_000, droppedContract),
  'Bytes held by an id that is kept from a message of 240 KB': keptIds,
  'Bytes for each byte of `[0,0,…]`, the densest message, decoded and encoded at 256 KiB': () =>
    largeMessages(262_144),
  'The same at ten times that': () => largeMessages(2_621_440),
};

const [name] = process.argv.slice(2);
if (name) {
  console.log(String(await RUNS[name]()));
} else {
  const script = ['--expose-gc', fileURLToPath(import.meta.url)];
  const apart = (Run) => ({
    Run,
    Result: Number(execFileSync(process.execPath, [...script, Run])),
  });
  printTable('Memory', Object.keys(RUNS).map(apart));
}
