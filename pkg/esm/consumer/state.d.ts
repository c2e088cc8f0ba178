import { Breaker } from './breaker.js';
import { Isolation } from './isolation.js';
import type { Settings } from './options.js';
import { type Warn } from './report.js';
import { StoreLink } from './store-link.js';
/** What one consumer's deliveries share. */
export declare class ConsumerState {
    #private;
    readonly settings: Settings;
    readonly warn: Warn;
    readonly link: StoreLink;
    readonly breaker: Breaker | undefined;
    readonly isolation: Isolation;
    /** Jobs whose handlers run in this process: they are alive, whatever their leases say. */
    readonly running: Set<string>;
    constructor(settings: Settings);
    get isReady(): boolean;
    get rateLimitedMs(): number;
    /**
     * A long wait may be meant for one recipient alone, so other jobs find out within a minute. A
     * shorter wait, from a reply that came late, does not cut a longer one short.
     */
    pauseForRateLimit(ms: number): void;
}
