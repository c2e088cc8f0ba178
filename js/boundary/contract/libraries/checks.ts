// The checks that schema libraries have in common, with their JSON Schema keywords, if any.

import { lostFlags, type SchemaNode } from '../plain-schema.js';
import type { Gap } from './gaps.js';
import { escapeText, exactPattern } from './pattern.js';

/** On a string's schema, this keyword makes `minLength` and `maxLength` count UTF-16 units. */
export const LENGTH_UNIT = 'x-queue-contract-length';

/** One of the steps that a library takes after it has checked a value's type. */
export interface Check extends Omit<Gap, 'effect'> {
  /** The library's name for it. */
  readonly name: string;
  /** The equivalent JSON Schema keywords, for each type of value that has them. */
  readonly string?: SchemaNode | undefined;
  readonly number?: SchemaNode | undefined;
  readonly array?: SchemaNode | undefined;
  /**
   * Whether the keywords only approximate the check. They are then used only with `parse: false`.
   */
  readonly isApproximate?: boolean | undefined;
  /** The JSON Schema `format` that the check resembles. */
  readonly format?: string | undefined;
  /** In a pipe, the schema that the value must pass next. */
  readonly next?: SchemaNode | undefined;
}

interface Range {
  readonly min?: number | undefined;
  readonly max?: number | undefined;
}

export function lengthCheck({ min, max }: Range, unit: 'utf16' | 'code points'): Check {
  const isCount = (bound = 0) => Number.isSafeInteger(bound) && bound >= 0;
  const check = { name: 'length', code: [min, max] };
  if (!isCount(min) || !isCount(max)) return check;
  const countsUnits = unit === 'utf16' && (max !== undefined || (min ?? 0) > 1);
  const string = { minLength: min, maxLength: max, [LENGTH_UNIT]: countsUnits ? unit : undefined };
  return { ...check, string, array: { minItems: min, maxItems: max } };
}

/** `bound` may also be a date, a big integer or a text, for which there is no keyword. */
export function boundCheck(side: 'min' | 'max', bound: unknown, isInclusive: boolean): Check {
  const [inclusive, exclusive] =
    side === 'min' ? ['minimum', 'exclusiveMinimum'] : ['maximum', 'exclusiveMaximum'];
  const keyword = isInclusive ? inclusive : exclusive;
  const number = Number.isFinite(bound) ? { [keyword]: bound } : undefined;
  return { name: keyword, number, code: [bound] };
}

export function integerCheck(minimum?: number, maximum?: number): Check {
  return { name: 'integer', number: { type: 'integer', minimum, maximum } };
}

/** The check is approximate, because each library tolerates rounding errors in its own way. */
export function multipleCheck(divisor: unknown): Check {
  const isUsable = typeof divisor === 'number' && divisor > 0;
  const number = isUsable ? { multipleOf: divisor } : undefined;
  return { name: 'multipleOf', number, isApproximate: true, code: [divisor] };
}

export function patternCheck(regex: RegExp, format?: string): Check {
  const pattern = exactPattern(regex);
  const check = { name: 'pattern', format, code: [regex] };
  if (pattern !== undefined) return { ...check, string: { pattern } };
  const what = lostFlags(regex.flags);
  return { ...check, string: { pattern: regex.source }, isApproximate: true, what };
}

export function textCheck(place: 'start' | 'end' | 'anywhere', text: string): Check {
  const source = `${place === 'start' ? '^' : ''}${escapeText(text)}${place === 'end' ? '$' : ''}`;
  return patternCheck(new RegExp(source, text.isWellFormed() ? 'u' : ''));
}

/** A format, such as a URL, that the library checks with its own code instead of a pattern. */
export function formatCheck(format: string, code: unknown[]): Check {
  const what = `the format "${format}" is checked only with formats: 'assert'`;
  return { name: format, format, what, isFormat: true, code };
}

export function refinement(what: string, ...code: unknown[]): Check {
  return { name: 'refinement', what: `${what} is not enforced`, code };
}

export function transformation(what: string, ...code: unknown[]): Check {
  return { name: 'transformation', what: `${what} is not run`, changesValue: true, code };
}

export function pipeInto(next: SchemaNode, what: string, ...code: unknown[]): Check {
  return { ...transformation(what, ...code, next), next };
}
