import type { InvalidMessageError } from '../boundary/errors.js';
/** Node's own message adds the error's code and the system call, and may leave out the file. */
export declare function fileError(file: string, cause: NodeJS.ErrnoException): Error;
/** Such a file has no lines to speak of, so it gets one message and not one for each line. */
export declare function refuseOtherEncodings(start: Buffer, file: string): void;
export declare const LIST_HINT = "This array is read as one message. If it is a list of them, pipe it through jq -c '.[]'.";
export declare function looksLikeList(body: Buffer): boolean;
/** The boundary's hints are about producers. These are about how a file was saved. */
export declare function fileHint(body: Buffer, error: InvalidMessageError): string | undefined;
