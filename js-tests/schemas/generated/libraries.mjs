// Writes a generated schema in each library, and runs it there.
import { type } from 'arktype';
import * as v from 'valibot';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod/v3';
import { z as z42 } from 'zod-4.2';

const isEven = (value) =>
  JSON.stringify(value ?? 0, (_, it) => (typeof it === 'bigint' ? 1 : it)).length % 2 === 0;
const wrap = (value) => ({ wrapped: value });
const LATER = new Date(1);

/** `writers` has a function for each kind, which gets the schemas within it already written. */
function library(writers) {
  function write(schema) {
    const fields = schema.fields?.map(([key, part, presence]) => [key, write(part), presence]);
    const inner = schema.inner && write(schema.inner);
    return writers[schema.kind]({ ...schema, fields, inner, parts: schema.parts?.map(write) });
  }
  return write;
}

const shapeOf = (fields, byPresence) =>
  Object.fromEntries(
    fields.map(([key, part, presence]) => [key, byPresence[presence]?.(part) ?? part]),
  );

const classicZod = (z) => ({
  string: () => z.string(),
  length: ({ min, max }) => z.string().min(min).max(max),
  regex: ({ regex }) => z.string().regex(regex),
  email: () => z.string().email(),
  uuid: () => z.string().uuid(),
  url: () => z.string().url(),
  number: () => z.number(),
  integer: () => z.number().int(),
  range: ({ min, max }) => z.number().gt(min).lte(max),
  boolean: () => z.boolean(),
  literal: ({ value }) => z.literal(value),
  enum: ({ values }) => z.enum(values),
  date: () => z.date(),
  bigint: () => z.bigint(),
  unknown: () => z.unknown(),
  trimmed: () => z.string().max(3).trim().min(2),
  multiple: ({ of }) => z.number().multipleOf(of),
  coercedNumber: () => z.coerce.number().min(1),
  coercedDate: () => z.coerce.date(),
  laterDate: () => z.date().min(LATER),
  refined: ({ inner }) => inner.refine(isEven),
  transformed: ({ inner }) => inner.transform(wrap),
  caught: ({ inner }) => inner.catch('caught'),
  array: ({ inner }) => z.array(inner).max(2),
  record: ({ inner }) => z.record(z.string().regex(/[ab]/), inner),
  nullable: ({ inner }) => inner.nullable(),
  tuple: ({ parts }) => z.tuple(parts),
  union: ({ parts }) => z.union(parts),
  tagged: ({ parts }) => z.discriminatedUnion('type', parts),
  both: ({ parts }) => z.intersection(...parts),
  object({ fields, others }) {
    const presences = { optional: (it) => it.optional(), defaulted: (it) => it.default('d') };
    const object = z.object(shapeOf(fields, presences));
    return { usual: object, strict: object.strict(), loose: object.passthrough() }[others];
  },
});

const zodMini = {
  ...classicZod(mini),
  length: ({ min, max }) => mini.string().check(mini.minLength(min), mini.maxLength(max)),
  regex: ({ regex }) => mini.string().check(mini.regex(regex)),
  email: () => mini.email(),
  uuid: () => mini.uuid(),
  url: () => mini.url(),
  integer: () => mini.int(),
  range: ({ min, max }) => mini.number().check(mini.gt(min), mini.lte(max)),
  trimmed: () => mini.string().check(mini.maxLength(3), mini.trim(), mini.minLength(2)),
  multiple: ({ of }) => mini.number().check(mini.multipleOf(of)),
  coercedNumber: () => mini.coerce.number().check(mini.gte(1)),
  laterDate: () => mini.date().check(mini.gte(LATER)),
  refined: ({ inner }) => inner.check(mini.refine(isEven)),
  transformed: ({ inner }) => mini.pipe(inner, mini.transform(wrap)),
  caught: ({ inner }) => mini.catch(inner, 'caught'),
  array: ({ inner }) => mini.array(inner).check(mini.maxLength(2)),
  record: ({ inner }) => mini.record(mini.string().check(mini.regex(/[ab]/)), inner),
  nullable: ({ inner }) => mini.nullable(inner),
  object({ fields, others }) {
    const presences = { optional: mini.optional, defaulted: (it) => mini._default(it, 'd') };
    const make = { usual: mini.object, strict: mini.strictObject, loose: mini.looseObject };
    return make[others](shapeOf(fields, presences));
  },
};

/** With g or y, Valibot's and ArkType's verdicts depend on the text that came before. */
const stateless = ({ source, flags }) => new RegExp(source, flags.replace(/[gy]/, ''));
const text = (...actions) => v.pipe(v.string(), ...actions);

const valibot = {
  string: () => v.string(),
  length: ({ min, max }) => text(v.minLength(min), v.maxLength(max)),
  regex: ({ regex }) => text(v.regex(stateless(regex))),
  email: () => text(v.email()),
  uuid: () => text(v.uuid()),
  url: () => text(v.url()),
  number: () => v.number(),
  integer: () => v.pipe(v.number(), v.integer()),
  range: ({ min, max }) => v.pipe(v.number(), v.gtValue(min), v.maxValue(max)),
  boolean: () => v.boolean(),
  literal: ({ value }) => (value === null ? v.null() : v.literal(value)),
  enum: ({ values }) => v.picklist(values),
  date: () => v.date(),
  bigint: () => v.bigint(),
  unknown: () => v.unknown(),
  trimmed: () => text(v.maxLength(3), v.trim(), v.minLength(2)),
  multiple: ({ of }) => v.pipe(v.number(), v.multipleOf(of)),
  coercedNumber: () => v.pipe(v.unknown(), v.toNumber(), v.minValue(1)),
  coercedDate: () => v.pipe(v.unknown(), v.toDate()),
  laterDate: () => v.pipe(v.date(), v.minValue(LATER)),
  refined: ({ inner }) => v.pipe(inner, v.check(isEven)),
  transformed: ({ inner }) => v.pipe(inner, v.transform(wrap)),
  caught: ({ inner }) => v.fallback(inner, 'caught'),
  array: ({ inner }) => v.pipe(v.array(inner), v.maxLength(2)),
  record: ({ inner }) => v.record(text(v.regex(/[ab]/)), inner),
  nullable: ({ inner }) => v.nullable(inner),
  tuple: ({ parts }) => (parts[0].type === 'string' ? v.tuple : v.strictTuple)(parts),
  union: ({ parts }) => v.union(parts),
  tagged: ({ parts }) => v.variant('type', parts),
  both: ({ parts }) => v.intersect(parts),
  object({ fields, others }) {
    const presences = { optional: (it) => v.optional(it), defaulted: (it) => v.optional(it, 'd') };
    const make = { usual: v.object, strict: v.strictObject, loose: v.looseObject };
    return make[others](shapeOf(fields, presences));
  },
};

const arkType = {
  ...Object.fromEntries(
    Object.entries({
      string: 'string',
      email: 'string.email',
      uuid: 'string.uuid',
      url: 'string.url',
      number: 'number',
      integer: 'number.integer',
      boolean: 'boolean',
      date: 'Date',
      bigint: 'bigint',
      unknown: 'unknown',
      multiple: 'number % 2',
      coercedNumber: 'string.numeric.parse | number',
      coercedDate: 'string.date.parse | number',
      laterDate: 'Date >= 1',
    }).map(([kind, definition]) => [kind, () => type(definition)]),
  ),
  length: ({ min, max }) => type.string.atLeastLength(min).atMostLength(max),
  regex: ({ regex }) => type(stateless(regex)),
  range: ({ min, max }) => type.number.moreThan(min).atMost(max),
  literal: ({ value }) => type.unit(value),
  enum: ({ values }) => type.enumerated(...values),
  trimmed: () => type('string <= 3').pipe((it) => it.trim(), type('string >= 2')),
  refined: ({ inner }) => inner.narrow(isEven),
  transformed: ({ inner }) => inner.pipe(wrap),
  caught: ({ inner }) => inner,
  array: ({ inner }) => inner.array().atMostLength(2),
  record: ({ inner }) => type({ '[string]': inner }),
  nullable: ({ inner }) => inner.or('null'),
  tuple: ({ parts }) => type(parts),
  union: ({ parts }) => type.or(...parts),
  tagged: ({ parts }) => type.or(...parts),
  both: ({ parts }) => type.and(...parts),
  object({ fields, others }) {
    const presences = { optional: (it) => it.optional(), defaulted: (it) => it.default('d') };
    const undeclared = { usual: 'ignore', strict: 'reject', loose: 'delete' }[others];
    return type({ ...shapeOf(fields, presences), '+': undeclared });
  },
};

export const libraries = {
  'zod 4': library(classicZod(z)),
  'zod 4.2': library(classicZod(z42)),
  'zod 3': library(classicZod(z3)),
  'zod/mini': library(zodMini),
  Valibot: library(valibot),
  ArkType: library(arkType),
};

/** The library's own verdict and output. */
export function parseWith(schema, value) {
  try {
    const result = schema.safeParse?.(value) ?? schema['~standard'].validate(value);
    return { ok: result.success ?? !result.issues, value: result.data ?? result.value ?? null };
  } catch {
    // As when the two sides of an intersection give different outputs.
    return { ok: false };
  }
}
