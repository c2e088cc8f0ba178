// A `preprocess` is mostly written for the text that JSON holds, and some only for a Date or a
// bigint. So it is given the text first, and the value wherever the library has no use for that.

import type { Path } from '../codec/checks.js';
import { readPath } from './fields.js';
import type { ParseResult, Parser } from './libraries/parser.js';

/** The text of a date or a big integer as it was sent, and its path. */
export type SentText = [text: string, path: Path];

export function parseWithTexts(parse: Parser, message: unknown, texts: SentText[]): ParseResult {
  const first = parse(withTexts(message, texts));
  const isUsed = usesOf(first);
  const used = texts.filter(isUsed);
  if (used.length === texts.length) return first;
  const second = parse(withTexts(message, used));
  const isBetter =
    first.paths || (!second.paths && texts.filter(usesOf(second)).length > used.length);
  return isBetter ? second : first;
}

/** Returns a test of whether the library has neither refused nor dropped a text's value. */
function usesOf(result: ParseResult): (text: SentText) => boolean {
  if (!result.paths) return ([, path]) => (readPath(result.value, path) ?? null) !== null;
  // A function that throws gives no path.
  const refused = new Set(result.paths.length > 0 ? result.paths.map(String) : ['']);
  return ([, path]) =>
    !refused.has('') && !path.some((_, at) => refused.has(String(path.slice(0, at + 1))));
}

/** The user's code may change its input, so each run gets a copy. */
function withTexts(message: unknown, texts: SentText[]): unknown {
  const copy = copyOf(message) as Holder;
  for (const [text, path] of texts) {
    if (path.length === 0) return text;
    let holder = copy;
    for (let at = 0; at < path.length - 1; at++) holder = holder[path[at]] as Holder;
    holder[path[path.length - 1]] = text;
  }
  return copy;
}

type Holder = Record<string | number, unknown>;

function copyOf(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyOf);
  if (value instanceof Date) return new Date(value);
  const copy: Holder = { ...value };
  for (const name in copy) if (typeof copy[name] === 'object') copy[name] = copyOf(copy[name]);
  return copy;
}
