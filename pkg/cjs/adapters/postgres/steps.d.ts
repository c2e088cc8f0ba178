import type { Lease } from '../../store/commands.js';
import type { StepCall, StepDecision } from '../../store/records.js';
import type { StoredResult } from '../../store/results.js';
import type { Query } from './database.js';
export declare const IS_UNCERTAIN = "step.finished_at is null and step.open_calls <> '{}'";
export declare function beginStep(query: Query, lease: Lease, call: StepCall, retryWithinMs: number): Promise<StepDecision>;
export declare function finishStep(query: Query, key: Buffer, call: StepCall, result: StoredResult): Promise<void>;
export declare function cancelStep(query: Query, key: Buffer, call: StepCall): Promise<void>;
