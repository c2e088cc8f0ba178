/** A process warning, or a line on the console in a browser. Users listen by `type` and `code`. */
export declare function emitWarning(code: string, text: string, type?: string): void;
