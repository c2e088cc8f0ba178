// How the workers of a chaos run are set up. Times are short, so that faults outlast them quickly.
import { weeklyDigest } from 'queue-contract';

export const WORKERS = 3;
export const CONCURRENCY = 4;
export const POOL_SIZE = 5;
export const LEASE_MS = 2_000;
/** For a statement, and for a broker's answer. */
export const DEADLINE_MS = 3_000;
export const RETRY = { maxAttempts: 4, baseMs: 200, maxMs: 1_000 };

/**
 * The most that one worker needs. On SQS: a poll, and an extension and a settlement for each job. On
 * Kafka: four of kafkajs's consumer, and one that reads the group's offsets.
 */
export const BROKER_CONNECTIONS = {
  bullmq: 2,
  rabbitmq: 2,
  sqs: 1 + 2 * CONCURRENCY,
  kafka: 5,
  confluent: 0,
  pubsub: 1,
};

/** The exit code of a worker that could not reach its broker at the start, which is no crash. */
export const COULD_NOT_START = 75;

/** The same messages, of which each publish is one job. */
export const keylessDigest = weeklyDigest.with({
  name: 'keyless',
  idempotencyKey: undefined,
  auditFields: ['job_id', 'customer_id'],
});
