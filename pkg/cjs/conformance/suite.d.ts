import { type StoreUnderTest } from './setup.js';
type OpenStore = () => StoreUnderTest | Promise<StoreUnderTest>;
export interface ConformanceOptions {
    /** How long one test may take once its store is open. Default 2 minutes. */
    readonly timeoutMs?: number | undefined;
}
export interface ConformanceTest {
    readonly name: string;
    /** Rejects if the store is at fault. Run one test at a time. */
    readonly run: () => Promise<void>;
}
export declare function listTests(open: OpenStore, options?: ConformanceOptions): ConformanceTest[];
export {};
