import { issueDetails } from '../boundary/errors.js';
import { type Contract, InvalidMessageError } from '../index.js';
import { emitWarning } from '../warnings.js';

/** The contract's key fields and audit fields, by name. Text is cut at 256 characters. */
export type Identifiers = Readonly<Record<string, string | number | boolean>>;

const MAX_IDENTIFIER_LENGTH = 256;

/** Takes any value: one that the contract refused may lack some identifiers, or all. */
export function identifiersOf(contract: Contract, value: unknown): Identifiers {
  const names = [...(contract.idempotencyKey ?? []), ...contract.auditFields];
  return Object.fromEntries(
    names.flatMap((name): [string, Identifiers[string]][] => {
      const field = Object(value)[name];
      if (typeof field === 'string') return [[name, field.slice(0, MAX_IDENTIFIER_LENGTH)]];
      return typeof field === 'number' || typeof field === 'boolean' ? [[name, field]] : [];
    }),
  );
}

export function maskedPathsOf(error: unknown): string[] | undefined {
  if (!(error instanceof InvalidMessageError) || error.issues.length === 0) return undefined;
  return issueDetails(error).map(({ maskedPath }) => maskedPath);
}

/** Gives a hook the record without the members that say nothing. It never rejects. */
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
