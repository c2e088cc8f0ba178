import type { Job, JobsOptions, Queue } from 'bullmq';
/** Stored with dead letters, so members may be added but not changed. */
export interface Origin {
    readonly id: string | undefined;
    /** With the id, it tells the job from one of another queue, or a later one. */
    readonly timestamp: number;
    readonly priority: number | undefined;
    readonly parent: JobsOptions['parent'];
    /** What the job's failure does to its parent, such as `failParentOnFailure`. */
    readonly onFailure: (typeof FAILURE_RULES)[number] | undefined;
}
declare const FAILURE_RULES: readonly ['failParentOnFailure', 'continueParentOnFailure', 'ignoreDependencyOnFailure', 'removeDependencyOnFailure'];
export declare function originOf({ id, timestamp, priority, parent, opts }: Job): Origin;
type Jobs = Partial<Pick<Queue, 'getJob'>>;
/**
 * Runs the failed job itself again if it is part of a flow, and says whether it did. A flow goes by
 * job ids: a copy would not have its children's results, and its parent would wait on for the original.
 */
export declare function retryInFlow(queue: Jobs, origin: Origin, data: unknown): Promise<boolean>;
/** While Redis keeps the failed job, BullMQ drops each later `add` with its id. */
export declare function removeOriginal(queue: Jobs, origin: Origin): Promise<void>;
/** The options for a copy. A parent that has stopped waiting is left out: a new child could fail it. */
export declare function optionsOfCopy(queue: object, origin: Origin): Promise<JobsOptions>;
export {};
