import type { Identifiers } from '../boundary/identity.js';
import type { Outcome } from '../transport/delivery.js';
import type { Command, ErrorSummary } from './commands.js';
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
export type AuditEntry = Pick<AuditRecord, 'event' | 'attempt' | 'reason' | 'delayMs' | 'error' | 'paths'>;
/** A store keeps no more of a message's id. A job's type comes to it cut already. */
export declare const MAX_LABEL_LENGTH = 256;
/** Cuts between characters: half of one would not come back from a URL or a terminal as it went. */
export declare function asLabel(text: string | undefined): string | undefined;
/** A claim's attempt and reason are known only from its answer. */
export declare function auditEntryOf(command: Command): AuditEntry;
/** For a name that is compared with the stored one. A database's text may hold neither of these. */
export declare function asStoredName(name: string): string;
