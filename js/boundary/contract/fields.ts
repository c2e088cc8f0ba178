// Reads the fields that a contract's options name from a JavaScript value, which may be one that
// the contract would refuse. For an accepted message, src/contract/field.rs finds the same ones.

import type { ByVersion, ContractFile } from './contract-types.js';

const ARRAY_INDEX = /^(0|[1-9]\d*)$/;

/** `name` is a top-level field or, if there is none of that name, a JSON Pointer. */
export function readField(message: unknown, name: string): unknown {
  const literal = member(message, name);
  if (literal !== undefined || !name.startsWith('/')) return literal;
  const keys = name.slice(1).split('/');
  return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~')).reduce(member, message);
}

function member(parent: unknown, key: string): unknown {
  if (typeof parent !== 'object' || parent === null || !Object.hasOwn(parent, key)) return;
  return Array.isArray(parent) && !ARRAY_INDEX.test(key) ? undefined : Reflect.get(parent, key);
}

/** The version that a message says it has, whether or not the contract knows it. */
export function statedVersion(message: unknown, file: ContractFile): number | undefined {
  if (file.versions === undefined) return undefined;
  const stated = readField(message, file.versionField as string);
  const version = stated === undefined ? file.defaultVersion : stated;
  return Number.isSafeInteger(version) ? (version as number) : undefined;
}

/** An option's value in each version, the oldest first. */
export function inEachVersion<Value>(option: ByVersion<Value> | undefined): Value[] {
  if (option === undefined) return [];
  return isByVersion(option) ? Object.values(option) : [option];
}

function isByVersion<Value>(option: ByVersion<Value>): option is Record<number, Value> {
  return typeof option === 'object' && !Array.isArray(option);
}

function inVersion<Value>(option: ByVersion<Value> | undefined, version = -1): Value | undefined {
  const own = option !== undefined && isByVersion(option) ? option[version] : undefined;
  return own ?? inEachVersion(option).at(-1);
}

/** For a version that the contract does not have, this and the next answer as for its last. */
export function keyFields(file: ContractFile, version?: number): readonly string[] | undefined {
  return inVersion<readonly string[]>(file.idempotencyKey, version);
}

export function subjectField(file: ContractFile, version?: number): string | undefined {
  return inVersion<string>(file.subject, version);
}
