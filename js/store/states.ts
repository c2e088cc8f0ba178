// The states of a job and of a dead letter.

/** Later releases may add states. */
export const JOB_STATES = ['running', 'waiting', 'completed', 'dead-lettered', 'erased'] as const;

/**
 * Where a job is in its life. A `waiting` job is due for another attempt. Later releases may add
 * states.
 */
export type JobState = (typeof JOB_STATES)[number];

/** Later releases may add states. */
export const DEAD_LETTER_STATES = ['open', 'redriven', 'discarded', 'erased'] as const;

/**
 * What has been done with a dead letter. Only an `open` letter waits for an operator. Later
 * releases may add states.
 */
export type DeadLetterState = (typeof DEAD_LETTER_STATES)[number];
