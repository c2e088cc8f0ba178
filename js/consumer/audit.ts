import { isCode } from '../errors.js';
import type { Identifiers } from '../telemetry/audit.js';
import type { Outcome } from '../transport/delivery.js';

/** What may be logged about an error. Its message may quote the payload, so it is left out. */
export interface ErrorSummary {
  readonly name: string;
  readonly code?: string | undefined;
}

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

/** Takes anything that can be thrown, a revoked proxy included. */
export function summarize(thrown: unknown): ErrorSummary {
  try {
    if (typeof thrown !== 'object' || thrown === null) return { name: typeof thrown };
    const { name, code } = thrown as { name?: unknown; code?: unknown };
    const names = thrown instanceof Error && name !== 'Error' ? [name] : [];
    const text = typeof code === 'number' ? String(code) : code;
    return {
      name: [...names, thrown.constructor?.name].find(isCode) ?? 'Object',
      ...(isCode(text) && { code: text }),
    };
  } catch {
    return { name: 'Object' };
  }
}

/** An error's message and those of its first causes, for a dead letter and nowhere else. */
export function explain(thrown: unknown): string {
  const messages: string[] = [];
  try {
    for (let link = thrown; link !== undefined && messages.length < 4; ) {
      const { message, cause } = Object(link);
      messages.push(String(message ?? link).slice(0, 1000));
      link = cause;
    }
  } catch {
    messages.push('(unreadable)');
  }
  return messages.join(' Caused by: ');
}
