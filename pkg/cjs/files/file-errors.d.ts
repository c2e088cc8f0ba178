import { ContractDefinitionError } from '../boundary/errors.js';
export interface Position {
    file: string;
    line?: number | undefined;
    column?: number | undefined;
}
/** A fault in a file of contracts. Its message starts with the position, as a compiler's does. */
export declare class FileFault extends ContractDefinitionError {
    readonly position: Position;
    constructor(position: Position, reason: string, options?: ErrorOptions);
}
/** Node's own message adds the error's code and the system call, and may leave out the file. */
export declare function fileError(file: string, cause: NodeJS.ErrnoException): Error;
/** Such a file has no lines to speak of, so it gets one message and not one for each line. */
export declare function refuseOtherEncodings(start: Buffer, file: string): void;
/** The line and column of a byte, from 1. Columns count characters, as editors do. */
export declare function lineAndColumn(bytes: Uint8Array, offset?: number): {
    line: number;
    column: number;
};
/** For text that people put around JSON. `offset` is where the scanner stopped. */
export declare function strayTextHint(bytes: Buffer, offset: number): string | undefined;
