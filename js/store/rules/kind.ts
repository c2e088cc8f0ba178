// Whether a message is of the same kind as the job that is stored under its key.
import { asStoredName } from '../audit.js';
import type { MessageKind } from '../commands.js';
import type { JobRecord } from '../stored.js';

export function kindOf(
  { name, formerNames }: { name: string; formerNames?: readonly string[] | undefined },
  jobType: string | undefined,
): MessageKind {
  return { contract: asStoredName(name), formerNames, jobType: jobType && asStoredName(jobType) };
}

export function compareKinds({ message: { contract, type } }: JobRecord, kind: MessageKind) {
  const isFormer = (name: string) => kind.formerNames?.includes(name);
  const isOurs = (name: string) => name === kind.contract || isFormer(name);
  const otherContract = contract === undefined || isOurs(contract) ? undefined : contract;
  // In a catalog a contract is named by its type, so a rename of one is a rename of both.
  const isRenamed = type !== undefined && isFormer(type) && kind.jobType === kind.contract;
  const isOtherType = type !== undefined && (kind.jobType ?? type) !== type && !isRenamed;
  return { otherContract, isOtherType };
}

export function isOfKind(job: JobRecord, kind: MessageKind): boolean {
  const { otherContract, isOtherType } = compareKinds(job, kind);
  return otherContract === undefined && !isOtherType;
}
