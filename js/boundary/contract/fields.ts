// Reads and sets the fields that a contract's options name, in a value that a schema library or an
// upgrade has returned. src/contract/field.rs finds the same fields in a message's bytes.

import type { ByVersion, ContractFile } from './contract-types.js';

type ObjectOrArray = Record<string | number, unknown>;

/** `name` is a top-level field or, if there is none of that name, a JSON Pointer. */
export function readField(value: unknown, name: string): unknown {
  const literal = member(value, name);
  return literal !== undefined || !name.startsWith('/') ? literal : readPath(value, pathOf(name));
}

export function readPath(value: unknown, path: readonly (string | number)[]): unknown {
  return path.reduce(member, value);
}

/**
 * Returns the value with one field added. A non-object, such as a string, is returned unchanged.
 */
export function withField(value: unknown, name: string, added: unknown): unknown {
  function add(parent: unknown, [key, ...rest]: string[]): unknown {
    if (key === undefined) return added;
    if (typeof parent !== 'object' || parent === null || Array.isArray(parent)) return parent;
    const child = add(member(parent, key) ?? {}, rest);
    if (Object.getPrototypeOf(parent) !== Object.prototype) {
      // A copy of a class's instance would lack its private fields.
      Reflect.set(parent, key, child);
      return parent;
    }
    // Copy the object, since it may be a default value that the library gives to every caller.
    const copy = { ...parent, [key]: child };
    return Object.isFrozen(parent) ? Object.freeze(copy) : copy;
  }
  return add(value, pathOf(name));
}

export function pathOf(name: string): string[] {
  if (!name.startsWith('/')) return [name];
  const keys = name.slice(1).split('/');
  return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function member(parent: unknown, key: string | number): unknown {
  const isOwn = typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key);
  return isOwn ? (parent as ObjectOrArray)[key] : undefined;
}

function inVersion<Value>(option: ByVersion<Value> | undefined, version = -1): Value | undefined {
  if (typeof option !== 'object' || Array.isArray(option)) return option as Value | undefined;
  const byVersion = option as Record<number, Value>;
  return byVersion[version] ?? Object.values(byVersion).at(-1);
}

/** For an unknown version, this function and `subjectField` use the contract's last version. */
export function keyFields(file: ContractFile, version?: number): readonly string[] | undefined {
  return inVersion<readonly string[]>(file.idempotencyKey, version);
}

export function subjectField(file: ContractFile, version?: number): string | undefined {
  return inVersion<string>(file.subject, version);
}
