import type { Clock } from '../clock.js';
import type { StoreAdapter } from './adapter.js';
import type { JobRecords } from './records.js';
export declare function jobRecords(adapter: StoreAdapter, clock: Clock): JobRecords;
