// Splits the type of all of a service's jobs into a contract for each type of job.
import type { ts } from 'ts-json-schema-generator';
import type { JsonSchema } from '../../boundary/contract/contract-types.js';
import type { TypeRead } from './read-type.js';
import { CLOSED, TypeSchema } from './type-schema.js';
import { TypeSource } from './type-source.js';

/** What BullMQ stores for a job that is given no data. */
const NO_DATA: JsonSchema = { type: 'object', ...CLOSED };

export function payloadsIn(read: TypeRead, typeName: string) {
  const checker = read.program.getTypeChecker();
  const { Any, Unknown, StringLike, Object: IsObject } = read.library.ts.TypeFlags;
  const source = new TypeSource(read);
  source.refuseMissingNames(read.declaration);
  const branchesOf = (type: ts.Type) => (type.isUnion() ? type.types : [type]);
  const namesOf = (job: ts.Type) => {
    const name = job.getProperty('name');
    return name ? branchesOf(checker.getTypeOfSymbol(name)) : [];
  };
  const isNamed = (job: ts.Type) =>
    namesOf(job).length > 0 &&
    namesOf(job).every((name) => name.isStringLiteral()) &&
    // Otherwise a job with `payload` in place of `data` would be taken for a job without data.
    (job.getProperty('data') !== undefined || job.getProperties().length === 1);
  const isOneJob = (job: ts.Type) =>
    job.getProperty('data') && namesOf(job).some(({ flags }) => flags & StringLike);

  const jobs = branchesOf(read.type);
  const isUnion = jobs.every(isNamed);
  /** For each type of job, the members that give its payload. Undefined stands for no data. */
  const members = new Map<string, (ts.Symbol | undefined)[]>();
  if (isUnion) {
    for (const job of jobs) {
      for (const { value } of namesOf(job) as ts.StringLiteralType[])
        members.set(value, [...(members.get(value) ?? []), job.getProperty('data')]);
    }
  } else if (jobs.length === 1 && !isOneJob(jobs[0]) && !checker.isArrayLikeType(jobs[0])) {
    for (const member of checker.getPropertiesOfType(jobs[0])) members.set(member.name, [member]);
  }
  if (members.size === 0) {
    throw new Error(
      `${typeName} must be a map of job types to payloads, or a union of { name, data } with a fixed name in each`,
    );
  }

  function schemaOf(payloadMembers: (ts.Symbol | undefined)[]): JsonSchema {
    const writer = new TypeSchema(read, source);
    const declarations = payloadMembers.flatMap((member) => member?.declarations ?? []);
    for (const declaration of declarations) source.refuseMissingNames(declaration);
    const types = payloadMembers.map((one) =>
      one ? checker.getTypeOfSymbol(one) : checker.getVoidType(),
    );
    const values = types.flatMap((type) => writer.valuesOf(type));
    if (values.length === 0) return NO_DATA;
    const takesEmpty = (type: ts.Type) =>
      type.flags & (Any | Unknown | IsObject) &&
      type.getProperties().every((field) => writer.mayBeAbsent(checker.getTypeOfSymbol(field)));
    const needsEmpty = types.some((type) => writer.mayBeAbsent(type)) && !values.some(takesEmpty);
    const others = needsEmpty ? [{ type: 'object', maxProperties: 0 } as const] : [];
    return writer.write(values, declarations[0] ?? read.declaration, others);
  }

  const names = [...members.keys()].sort();
  const contracts = names.map((name) => [name, { schema: schemaOf(members.get(name) ?? []) }]);
  return { isUnion, contracts: Object.fromEntries(contracts) as Record<string, object> };
}
