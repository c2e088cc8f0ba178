/** Undefined unless the pattern is sure to match the very same strings. */
export declare function exactPattern({ source, flags }: RegExp): string | undefined;
/** A pattern that matches just this text. */
export declare function escapeText(text: string): string;
