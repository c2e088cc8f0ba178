import type { CompleteCommand } from '../store/commands.js';
import type { StoredResult } from '../store/results.js';
import type { MessageControl } from '../transport/delivery.js';
import type { HeldLease } from './lease.js';
import type { ConsumerSettings } from './options.js';
import type { Warn } from './report.js';
import type { WriteQueue } from './store-link.js';

export interface AttemptScope {
  readonly settings: ConsumerSettings;
  readonly held: HeldLease;
  readonly writes: WriteQueue;
  readonly control: MessageControl | undefined;
  /** Whether a redelivery of the message could be mistaken for a new job. */
  readonly isAnonymous: boolean;
  readonly warn: Warn;
  toStored(value: unknown): StoredResult;
  completion(value: unknown): CompleteCommand;
}
