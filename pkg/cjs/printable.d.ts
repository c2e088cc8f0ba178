/** Spells such characters as JSON does, so that a line of JSON keeps its meaning. */
export declare function printable(text: string): string;
