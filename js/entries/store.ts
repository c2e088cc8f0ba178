export type { Identifiers } from '../boundary/identity.js';
export { conformanceTests } from '../conformance/load.cjs';
export type { StoreUnderTest } from '../conformance/setup.js';
export type { ConformanceOptions, ConformanceTest } from '../conformance/suite.js';
export { StoreError } from '../errors.js';
export type {
  Change,
  Expiry,
  Found,
  JobQuery,
  LetterChange,
  LetterPlaces,
  MigrationProgress,
  StoreAdapter,
  Wanted,
  Written,
} from '../store/adapter.js';
export type { HistoryEvent } from '../store/audit.js';
export { type Cause, causeOf, groupsOf, type StoredGroup } from '../store/cause.js';
export type { Selection } from '../store/dead-letter-filter.js';
export { EVERY_OPEN, isSelected, type Page } from '../store/dead-letter-filter.js';
export type { Offload, OffloadOptions, OffloadRecord, OffloadRecords } from '../store/offloads.js';
export { OUTCOME_EVENTS, type OutcomesQuery, type OutcomeTally } from '../store/outcomes.js';
export type { PayloadContent, PayloadRecords } from '../store/payloads.js';
export type { PulseRecords } from '../store/pulses.js';
export type { DeadLetterState, JobState } from '../store/states.js';
export { MOST_OVERDUE_SHOWN, type StatusQuery, StatusSheet } from '../store/status.js';
export { createStore, type Store } from '../store/store.js';
export { storeOffload } from '../store/store-offload.js';
export {
  compact,
  isUnfinished,
  type JobRecord,
  jobAt,
  type LetterContent,
  type LetterRecord,
  letterAt,
  type MessageRecord,
  type StepRecord,
  stepAt,
  type Time,
  type TrailEvent,
} from '../store/stored.js';
