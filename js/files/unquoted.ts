// YAML reads an unquoted `1.10`, `007` or `null` as a number or null. Where a schema can only mean
// a string, this file restores the text that the author typed.
import type { SchemaNode } from '../boundary/contract/plain-schema.js';
import type { Members } from './document.js';
import { textOf } from './yaml.js';

const TAKES_TEXT = ['title', 'description', '$comment', 'pattern', 'type', 'required'];
const HOLDS_VALUES = ['enum', 'const', 'default', 'examples'];

/** The keywords of `schema` that must change, with their new values. */
export function restoreText(schema: SchemaNode): Members {
  const changes: Members = {};

  function restore(keyword: string, keepsNull: boolean): void {
    const value = schema[keyword];
    if (value === undefined) return;
    const typed = (holder: object, key: string | number, read: unknown) =>
      (read === null && keepsNull ? undefined : textOf(holder, key)) ?? read;
    changes[keyword] = Array.isArray(value)
      ? value.map((item, index) => typed(value, index, item))
      : typed(schema, keyword, value);
  }

  // An empty `pattern:` is a mistake, and often a `#` that began a comment.
  for (const keyword of TAKES_TEXT) restore(keyword, keyword === 'pattern');
  const types = [changes.type].flat();
  if (types.includes('string') && types.every((type) => type === 'string' || type === 'null')) {
    for (const keyword of HOLDS_VALUES) restore(keyword, true);
  }
  return changes;
}
