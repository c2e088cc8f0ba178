/** Node's own message adds the error's code and the system call, and may leave out the file. */
export declare function fileError(file: string, cause: NodeJS.ErrnoException): Error;
/** Such a file has no lines to speak of, so it gets one message and not one for each line. */
export declare function refuseOtherEncodings(start: Buffer, file: string): void;
