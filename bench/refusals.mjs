// The cost of refusing a bad message, beside JSON.parse + Ajv throwing a bare Error for it.
import { digest, records, signUp } from './messages.mjs';
import { ajvDecoder } from './peers.mjs';
import { race } from './race.mjs';
import * as schemas from './schemas.mjs';
import { api } from './subject.mjs';
import { printTable } from './table.mjs';
import { own } from './workloads.mjs';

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
  [
    'A sign-up with a bad email',
    own(schemas.signUp),
    512,
    () => json({ ...signUp(), email: 'nobody' }),
  ],
  ['300 KB, over the limit', digests, 64, () => json({ ...digest(), t: 'x'.repeat(300_000) })],
  ['240 KB, the last record wrong', own(schemas.records), 8, lastRecordWrong],
];

function accepted() {
  throw new Error('A bad message was accepted.');
}

const catching = (decode) => (body, contract) => {
  try {
    decode(body, contract);
  } catch (error) {
    return error;
  }
  accepted();
};

function row([name, kind, count, make], decode) {
  const inputs = Array.from({ length: count }, () => Buffer.from(make()));
  const ours = (body) => decode(body, kind.contract);
  const peers = { '`JSON.parse` + Ajv': catching(ajvDecoder(kind)) };
  return { Refusal: name, ...race([{ inputs, ours, peers }]) };
}

const returned = (body, contract) => api.tryDecodeForConsume(body, contract).error ?? accepted();
printTable("Refusals: our throughput as a multiple of the peer's", [
  ...CASES.map((each) => row(each, returned)),
  row(
    ['Without a field, thrown by `decodeForConsume`', ...CASES[1].slice(1)],
    catching(api.decodeForConsume),
  ),
]);
