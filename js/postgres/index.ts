export { StoreError } from '../consumer/errors.js';
export type { DeadLetterFilter } from './dead-letter-filter.js';
export type { DeadLetter } from './dead-letter-queries.js';
export type { JobHistory } from './history.js';
export type { ConsumerStatus } from './status.js';
export { postgresStore, type Store, type StoreOptions } from './store.js';
