import type { Identifiers } from '../boundary/identity.js';
import type { Outcome } from '../transport/delivery.js';
import type { ConsumerCommand, ErrorSummary } from './commands.js';

/** One thing that happened to a message. It holds no payload value but the `identifiers`. */
export interface AuditRecord {
  readonly at: Date;
  readonly consumer: string;
  /** This list may gain members. */
  readonly event: 'claimed' | Outcome['status'];
  /** The job's hashed key, in hexadecimal. Absent if the message has no readable key. */
  readonly jobKey?: string | undefined;
  readonly identifiers: Identifiers;
  readonly version?: number | undefined;
  readonly bytes: number;
  readonly messageId?: string | undefined;
  readonly attempt?: number | undefined;
  readonly reason?: string | undefined;
  readonly delayMs?: number | undefined;
  readonly deadLetterId?: string | undefined;
  readonly error?: ErrorSummary | undefined;
  /** Where a refused message is at fault. Keys that the schema does not declare read `*`. */
  readonly paths?: readonly string[] | undefined;
}

/** The part of an audit record that tells what happened, rather than to which message. */
export type AuditEntry = Pick<
  AuditRecord,
  'event' | 'attempt' | 'reason' | 'delayMs' | 'error' | 'paths'
>;

/** A store keeps no more of a message's id. A job's type comes to it cut already. */
export const MAX_LABEL_LENGTH = 256;

/** Cuts between characters: half of one would not come back from a URL or a terminal as it went. */
export function asLabel(text: string | undefined): string | undefined {
  return text?.slice(0, MAX_LABEL_LENGTH).replace(/\p{Cs}$/u, '');
}

/** A claim's attempt and reason are known only from its answer. */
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

/** For a name that is compared with the stored one. A database's text may hold neither of these. */
export function asStoredName(name: string): string {
  return /[\0\p{Cs}]/u.test(name) ? JSON.stringify(name).slice(1, -1) : name;
}

type OperatorEvent = 'redriven' | 'corrected' | 'discarded' | 'resolved' | 'erased';

export interface HistoryEvent
  extends Omit<AuditRecord, 'consumer' | 'event' | 'jobKey' | 'identifiers' | 'bytes'> {
  readonly event: AuditRecord['event'] | OperatorEvent;
  /** Who took an operator's action, if the call said. */
  readonly actor?: string | undefined;
  readonly bytes?: number;
  readonly step?: string;
  readonly resolvedAs?: 'sent' | 'not-sent';
}
