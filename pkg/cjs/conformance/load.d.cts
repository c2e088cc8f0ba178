import type { StoreUnderTest } from './setup.js' with { 'resolution-mode': 'import' };
import type * as Suite from './suite.js' with { 'resolution-mode': 'import' };
/**
 * The tests that every store must pass, to hand to any runner. Each calls `open` for a new store.
 *
 *     for (const { name, run } of conformanceTests(open)) test(name, run);
 */
export declare function conformanceTests(open: () => StoreUnderTest | Promise<StoreUnderTest>, options?: Suite.ConformanceOptions): Suite.ConformanceTest[];
