import type { JobHistory } from '../../store/history.js';
import type { Page } from '../layout.js';
import { type Content, type Html } from '../markup.js';
import type { Visit } from '../visit.js';
export declare const JOB_KEY: RegExp;
export declare function jobLink({ jobKey, identifiers: values, }: Pick<JobHistory, 'jobKey' | 'identifiers'>): Html;
export declare function job({ store, query: { key } }: Visit): Promise<Page>;
export declare function steps(history: JobHistory): Content;
export declare function verdict(history: JobHistory): Html;
