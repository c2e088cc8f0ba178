import type { DeadLetterRecords } from '../../store/dead-letters.js';
import { type Job, type Tables } from './tables.js';
export declare function deadLetterRecords(tables: Tables): DeadLetterRecords;
export declare function stepsInOrder(job: Job | undefined): [string, import("./tables.js").Step][];
