// A `preprocess` is mostly written for the text that JSON holds, and some only for a Date or a
// bigint. So it is given the text first, and the value wherever the library has no use for that.

import type { Path } from '../codec/checks.js';
import { tagOf } from '../plain-data.js';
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
  const root = { message: copyOf(message) };
  for (const [text, path] of texts) {
    const steps = ['message', ...path];
    Reflect.set(readPath(root, steps.slice(0, -1)) as object, steps[path.length], text);
  }
  return root.message;
}

function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  if (typeof value !== 'object' || value === null) return value;
  if (tagOf(value) === 'Date') return new Date(Number(value));
  const copy: Record<string, unknown> = { ...value };
  for (const name in copy) copy[name] = copyOf(copy[name]);
  return copy;
}
