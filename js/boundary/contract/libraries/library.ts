// What every schema library's exporter shares. Standard JSON Schema cannot say what an export left
// out, so the files beside this one use each library's own hooks.

import { type LostRule, NATIVE_TYPE, type Node, subschemas } from '../plain-schema.js';

export const TARGET = 'draft-2020-12';

export type Path = (string | number)[];

interface Issue {
  path?: readonly (PropertyKey | { key: PropertyKey })[];
}

export interface StandardSchema {
  '~standard': {
    vendor: string;
    validate(value: unknown): { value?: unknown; issues?: readonly Issue[] };
    jsonSchema?: { input(options: { target: string; libraryOptions?: object }): unknown };
  };
}

/** One schema's export. */
export interface Export {
  input(libraryOptions?: object): Node;
  /** Whether the library will run too. The export may then leave out anything, but refuse no more. */
  readonly parse: boolean;
  readonly lost: LostRule[];
}

/** Throws only if the schema is asynchronous. */
export type Parser = (
  value: unknown,
) => { value: unknown; paths?: undefined } | { paths: Path[]; cause: unknown };

export const ASYNCHRONOUS = 'With parse: true, a schema must not be asynchronous.';

export function standardParser({ '~standard': standard }: StandardSchema): Parser {
  return (value) => {
    let result: ReturnType<typeof standard.validate>;
    try {
      result = standard.validate(value);
    } catch (cause) {
      return { paths: [], cause };
    }
    if ('then' in result) {
      Promise.resolve(result).catch(() => {});
      throw new TypeError(ASYNCHRONOUS);
    }
    const { issues } = result;
    return issues ? { paths: pathsOf(issues), cause: issues } : { value: result.value };
  };
}

export function pathsOf(issues: readonly Issue[]): Path[] {
  return Array.from(issues, ({ path = [] }) =>
    Array.from(path, (step) => {
      const key = typeof step === 'object' ? step?.key : step;
      return typeof key === 'number' ? key : String(key);
    }),
  );
}

/**
 * Takes out the checks that the library applies to another value than was sent, such as a trimmed
 * one. False for more than a scalar, since keys and dates are found by its structure.
 */
export function loosen(schema: Node, keep: 'type' | 'nothing'): boolean {
  const isStructure = (part: Node) =>
    part.type === 'object' || part.type === 'array' || '$ref' in part || NATIVE_TYPE in part;
  if ([...subschemas(schema)].some(([, part]) => isStructure(part))) return false;
  for (const keyword of Object.keys(schema)) {
    const isKept =
      keyword === 'type' ? keep === 'type' : /^(\$schema|title|description)$/.test(keyword);
    if (!isKept) delete schema[keyword];
  }
  return true;
}

// A hook that is not told where it is leaves a mark in the export.
const MARK = 'x-queue-contract-lost';
const FAULT = 'x-queue-contract-fault';

export function mark(schema: Node, what: string, effect?: LostRule['effect']): Node {
  return { ...schema, [MARK]: [...((schema[MARK] as []) ?? []), { what, effect }] };
}

export function fault(what: string): Node {
  return { [FAULT]: what };
}

/** Throws for the first fault. */
export function takeMarks(root: Node): LostRule[] {
  return [...subschemas(root)].flatMap(([pointer, schema]) => {
    if (FAULT in schema) throw new Error(`at #${pointer}: ${schema[FAULT]}`);
    const marks = (schema[MARK] ?? []) as Omit<LostRule, 'pointer'>[];
    delete schema[MARK];
    return marks.map((rule) => ({ pointer, ...rule }));
  });
}

/** For a type that only the library can check. `canBeSent` is false for a Map, say. */
export function unexportable(what: string, canBeSent: boolean, { parse }: Export): Node {
  if (!canBeSent) return fault(`${what} has no form in JSON`);
  return parse
    ? mark({}, `${what} is not enforced`)
    : fault(
        `${what} cannot be exported to JSON Schema; set parse: true to leave it to the library`,
      );
}
