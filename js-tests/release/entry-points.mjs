// The package's exports, as the one object that the scripts in fixtures/releases take.
export * from 'queue-contract';
export * from 'queue-contract/bullmq';
export * from 'queue-contract/consumer';
export * from 'queue-contract/postgres';
export * from 'queue-contract/producer';
export * from 'queue-contract/rabbitmq';
export * from 'queue-contract/sqs';
export * from 'queue-contract/testing';

/** For loading the same copy in another process. */
export const url = import.meta.url;
