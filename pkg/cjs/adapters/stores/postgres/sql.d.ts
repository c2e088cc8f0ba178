/** A number of milliseconds, as an interval. */
export declare function interval(expression: string): string;
/** A time or an interval as a number, since the text of either depends on the session's settings. */
export declare function epochMs(expression: string): string;
/** Bytes as text, since their own form depends on `bytea_output`. */
export declare function base64(expression: string): string;
/**
 * This limit lets every row through, but the planner takes it to let through a tenth. Expecting few
 * rows, it then looks each one up by an index, and never scans a table that may since have grown.
 */
export declare const ONE_ROW_EXPECTED = "limit (select null::bigint)";
/** SQL for the rows in a parameter that `asJson` has made. */
export declare function recordsOf(parameter: string, columns: string): string;
/** PostgreSQL's text holds no NUL and no half of a character, so the first is spelled out. */
export declare function asJson(rows: object): string;
export declare function withoutNul(text: string | undefined): string | undefined;
export declare function bytea(hex: string | undefined): string | undefined;
export declare function byteArray(hexes: readonly string[]): string;
/** A parameter in PostgreSQL's own text form, which no client library converts further. */
export declare function asText(value: unknown): string | null;
/** The name is written into statements. */
export declare function checkSchema(schema: string): void;
