import type { Transaction } from '../store/records.js';
import type { JobContext } from './context.js';
export interface TestContextOptions extends Partial<Pick<JobContext, 'attempt' | 'version' | 'delivery' | 'signal'>> {
    /** The results of steps that an earlier attempt finished, by name. Their functions are not called. */
    readonly steps?: Readonly<Record<string, unknown>> | undefined;
    /** What `ctx.transaction` hands to its function, such as a `pg` client or a mock. */
    readonly transaction?: Transaction | undefined;
}
export interface TestContext extends JobContext {
    /** The results of the finished steps, by name. */
    readonly steps: Readonly<Record<string, unknown>>;
    /** What `ctx.completeIn` was given, once it has been called. It writes nothing. */
    readonly completion: {
        readonly result: unknown;
    } | undefined;
}
/** A `ctx` for calling a handler alone, with no consumer and no store. */
export declare function testContext(options?: TestContextOptions): TestContext;
