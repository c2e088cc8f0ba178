/** A process warning. Users listen for these by their type and `code`. */
export declare function emitWarning(code: string, text: string): void;
