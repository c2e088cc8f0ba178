import type { StoreUnderTest } from './setup.js' with { 'resolution-mode': 'import' };
import type * as Suite from './suite.js' with { 'resolution-mode': 'import' };

/**
 * The tests that every store must pass, to hand to any runner. Each calls `open` for a new store.
 *
 *     for (const { name, run } of conformanceTests(open)) test(name, run);
 */
export function conformanceTests(
  open: () => StoreUnderTest | Promise<StoreUnderTest>,
  options?: Suite.ConformanceOptions,
): Suite.ConformanceTest[] {
  // A service that imports `createStore` must not load the suite, and Jest needs its tests defined
  // synchronously. Only `require` is both lazy and synchronous, so both builds load the CommonJS
  // suite.
  const { listTests }: typeof Suite = require('../../cjs/conformance/suite.js');
  return listTests(open, options);
}
