// How values cross between JavaScript and the store's statements.

/** A parameter in milliseconds, as an interval. */
export function interval(parameter: string): string {
  return `(${parameter}::float8 * interval '1 millisecond')`;
}

/** A time or an interval as a number, since the text of either depends on the session's settings. */
export function milliseconds(expression: string): string {
  return `(date_part('epoch', ${expression}) * 1000)`;
}

/** Bytes as text, since their own form depends on `bytea_output`. */
export function base64(expression: string): string {
  return `encode(${expression}, 'base64')`;
}

export function fromBase64(text: string | null): Buffer | null {
  return text === null ? null : Buffer.from(text, 'base64');
}

/** PostgreSQL's text holds no NUL. For text that is only ever shown, it is spelled out instead. */
export function withoutNul(text: string | undefined): string | undefined {
  return text?.replaceAll('\0', '\\u0000');
}

/** Whether a job or a dead letter is about the subject with this hash. */
export function hasSubject(row: string, hash: string): string {
  return `(${row}.subject_hash = ${hash} or ${row}.other_subjects @> array[${hash}])`;
}

/** A parameter in PostgreSQL's own text form, which no client library converts further. */
export function asText(value: unknown): string | null {
  if (value === undefined || value === null) return null;
  if (Buffer.isBuffer(value)) return `\\x${value.toString('hex')}`;
  if (!Array.isArray(value)) return String(value);
  const quoted = (text: string | null) =>
    text === null ? 'null' : `"${text.replace(/["\\]/g, '\\$&')}"`;
  return `{${value.map((item) => quoted(asText(item)))}}`;
}

/** The name is written into statements. */
export function checkSchema(schema: string): void {
  if (typeof schema !== 'string' || !/^[a-z_][a-z0-9_]{0,62}$/.test(schema)) {
    throw new TypeError(
      'schema must be up to 63 lower-case letters, digits and underscores, and not start with a digit.',
    );
  }
}
