// Tells an operator what may have caused a KEY_CONFLICT.
import type { Claim } from '../store/records.js';

export function conflictHint(
  { otherContract, isOtherType }: Claim & { found: 'conflict' },
  isKeyless: boolean,
): string | undefined {
  if (otherContract !== undefined) {
    const renamed = `If this contract was renamed, give it formerNames: ['${otherContract}'] and redrive: the job keeps its steps.`;
    const other = 'Only if they are different kinds of job, give each a consumer name of its own.';
    return `A job of the contract '${otherContract}' has this key. ${renamed} ${other}`;
  }
  if (isOtherType)
    return 'A job of another type has this key. If they are different jobs, give each type a consumer of its own.';
  if (!isKeyless) return undefined;
  const cure =
    'A service that copies headers to new messages must leave out those that start with queue-contract-.';
  return `A message with another body had this publish id. ${cure} If this is a job of its own, publish it again.`;
}
