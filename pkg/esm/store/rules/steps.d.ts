import type { Change } from '../adapter.js';
import type { BeginStepCommand, EndStepCommand } from '../commands.js';
import type { StepDecision } from '../records.js';
import { type JobRecord, type StepRecord, type Time } from '../stored.js';
import { type Decision, type Known } from './decision.js';
/** Opens the call, unless the step is done, or has one open from over `retryWithinMs` ago. */
export declare function beginStep(known: Known, command: BeginStepCommand): Decision<StepDecision>;
/**
 * Records a call's result, or that it had no effect. That needs no lease: it is true whoever holds
 * the job now. The first result stands, and the step's other calls stay open until there is one.
 */
export declare function endStep(known: Known, command: EndStepCommand): Decision<void>;
/** A call may end after its job was dead-lettered for it, and the letter must then say so. */
export declare function withStep(known: Known, job: JobRecord, step: StepRecord<Time>): Change;
