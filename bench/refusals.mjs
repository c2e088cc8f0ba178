// The cost of refusing a bad message, beside JSON.parse + Ajv throwing a bare Error for it.
import { digest, records } from './messages.mjs';
import { peersFor } from './peers.mjs';
import { race } from './race.mjs';
import { api } from './subject.mjs';
import { printTable } from './table.mjs';
import { batches } from './workloads.mjs';

const digests = { contract: api.weeklyDigest };
const json = JSON.stringify;

function lastRecordWrong() {
  const batch = records(240_000);
  batch.items.at(-1).price = 'free';
  return json(batch);
}

const CASES = [
  ['A command cut short', digests, 512, () => json(digest()).slice(0, -9)],
  ['A command without a field', digests, 512, () => json({ ...digest(), job_id: undefined })],
  ['An unknown version', digests, 512, () => json({ ...digest(), schema_version: 2 })],
  ['300 KB, over the limit', digests, 64, () => json({ ...digest(), t: 'x'.repeat(300_000) })],
  ['240 KB, the last record wrong', batches, 8, lastRecordWrong],
];

const refusing = (decode) => (body) => {
  try {
    decode(body);
  } catch (error) {
    return error;
  }
  throw new Error('A bad message was accepted.');
};

printTable(
  "Throughput of refusals, as a multiple of the peer's",
  CASES.map(([name, workload, count, make]) => {
    const { microseconds, multiples } = race(
      Array.from({ length: count }, () => Buffer.from(make())),
      refusing((body) => api.decodeForConsume(body, workload.contract)),
      { Ajv: refusing(peersFor(workload).decode.Ajv) },
    );
    return { Message: name, 'Our µs': microseconds, ...multiples };
  }),
);
