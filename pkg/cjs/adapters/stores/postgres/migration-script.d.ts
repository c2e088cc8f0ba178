/** A single DO block is atomic whether or not the tool wraps it in a transaction. */
export declare function migrationScript(schema: string): string;
