// How values cross between JavaScript and the store's statements.

/** A number of milliseconds, as an interval. */
export function interval(expression: string): string {
  return `(${expression}::float8 * interval '1 millisecond')`;
}

/**
 * SQL for a time or an interval in milliseconds. The text form of either depends on the session's
 * settings.
 */
export function epochMs(expression: string): string {
  return `(date_part('epoch', ${expression}) * 1000)`;
}

/** SQL for bytes as base64. The text form of `bytea` depends on the setting `bytea_output`. */
export function base64(expression: string): string {
  return `encode(${expression}, 'base64')`;
}

/**
 * A column that makes its statement's transaction commit durably, even where `synchronous_commit` is
 * off. A message is acknowledged on the strength of that commit.
 */
export const DURABLY = `case when current_setting('synchronous_commit') = 'off'
  then set_config('synchronous_commit', 'on', true) end as durably`;

/**
 * A LIMIT whose value is null, so it lets every row through. The planner cannot see the value, and
 * assumes that a tenth of the rows pass. Expecting few rows, it looks each one up by an index, and
 * does not plan to scan a table that may grow later.
 */
export const ONE_ROW_EXPECTED = 'limit (select null::bigint)';

/** SQL for the rows in a parameter that `asJson` has made. */
export function recordsOf(parameter: string, columns: string): string {
  return `select * from json_to_recordset(${parameter}::text::json) as given (${columns})
    ${ONE_ROW_EXPECTED}`;
}

/**
 * JSON that PostgreSQL accepts as text, which can hold neither a NUL nor a lone surrogate. A NUL
 * becomes the six characters `\u0000`, and a lone surrogate becomes U+FFFD.
 */
export function asJson(rows: object): string {
  const json = JSON.stringify(rows);
  if (!json.includes('\\u')) return json;
  return json.replace(/\\\\|\\u(?:0000|d[89a-f]..)/g, (escaped) => {
    if (escaped === '\\\\') return escaped;
    return escaped === '\\u0000' ? `\\${escaped}` : '\ufffd';
  });
}

export function withoutNul(text: string | undefined): string | undefined {
  return text?.replaceAll('\0', '\\u0000');
}

export function bytea(hex: string | undefined): string | undefined {
  return hex === undefined ? undefined : `\\x${hex}`;
}

export function byteArray(hexes: readonly string[]): string {
  return hexes.length === 0 ? '{}' : `{\\\\x${hexes.join(',\\\\x')}}`;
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

/** The schema's name is interpolated into SQL, so only plain identifiers are allowed. */
export function checkSchema(schema: string): void {
  if (typeof schema !== 'string' || !/^[a-z_][a-z0-9_]{0,62}$/.test(schema)) {
    throw new TypeError(
      'schema must be up to 63 lower-case letters, digits and underscores, and not start with a digit.',
    );
  }
}

/** A plain `= any` would cast a parameter's text to `array` again for each row that it filters. */
export const isAmong = (column: string, array: string) =>
  `${column} = any (array(select unnest(${array})))`;

/**
 * Runs one of the store's own statements, and rejects with a StoreError. The SQL names tables as in
 * `queue_contract.jobs`, and parameters as in `$key`. An absent parameter is null. The statement
 * may return only the types in `PARSERS` of database.ts, which can be read under any server
 * setting. `epochMs` and `base64` convert times and bytes to those types.
 */
export type Query = <Row>(sql: string, parameters?: object) => Promise<Row[]>;
