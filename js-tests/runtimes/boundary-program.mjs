// What each runtime runs, in a project that has installed the packed package.
import { decodeForConsume, defineContract, encodeForPublish } from 'queue-contract';
import { runFixture } from '../support/run-fixture.mjs';

/** Returns JSON, since that is what every runtime can hand back. */
export function run({ cases, texts, order }) {
  // The unknown keyword makes a warning, which must not need Node's `process`.
  const contract = defineContract({ name: 'order', schema: { type: 'object', example: {} } });
  // A shape that is seen often takes another path, which generates code where that is allowed.
  let copy = order;
  for (let count = 0; count < 300; count++) {
    copy = decodeForConsume(encodeForPublish(copy, contract), contract);
  }
  const results = {
    observations: cases.map((fixture) => runFixture(fixture, texts)),
    order: copy,
    warnings: contract.warnings.length,
    encodesTo: encodeForPublish(order, contract).constructor.name,
  };
  return JSON.stringify(results, (_, value) => (typeof value === 'bigint' ? `${value}` : value));
}
