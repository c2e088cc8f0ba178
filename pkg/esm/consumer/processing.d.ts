import type { Message } from './message.js';
import type { Settings } from './options.js';
import type { Outcome } from './outcome.js';
import type { Pause } from './pause.js';
import type { Report } from './report.js';
import { type StoreLink } from './store-link.js';
import type { Warn } from './warnings.js';
/** What one consumer's deliveries share. */
export interface Shared {
    readonly settings: Settings;
    readonly link: StoreLink;
    readonly pause: Pause;
    readonly warn: Warn;
    /** Jobs whose handlers run in this process: they are alive, whatever their leases say. */
    readonly running: Set<string>;
}
/** One delivery's way from a read message to an outcome. */
export declare class Processing {
    #private;
    constructor(shared: Shared, report: Report);
    run(message: Message): Promise<Outcome>;
}
