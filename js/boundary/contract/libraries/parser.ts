// Runs a schema library on a message.

import type { Path } from '../../codec/checks.js';
import { AsynchronousSchemaError } from '../../errors.js';
import { readPath } from '../fields.js';

interface LibraryIssue {
  path?: readonly (PropertyKey | { key: PropertyKey })[] | undefined;
}

export interface StandardSchema {
  '~standard': {
    vendor: string;
    validate(value: unknown): { value?: unknown; issues?: readonly LibraryIssue[] };
    jsonSchema?: { input(options: { target: string; libraryOptions?: object }): unknown };
  };
}

interface ZodSchema {
  safeParse(value: unknown): { data?: unknown; error?: { issues: LibraryIssue[] } };
}

interface YupSchema {
  validateSync(value: unknown, options: object): unknown;
}

export type ParseResult = { value: unknown; paths?: undefined } | { paths: Path[]; cause: unknown };

/** Throws only if the schema is asynchronous. */
export type Parser = (value: unknown) => ParseResult;

const ASYNCHRONOUS = "A contract's schema must not be asynchronous.";

/** How zod and Yup report a promise. Other errors may quote a message that holds the same words. */
const MET_A_PROMISE =
  /^(Encountered Promise during s|Async\w* \w+ encountered during s|S|Validation test of type: .* during a s)ynchronous (parse|validate)/;

/** `isFieldName` says whether the schema has a field of that name anywhere. */
export function parserOf(
  source: unknown,
  vendor: string,
  isFieldName: (name: string) => boolean,
): Parser {
  const parse =
    vendor === 'zod' && 'safeParse' in Object(source)
      ? zodParser(source as ZodSchema)
      : vendor === 'yup'
        ? yupParser(source as YupSchema)
        : standardParser(source as StandardSchema);
  return (value) => {
    try {
      const result = parse(value);
      if (!result.paths) return result;
      return {
        ...result,
        paths: result.paths.map((path) => withoutValues(path, value, isFieldName)),
      };
    } catch (cause) {
      if (cause instanceof AsynchronousSchemaError) throw cause;
      if (MET_A_PROMISE.test((cause as Error)?.message)) {
        throw new AsynchronousSchemaError(ASYNCHRONOUS);
      }
      return { paths: [], cause };
    }
  };
}

/**
 * Cuts a path at a key that is neither in the message nor a field's name. A transform has made such
 * a key, perhaps from one of the message's values.
 */
function withoutValues(path: Path, message: unknown, isFieldName: (name: string) => boolean): Path {
  const end = path.findIndex(
    (step, at) =>
      typeof step === 'string' &&
      !isFieldName(step) &&
      readPath(message, path.slice(0, at + 1)) === undefined,
  );
  return end === -1 ? path : path.slice(0, end);
}

function standardParser({ '~standard': standard }: StandardSchema): Parser {
  return (value) => {
    const result = standard.validate(value);
    if ('then' in result) {
      Promise.resolve(result).catch(() => {});
      throw new AsynchronousSchemaError(ASYNCHRONOUS);
    }
    const { issues } = result;
    return issues ? { paths: pathsOf(issues), cause: issues } : { value: result.value };
  };
}

/**
 * Uses `safeParse`, because zod's `~standard.validate` returns a promise when the schema throws.
 * The schema would then look asynchronous.
 */
function zodParser(schema: ZodSchema): Parser {
  return (value) => {
    const { data, error } = schema.safeParse(value);
    return error ? { paths: pathsOf(error.issues), cause: error } : { value: data };
  };
}

/** Uses `validateSync`, because Yup's `~standard.validate` always returns a promise. */
function yupParser(schema: YupSchema): Parser {
  return (value) => {
    try {
      return { value: schema.validateSync(value, { abortEarly: false, disableStackTrace: true }) };
    } catch (cause) {
      const { inner } = cause as { inner?: { path?: string }[] };
      if (!Array.isArray(inner)) throw cause;
      return { paths: pathsOf(inner.map(({ path = '' }) => ({ path: yupPath(path) }))), cause };
    }
  };
}

/** Parses a path in Yup's notation, such as `lines[0].cents` or `by["a.b"]`. */
function yupPath(text: string): Path {
  const steps = text.matchAll(/\["(.*?)"\]|\[(\d+)\]|[^.[]+/gs);
  return Array.from(steps, ([name, quoted, index]) => quoted ?? (index ? Number(index) : name));
}

/**
 * Sanitises the issues' paths. A library may report any path, but Rust accepts neither a lone
 * surrogate nor a negative index.
 */
function pathsOf(issues: readonly LibraryIssue[]): Path[] {
  return Array.from(issues, ({ path = [] }) =>
    Array.from(path, (step) => {
      const key = typeof step === 'object' ? step?.key : step;
      return typeof key === 'number' && key >>> 0 === key ? key : String(key).toWellFormed();
    }),
  );
}
