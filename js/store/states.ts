// The states of a job and of a dead letter.

/** This list may gain members. */
export const JOB_STATES = ['running', 'waiting', 'completed', 'dead-lettered', 'erased'] as const;

export type JobState = (typeof JOB_STATES)[number];

/** Only an `open` one waits for an operator. This list may gain members. */
export const DEAD_LETTER_STATES = ['open', 'redriven', 'discarded', 'erased'] as const;

export type DeadLetterState = (typeof DEAD_LETTER_STATES)[number];
