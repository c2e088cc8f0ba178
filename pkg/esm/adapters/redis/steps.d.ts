import type { Lease } from '../../store/commands.js';
import type { StepCall, StepDecision } from '../../store/records.js';
import type { StoredResult } from '../../store/results.js';
import type { Connection } from './connection.js';
export declare function beginStep(redis: Connection, { key, token }: Lease, call: StepCall, retryWithinMs: number): Promise<StepDecision>;
export declare function finishStep(redis: Connection, key: Buffer, call: StepCall, result: StoredResult): Promise<void>;
export declare function cancelStep(redis: Connection, key: Buffer, call: StepCall): Promise<void>;
