// Lays JSON out in lines without parsing its values, which would round numbers and drop repeated keys.
import { isUtf8 } from 'node:buffer';

/** A larger body is shown only in part and without indentation, and cannot be edited. */
export const MAX_OUTLINED_BYTES = 1024 * 1024;

export interface Line {
  readonly depth: number;
  /** The byte offset of the line's first token in the body. */
  readonly offset: number;
  /** The member's key with its quotes, exactly as in the body. */
  readonly key: string | undefined;
  /** A scalar, an empty container, or one bracket. */
  readonly value: string;
  readonly valueOffset: number;
  comma: '' | ',';
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[\w.+-]+/g;
const DEEPEST_INDENT = 24;

/** Splits a body into lines. Returns undefined if it is not JSON, or is larger than `maxBytes`. */
export function outline(body: Buffer, maxBytes = MAX_OUTLINED_BYTES): Line[] | undefined {
  if (body.length > maxBytes || !isJson(body)) return undefined;
  const lines: Line[] = [];
  // In a Latin-1 reading, each character's index equals its byte offset.
  const bytes = body.toString('latin1');
  let depth = 0;
  let key: Line | undefined;
  for (const { 0: token, index } of bytes.matchAll(TOKEN)) {
    if (token === ':') key = lines.pop();
    else if (token === ',') lines[lines.length - 1].comma = ',';
    else {
      if (token === '}' || token === ']') depth -= 1;
      const value =
        token[0] === '"'
          ? body.toString('utf8', index, index + token.length)
          : token.replace(/\s/g, '');
      const offset = key?.offset ?? index;
      lines.push({ depth, offset, key: key?.value, value, valueOffset: index, comma: '' });
      key = undefined;
      if (token === '{' || token === '[') depth += 1;
    }
  }
  return lines;
}

function isJson(body: Buffer): boolean {
  try {
    JSON.parse(new TextDecoder().decode(body));
    return isUtf8(body);
  } catch {
    return false;
  }
}

export function indent(depth: number): string {
  return '  '.repeat(Math.min(depth, DEEPEST_INDENT));
}

export function indented(lines: readonly Line[]): string {
  return lines
    .map(
      ({ depth, key, value, comma }) => `${indent(depth)}${key ? `${key}: ` : ''}${value}${comma}`,
    )
    .join('\n');
}

export function compact(lines: readonly Line[]): string {
  return lines.map(({ key, value, comma }) => `${key ? `${key}:` : ''}${value}${comma}`).join('');
}
