import { issueDetails } from '../boundary/errors.js';
import type { Identifiers } from '../boundary/identity.js';
import { InvalidMessageError } from '../index.js';
import { emitWarning } from '../warnings.js';

export type { Identifiers };

export function maskedPathsOf(error: unknown): string[] | undefined {
  if (!(error instanceof InvalidMessageError) || error.issues.length === 0) return undefined;
  return issueDetails(error).map(({ maskedPath }) => maskedPath);
}

/** Calls a hook with a copy of the record that has no undefined members. It never rejects. */
export async function callAuditHook<Audit extends object>(
  onAudit: (record: Audit) => unknown,
  record: Audit,
  onFailure: (thrown: unknown) => void = warnOfHook,
): Promise<void> {
  try {
    const members = Object.entries(record).filter(([, value]) => value !== undefined);
    await onAudit(Object.fromEntries(members) as Audit);
  } catch (thrown) {
    onFailure(thrown);
  }
}

function warnOfHook(): void {
  emitWarning('AUDIT_HOOK_FAILED', 'onAudit threw. No result is changed.');
}
