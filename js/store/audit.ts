import type { Identifiers } from '../boundary/identity.js';
import type { Outcome } from '../transport/delivery.js';
import type { ConsumerCommand, ErrorSummary } from './commands.js';

/** One thing that happened to a message. The only payload values in it are the `identifiers`. */
export interface AuditRecord {
  readonly at: Date;
  readonly consumer: string;
  /** What happened. Later releases may add values. */
  readonly event: 'claimed' | Outcome['status'];
  /** The job's hashed key, in hexadecimal. Absent if the message has no readable key. */
  readonly jobKey?: string | undefined;
  readonly identifiers: Identifiers;
  /** The message's schema version. */
  readonly version?: number | undefined;
  /** The size of the message's body. */
  readonly bytes: number;
  /** The broker's id for the message. */
  readonly messageId?: string | undefined;
  readonly attempt?: number | undefined;
  readonly reason?: string | undefined;
  /** How long the message is to wait before it is delivered again. */
  readonly delayMs?: number | undefined;
  readonly deadLetterId?: string | undefined;
  readonly error?: ErrorSummary | undefined;
  /** The paths at which a refused message is invalid. An undeclared key is shown as `*`. */
  readonly paths?: readonly string[] | undefined;
}

/** The part of an audit record that tells what happened, rather than to which message. */
export type AuditEntry = Pick<
  AuditRecord,
  'event' | 'attempt' | 'reason' | 'delayMs' | 'error' | 'paths'
>;

/** The most characters of a message id or a job type that a store keeps. */
export const MAX_LABEL_LENGTH = 256;

/**
 * Truncates a label without splitting a surrogate pair. Half a character would not survive a round
 * trip through a URL or a terminal.
 */
export function asLabel(text: string | undefined): string | undefined {
  return text?.slice(0, MAX_LABEL_LENGTH).replace(/\p{Cs}$/u, '');
}

/** A claim's entry has no attempt or reason, because only the store's answer gives them. */
export function auditEntryOf(command: ConsumerCommand): AuditEntry {
  switch (command.type) {
    case 'claim':
      return { event: 'claimed' };
    case 'complete': {
      const { attempt, error } = command;
      return { event: 'completed', attempt, reason: error && 'RESULT_NOT_STORED', error };
    }
    case 'retry': {
      const { attempt, delayMs, error } = command;
      return { event: 'retry', attempt, delayMs, error };
    }
    case 'deadLetter': {
      const { attempt, reason, error, letter } = command;
      const paths = letter.issues?.map((issue) => issue.path);
      return { event: 'dead-lettered', attempt, reason, error, paths };
    }
    default: {
      const { attempt, reason, delayMs, error } = command;
      const event = command.type === 'note' ? command.status : 'deferred';
      return { event, attempt, reason, delayMs, error };
    }
  }
}

/**
 * Escapes a name that holds a NUL or a lone surrogate, which a database's text type may not be able
 * to store. The name can then be compared with its stored form.
 */
export function asStoredName(name: string): string {
  return /[\0\p{Cs}]/u.test(name) ? JSON.stringify(name).slice(1, -1) : name;
}

type OperatorEvent = 'redriven' | 'corrected' | 'discarded' | 'resolved' | 'erased';

/**
 * One entry in the audit trail of a job or a dead letter: a delivery's event, or an operator's
 * action.
 */
export interface HistoryEvent
  extends Omit<AuditRecord, 'consumer' | 'event' | 'jobKey' | 'identifiers' | 'bytes'> {
  readonly event: AuditRecord['event'] | OperatorEvent;
  /** Who took an operator's action, if the call named an `actor`. */
  readonly actor?: string | undefined;
  readonly bytes?: number;
  /** For a `resolved` event, the step that the operator resolved. */
  readonly step?: string;
  /** For a `resolved` event, whether the operator said that the step took effect. */
  readonly resolvedAs?: 'sent' | 'not-sent';
}
