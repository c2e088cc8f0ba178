export {
  fromDrizzle,
  fromKnex,
  fromKysely,
  fromPostgresJs,
  fromPrisma,
  fromTypeorm,
} from '../adapters/stores/postgres/orms.js';
export { postgresStore, type StoreOptions } from '../adapters/stores/postgres/store.js';
export { StoreError } from '../errors.js';
export type { ActionOptions } from '../store/action.js';
export type { MigrationProgress } from '../store/adapter.js';
export type { HistoryEvent } from '../store/audit.js';
export type { Correction } from '../store/correction.js';
export { CorrectionError } from '../store/correction-error.js';
export type { DeadLetterFilter } from '../store/dead-letter-filter.js';
export type { DeadLetter, DeadLetterGroup } from '../store/dead-letters.js';
export type { Erased } from '../store/erasure.js';
export type { JobHistory } from '../store/history.js';
export type { Outbox, OutboxOptions } from '../store/outbox.js';
export type { OutcomeCounts } from '../store/outcomes.js';
export type { Pruned, Retention } from '../store/pruning.js';
export type { Activity } from '../store/pulses.js';
export type { RedriveReport } from '../store/redrive.js';
export type { RelayOptions } from '../store/relay.js';
export type { Resolution, ResolveReport } from '../store/resolution.js';
export type { SearchResult } from '../store/search.js';
export type { DeadLetterState } from '../store/states.js';
export type { ConsumerHealth, ConsumerStatus } from '../store/status.js';
export type { Store } from '../store/store.js';
