export type { Identifiers } from '../boundary/identity.js';
export { conformanceTests } from '../conformance/load.cjs';
export type { StoreUnderTest } from '../conformance/setup.js';
export type { ConformanceOptions, ConformanceTest } from '../conformance/suite.js';
export { StoreError } from '../errors.js';
export { type AuditEntry, asLabel, auditEntryOf } from '../store/audit.js';
export { type Cause, groupsOf, isSelected, type StoredGroup } from '../store/cause.js';
export type {
  ClaimCommand,
  Command,
  CompleteCommand,
  DeadLetterCommand,
  DeadLetterIssue,
  DeferCommand,
  ErrorSummary,
  Lease,
  LetterAddresses,
  MessageFacts,
  NoteCommand,
  Resend,
  RetryCommand,
} from '../store/commands.js';
export type { Selection } from '../store/dead-letter-filter.js';
export type {
  CorrectCommand,
  DeadLetter,
  DeadLetterRecords,
  DeadLetterState,
} from '../store/dead-letters.js';
export type { HistoryEvent, JobState, StoredHistory } from '../store/history.js';
export { OUTCOME_EVENTS, type OutcomesQuery, type OutcomeTally } from '../store/outcomes.js';
export type { PayloadContent, PayloadRecords } from '../store/payloads.js';
export type { Claim, DeadLettered, JobRecords, StepCall, StepDecision } from '../store/records.js';
export type { EraseCommand, Erased, PruneCommand, Pruned } from '../store/removal.js';
export type { StoredResult } from '../store/results.js';
export { MOST_OVERDUE_SHOWN, type StatusQuery, StatusSheet } from '../store/status.js';
export { createStore, type Store, type StoreAdapter } from '../store/store.js';
