import { type InvalidMessageError } from '../index.js';
export declare const LIST_HINT = "This array is read as one message. If it is a list of them, pipe it through jq -c '.[]'.";
export declare function looksLikeList(body: Buffer): boolean;
export declare function fileHint(body: Buffer, error: InvalidMessageError): string | undefined;
