export type { DeadLetterFilter } from '../adapters/postgres/dead-letter-filter.js';
export type {
  DeadLetter,
  DeadLetterGroup,
  DeadLetterState,
} from '../adapters/postgres/dead-letter-queries.js';
export type { Erased } from '../adapters/postgres/erase.js';
export type { HistoryEvent, JobHistory } from '../adapters/postgres/history.js';
export type { Pruned, Retention } from '../adapters/postgres/prune.js';
export type { RedriveReport } from '../adapters/postgres/redrive.js';
export type { Resolution } from '../adapters/postgres/review.js';
export type { ConsumerStatus } from '../adapters/postgres/status.js';
export { postgresStore, type Store, type StoreOptions } from '../adapters/postgres/store.js';
export { StoreError } from '../errors.js';
