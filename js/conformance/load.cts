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
  // A service that imports `createStore` must not load the suite, and Jest wants its tests at once.
  // Only `require` is both late and synchronous, so both builds use the CommonJS one's suite.
  const { listTests }: typeof Suite = require('../../cjs/conformance/suite.js');
  return listTests(open, options);
}
