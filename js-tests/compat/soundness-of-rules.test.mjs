// Each rule of the prover against the real contracts. Where a direction is called safe, no message
// may disagree. soundness.test.mjs does the same for versions and settings.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  ContractDefinitionError,
  defineContract,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from 'queue-contract';
import { checkCompatibility } from 'queue-contract/compat';
import { randomFor } from '../fuzz/random.mjs';
import { FAMILIES } from './families.mjs';

process.removeAllListeners('warning');

const SEED = Number(process.env.SEED ?? 2030);
const RUNS = Number(process.env.RUNS ?? 150);

function tryDefine(options) {
  try {
    return [defineContract({ name: 'case', ...options })];
  } catch (error) {
    if (error instanceof ContractDefinitionError) return [];
    throw error;
  }
}

/** Encode takes a date or a bigint in its form on the wire too. */
const publishes = (contract, text) => tryEncodeForPublish(JSON.parse(text), contract).ok;

/** Every two of the contracts are compared, and one pair's examples are tried on the others too. */
function crossCheck({ definitions, messages }, seen) {
  const contracts = definitions.flatMap(tryDefine);
  const directions = contracts.flatMap((a, at) =>
    contracts.slice(0, at).flatMap((b) => {
      const { findings } = checkCompatibility(a, b);
      const breaking = (side) => findings.filter(({ breaks }) => breaks === side);
      return [
        { sender: a, receiver: b, findings: breaking('new-consumers') },
        { sender: b, receiver: a, findings: breaking('old-consumers') },
      ];
    }),
  );
  const examplesOf = ({ findings }) =>
    findings.filter((it) => 'example' in it).map(({ example }) => JSON.stringify(example));
  const texts = new Set([
    ...messages.map((it) => JSON.stringify(it)),
    ...directions.flatMap(examplesOf),
  ]);
  const sent = new Map(
    contracts.map((it) => [it, [...texts].filter((text) => publishes(it, text))]),
  );

  for (const direction of directions) {
    const { sender, receiver, findings } = direction;
    const isRefused = (text) => !tryDecodeForConsume(text, receiver).ok;
    const fail = (what) => assert.fail(`${what}\n${JSON.stringify({ sender, receiver })}`);
    for (const text of examplesOf(direction)) {
      if (!sent.get(sender).includes(text) || !isRefused(text)) fail(`A wrong example: ${text}`);
    }
    if (findings.length > 0) {
      seen[examplesOf(direction).length > 0 ? 'broken' : 'unproven']++;
      continue;
    }
    const refused = sent.get(sender).find(isRefused);
    if (refused) fail(`Called safe, but refused: ${refused}`);
    seen.safe += Number(sent.get(sender).length > 0);
  }
}

for (const [name, family] of Object.entries(FAMILIES)) {
  test(`what is called safe is safe: ${name}`, (t) => {
    const seen = { safe: 0, broken: 0, unproven: 0 };
    for (let run = 0; run < RUNS; run++) crossCheck(family(randomFor(SEED, run)), seen);
    t.diagnostic(JSON.stringify(seen));
    assert.ok(seen.safe > RUNS / 2 && seen.broken > RUNS / 2 && seen.unproven < RUNS);
  });
}
