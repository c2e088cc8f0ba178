/** A parameter in milliseconds, as an interval. */
export declare function interval(parameter: string): string;
/** A time or an interval as a number, since the text of either depends on the session's settings. */
export declare function milliseconds(expression: string): string;
/** Bytes as text, since their own form depends on `bytea_output`. */
export declare function base64(expression: string): string;
export declare function fromBase64(text: string | null): Buffer | null;
/** PostgreSQL's text holds no NUL. For text that is only ever shown, it is spelled out instead. */
export declare function withoutNul(text: string | undefined): string | undefined;
/** Whether a job or a dead letter is about the subject with this hash. */
export declare function hasSubject(row: string, hash: string): string;
/** A parameter in PostgreSQL's own text form, which no client library converts further. */
export declare function asText(value: unknown): string | null;
/** The name is written into statements. */
export declare function checkSchema(schema: string): void;
