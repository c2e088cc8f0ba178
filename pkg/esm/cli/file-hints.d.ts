import type { InvalidMessageError } from '../boundary/errors.js';
export declare const LIST_HINT = "This array is read as one message. If it is a list of them, add --array.";
export declare function looksLikeList(body: Buffer): boolean;
/** The boundary's hints are about producers. These are about how a file was saved. */
export declare function fileHint(body: Buffer, error: InvalidMessageError): string | undefined;
