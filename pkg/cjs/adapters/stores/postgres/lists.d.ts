import type { StoreAdapter } from '../../../store/adapter.js';
import type { Database } from './database.js';
/** In the terms of `audit_by_cohort`. An event that was written without its job has cohort 0. */
export declare function isOfJob(key: string, cohort: string): string;
type Lists = 'findJobs' | 'findLetters' | 'groupLetters' | 'readContents' | 'readTrail';
export declare function lists({ query, maintenance }: Database): Pick<StoreAdapter, Lists>;
export {};
